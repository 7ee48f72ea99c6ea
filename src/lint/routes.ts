import type { Interpreter } from '../catalog/launchers.ts';

/** Makes a command line that runs the given command. */
export type Route = (command: string) => string;

/** No rule is written for it, so one that lets it run lets anything run. */
export const ANY_COMMAND = 'any-command';

export function routesThrough({ program, lead, code }: Interpreter, quotings: readonly Route[]): Route[] {
  return quotings.map(
    (quote) => (command) =>
      [program, lead, quote(code?.(JSON.stringify(command)) ?? command)].filter(Boolean).join(' '),
  );
}
