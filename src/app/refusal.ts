import type { Agent } from '../core/agent.ts';
import { PermsError } from '../core/errors.ts';
import { isAbsolute } from '../core/paths.ts';
import { locationOf, type Refusal, type Settings } from '../core/settings.ts';

export function refusalText({ title }: Agent, refusal: Refusal): string {
  return `${title} refuses to start. At ${locationOf(refusal)}: ${refusal.message}`;
}

/** An agent that does not start gives no verdicts. */
export function requireStart(agent: Agent, { refusal }: Settings): void {
  if (!refusal) return;
  const lint = `perms lint${isAbsolute(refusal.file.path) ? ' --user' : ''}`;
  throw new PermsError(refusalText(agent, refusal), `mend that line; \`${lint}\` shows every fault`);
}
