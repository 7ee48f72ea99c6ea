import { PermsError } from '../../core/errors.ts';
import { isAbsolute } from '../../core/paths.ts';
import { CONFIG_FILE, type Config, NEW_CONFIG, parseConfig } from '../../project/config.ts';
import { JsonDraft } from '../../project/json-draft.ts';
import type { Lock } from '../../project/lock.ts';
import { userPath, type Workspace } from '../workspace.ts';
import type { InitOptions } from './types.ts';

function checkRange(flag: string, value: number | undefined, most: number, isWhole = false): void {
  if (value === undefined || (value >= 0 && value <= most && (!isWhole || Number.isInteger(value)))) return;
  throw new PermsError(`${flag} takes a ${isWhole ? 'whole ' : ''}number from 0 to ${most}`);
}

/** The config with this run's flags saved in it. */
export async function saveFlags(
  workspace: Workspace,
  lock: Lock,
  options: InitOptions,
): Promise<{ config: Config; draft: JsonDraft }> {
  const { byCoverage, allowAt, denyBelow, maxRules } = options;
  checkRange('--allow-at', allowAt, 100);
  checkRange('--deny-below', denyBelow, 100);
  checkRange('--max-rules', maxRules, 2000, true);
  if (allowAt !== undefined && allowAt > 0 && allowAt < 1)
    throw new PermsError(`--allow-at is a percentage; for ${allowAt * 100}% give ${allowAt * 100}`);
  const text = await workspace.snapshot.read(CONFIG_FILE);
  if (text !== undefined) parseConfig({ path: CONFIG_FILE, text });
  const draft = new JsonDraft(CONFIG_FILE, text, lock.made, NEW_CONFIG);
  draft.container('', 'object');
  const save = (at: string, value: unknown): void => {
    if (value !== undefined && draft.source(at)?.replace(/\s/g, '') !== JSON.stringify(value).replace(/\s/g, ''))
      draft.override(at, JSON.stringify(value));
  };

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
  return { config: parseConfig({ path: CONFIG_FILE, text: draft.text ?? '' }), draft };
}
