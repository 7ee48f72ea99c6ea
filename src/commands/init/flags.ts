import { AGENTS, chooseAgents } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import { type Config, fractionFault, parseConfig } from '../../project/config.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import type { Lock } from '../../project/lock.ts';
import type { Store } from '../../project/store.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute } from '../../util/paths.ts';
import { userPath, type Workspace } from '../shared/workspace.ts';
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

export function configOf(store: Store, draft: JsonDraft): Config {
  return parseConfig({ path: store.configFile, text: draft.text ?? '' }, AGENTS);
}

/** The config with this run's flags saved in it. */
export async function saveFlags(
  workspace: Workspace,
  store: Store,
  lock: Lock,
  options: InitOptions,
): Promise<{ draft: JsonDraft; agents: readonly Agent[] }> {
  const { byCoverage, allowAt, denyBelow, maxRules } = options;
  checkPercent('--allow-at', allowAt);
  checkPercent('--deny-below', denyBelow);
  checkRange('--max-rules', maxRules, 2000, true);
  const text = await workspace.snapshot.read(store.configFile);
  const saved = text === undefined ? undefined : parseConfig({ path: store.configFile, text }, AGENTS);
  const draft = new JsonDraft(store.configFile, text, lock.made, store.newConfig);
  draft.container('', 'object');

  const agents = store.isLocal
    ? chooseAgents('claude', workspace.snapshot)
    : agentsToServe(options.agent, saved, lock, workspace.snapshot);
  if (options.agent && !store.isLocal)
    draft.save(
      'agents',
      agents.map(({ id }) => id),
    );
  if (byCoverage === false) draft.remove('byCoverage');
  else if (byCoverage) {
    draft.container('byCoverage', 'object');
    // A path outside the repository means nothing on a teammate's machine.
    const reports = byCoverage.map((path) => userPath(workspace, path));
    if (reports.length > 0 && !reports.some(isAbsolute)) draft.save('byCoverage.reports', reports);
  }
  if ((allowAt ?? denyBelow) !== undefined && !draft.node('byCoverage')) {
    throw new PermsError('--allow-at and --deny-below apply to coverage', 'add --by-coverage');
  }
  draft.save('byCoverage.allowAt', allowAt);
  draft.save('byCoverage.denyBelow', denyBelow);
  draft.save('maxRules', maxRules);
  for (const key of ['unattended', 'sandbox'] as const) {
    // A personal config has to say no to the team's yes.
    if (options[key] === false && !store.isLocal) draft.remove(key);
    else draft.save(key, options[key]);
  }
  saveFeatureFlags(draft, options);
  return { draft, agents };
}

function saveFeatureFlags(draft: JsonDraft, { byFeature, withRelated, alias }: InitOptions): void {
  if (byFeature === false) draft.remove('byFeature');
  else if (byFeature)
    draft.save('byFeature.names', [
      ...new Set(
        byFeature
          .flatMap((names) => names.split(','))
          .map((name) => name.trim())
          .filter(Boolean),
      ),
    ]);
  if (draft.node('byFeature.names')?.children?.length === 0)
    throw new PermsError(
      'no feature is named',
      '`perms init --by-feature` lists likely ones, and `--no-by-feature` removes the strategy',
    );
  if ((withRelated !== undefined || alias) && !draft.node('byFeature')) {
    throw new PermsError('--with-related and --alias apply to a feature', 'add --by-feature NAME');
  }
  if (withRelated === false) draft.remove('byFeature.withRelated');
  else draft.save('byFeature.withRelated', withRelated);
}
