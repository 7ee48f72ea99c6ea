// Input checks for the commands that decide calls: the list of calls, and an agent that would not start.

import type { Agent } from '../../model/agent.ts';
import { CALL_KINDS, type Call, type CallKind } from '../../model/call.ts';
import type { Session } from '../../model/session.ts';
import { locationOf, type Refusal, type SourceFile } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { jsonValue, parseJson } from '../../util/json-tree.ts';
import { isAbsolute } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';

const CALLS_HELP = 'give a JSON list such as [{"edit": "src/a.ts"}, {"bash": "make deploy"}]';

export function parseCalls(file: SourceFile): unknown[] {
  const { tree, errors } = parseJson(file, 'jsonc');
  if (errors[0])
    throw new PermsError(`${locationOf({ file, range: errors[0].range })}: ${errors[0].message}`, CALLS_HELP);
  if (tree?.type !== 'array') throw new PermsError(`${file.path} does not hold a list of calls`, CALLS_HELP);
  return jsonValue(tree) as unknown[];
}

export function callOf(json: unknown, index: number): Call {
  const given = Object.entries(typeof json === 'object' && json !== null ? json : {}).filter(([key]) =>
    (CALL_KINDS as readonly string[]).includes(key),
  );
  const [kind, target] = given[0] ?? [];
  if (given.length !== 1 || typeof target !== 'string' || target.trim() === '') {
    throw new PermsError(`call ${index + 1} needs exactly one of ${listed(CALL_KINDS, 'or')}, with a text`, CALLS_HELP);
  }
  return { kind: kind as CallKind, target };
}

export function refusalText({ title }: Agent, refusal: Refusal): string {
  return `${title} refuses to start. At ${locationOf(refusal)}: ${refusal.message}`;
}

/** Throws if the settings keep the agent from starting, since it then gives no verdicts. */
export function requireStart({ agent, settings: { refusal } }: Session): void {
  if (!refusal) return;
  const lint = `perms lint${isAbsolute(refusal.file.path) ? ' --user' : ''}`;
  throw new PermsError(refusalText(agent, refusal), `mend that line; \`${lint}\` shows every fault`);
}
