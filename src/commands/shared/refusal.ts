import type { Agent } from '../../model/agent.ts';
import { locationOf, type Refusal, type Settings } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute } from '../../util/paths.ts';

export function refusalText({ title }: Agent, refusal: Refusal): string {
  return `${title} refuses to start. At ${locationOf(refusal)}: ${refusal.message}`;
}

/** An agent that does not start gives no verdicts. */
export function requireStart(agent: Agent, { refusal }: Settings): void {
  if (!refusal) return;
  const lint = `perms lint${isAbsolute(refusal.file.path) ? ' --user' : ''}`;
  throw new PermsError(refusalText(agent, refusal), `mend that line; \`${lint}\` shows every fault`);
}
