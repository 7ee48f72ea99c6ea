import type { Agent } from '../../core/agent.ts';
import { PermsError } from '../../core/errors.ts';
import { jsonValue } from '../../core/json-tree.ts';
import { isAbsolute } from '../../core/paths.ts';
import { CONFIG_FILE, type Config, fractionFault, NEW_CONFIG, parseConfig } from '../../project/config.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import type { Lock } from '../../project/lock.ts';
import { userPath, type Workspace } from '../workspace.ts';
import { agentsToServe } from './agents.ts';
import type { InitOptions } from './types.ts';

function checkRange(flag: string, value: number | undefined, most: number, isWhole = false): void {
  if (value === undefined || (value >= 0 && value <= most && (!isWhole || Number.isInteger(value)))) return;
  throw new PermsError(`${flag} takes a ${isWhole ? 'whole ' : ''}number from 0 to ${most}`);
}

function checkPercent(flag: string, value: number | undefined): void {
  checkRange(flag, value, 100);
  const fault = fractionFault(value);
  if (fault) throw new PermsError(`${flag} ${fault}`);
}

/** The config with this run's flags saved in it. */
export async function saveFlags(
  workspace: Workspace,
  lock: Lock,
  options: InitOptions,
): Promise<{ config: Config; draft: JsonDraft; agents: readonly Agent[] }> {
  const { byCoverage, allowAt, denyBelow, maxRules } = options;
  checkPercent('--allow-at', allowAt);
  checkPercent('--deny-below', denyBelow);
  checkRange('--max-rules', maxRules, 2000, true);
  const text = await workspace.snapshot.read(CONFIG_FILE);
  const saved = text === undefined ? undefined : parseConfig({ path: CONFIG_FILE, text });
  const draft = new JsonDraft(CONFIG_FILE, text, lock.made, NEW_CONFIG);
  draft.container('', 'object');
  const save = (at: string, value: unknown): void => {
    const node = draft.node(at);
    if (value !== undefined && JSON.stringify(node && jsonValue(node)) !== JSON.stringify(value))
      draft.override(at, JSON.stringify(value));
  };

  const agents = agentsToServe(options.agent, saved, lock, workspace.snapshot);
  if (options.agent)
    save(
      'agents',
      agents.map(({ id }) => id),
    );
  if (byCoverage === false) draft.remove('byCoverage');
  else if (byCoverage) {
    draft.container('byCoverage', 'object');
    // A path outside the repository means nothing on a teammate's machine.
    const reports = byCoverage.map((path) => userPath(workspace, path));
    if (reports.length > 0 && !reports.some(isAbsolute)) save('byCoverage.reports', reports);
  }
  if ((allowAt ?? denyBelow) !== undefined && !draft.node('byCoverage')) {
    throw new PermsError('--allow-at and --deny-below apply to coverage', 'add --by-coverage');
  }
  save('byCoverage.allowAt', allowAt);
  save('byCoverage.denyBelow', denyBelow);
  save('maxRules', maxRules);
  return { config: parseConfig({ path: CONFIG_FILE, text: draft.text ?? '' }), draft, agents };
}
