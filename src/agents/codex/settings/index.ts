import type { Context } from '../../../model/agent.ts';
import type { Refusal, Rule, Scope, Settings, SettingsFile, SourceFile } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { groupBy, uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, joinPath, relativeInside, resolvePath } from '../../../util/paths.ts';
import { type CommandSettings, commandRulesOf } from '../decide/commands.ts';
import { type CommandRule, commandRulesInPlaceOf, type RulesFile } from './command-rule.ts';
import type { ConfigFile } from './file.ts';
import { SYSTEM_FOLDER, userFolder } from './locations.ts';
import { ACCESS_VERDICTS, type PathRule, parsePathRuleText, pathFault } from './path-rule.ts';
import { type Approvals, approvalsOf, rulesInForce, type Selection, select, settingAt } from './profile.ts';

/** Each list runs from the lowest precedence to the highest. */
export interface CodexFiles {
  /** Each config.toml. */
  readonly layers: readonly ConfigFile[];
  readonly ruleFiles: readonly RulesFile[];
  /** Each hooks.json. */
  readonly hookFiles: readonly SourceFile[];
}

export interface CodexSettings extends Settings, CodexFiles, CommandSettings {
  readonly files: readonly (ConfigFile | RulesFile)[];
  readonly rules: readonly (PathRule | CommandRule)[];
  /** The entries in force of the selected profile, and of those that it extends. */
  readonly pathRules: readonly PathRule[];
  readonly selection: Selection;
  readonly approvals: Approvals;
}

function refusalOf(
  layers: readonly ConfigFile[],
  selection: Selection,
  rules: readonly PathRule[],
): Refusal | undefined {
  const inFiles = layers.flatMap((file) => file.faults.map(({ range, message }) => ({ file, range, message })));
  // One layer may select a profile that another defines, which neither file shows alone.
  const inRules = rules.flatMap((rule) => {
    const message = pathFault(rule);
    return message ? [{ file: rule.file, range: rule.range, message }] : [];
  });
  const own = layers.filter(({ scope }) => scope !== 'project');
  const legacy = settingAt(own, ['profile']);
  if (legacy)
    inFiles.push({ ...legacy, message: 'profile is no longer supported; start Codex with --profile instead' });
  return inFiles[0] ?? selection.fault ?? inRules[0];
}

export function settingsOf({ layers, ruleFiles, hookFiles }: CodexFiles): CodexSettings {
  const selection = select(layers);
  const written = rulesInForce(layers, selection);
  const pathRules = written.filter((rule) => !pathFault(rule));
  const commandRules = commandRulesOf(ruleFiles);
  return {
    files: [...layers, ...ruleFiles],
    rules: [...pathRules, ...commandRules],
    refusal: refusalOf(layers, selection, written),
    layers,
    ruleFiles,
    hookFiles,
    pathRules,
    commandRules,
    selection,
    approvals: approvalsOf(layers),
  };
}

function pathRulesInPlaceOf(rule: PathRule, texts: readonly string[]): PathRule[] {
  return texts.flatMap((text) => {
    const parsed = parsePathRuleText(text);
    return parsed ? [{ ...rule, ...parsed, text, verdict: ACCESS_VERDICTS[parsed.access] }] : [];
  });
}

export function amend(settings: CodexSettings, replacements: ReadonlyMap<Rule, readonly string[]>): CodexSettings {
  const byFile = groupBy(replacements, ([rule]) => rule.file.path);
  function amended<File extends ConfigFile | RulesFile, Each extends File['rules'][number]>(
    file: File & { readonly rules: readonly Each[] },
    inPlaceOf: (rule: Each, texts: readonly string[]) => Each[],
  ): File {
    const here = byFile.get(file.path) ?? [];
    if (here.length === 0 && file.faults.length === 0) return file;
    // The rules of a loop share one place, so the text tells them apart.
    const keyOf = ({ range, text }: Rule): string => `${range.offset} ${text}`;
    const byKey = new Map(here.map(([rule, texts]) => [keyOf(rule), texts]));
    const written: readonly Each[] = file.rules;
    const rules = written.flatMap((rule) => {
      const texts = byKey.get(keyOf(rule));
      return texts ? inPlaceOf(rule, texts) : [rule];
    });
    return { ...file, faults: [], rules };
  }
  const loaded = settingsOf({
    layers: settings.layers.map((file) => amended<ConfigFile, PathRule>(file, pathRulesInPlaceOf)),
    ruleFiles: settings.ruleFiles.map((file) => amended<RulesFile, CommandRule>(file, commandRulesInPlaceOf)),
    hookFiles: settings.hookFiles,
  });
  return { ...loaded, refusal: undefined };
}

export function isConfigFile(file: SettingsFile): file is ConfigFile {
  return 'placeOf' in file;
}

/** From the lowest precedence to the highest. Each folder from the root down to the start adds a layer. */
function foldersOf(context: Context): [string, Scope][] {
  const start = relativeInside(context.root, context.cwd) ?? '';
  return [
    [SYSTEM_FOLDER, 'managed'],
    [userFolder(context), 'user'],
    ...['', ...foldersAbove(`${start}/`)].map((folder): [string, Scope] => [joinPath(folder, '.codex'), 'project']),
  ];
}

export async function readSettings(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
): Promise<CodexSettings> {
  const [layers, ruleFiles, hookFiles] = [[] as ConfigFile[], [] as RulesFile[], [] as SourceFile[]];
  async function sourcesAt(...paths: string[]): Promise<SourceFile[]> {
    const texts = await Promise.all(paths.map((path) => snapshot.read(path)));
    return paths.flatMap((path, index) => (texts[index] === undefined ? [] : [{ path, text: texts[index] }]));
  }
  async function addLayer(path: string, scope: Scope): Promise<void> {
    for (const source of await sourcesAt(path)) layers.push((await import('./file.ts')).readConfigFile(source, scope));
  }
  const wanted = foldersOf(context).filter(([, scope]) => scopes.includes(scope));
  for (const [folder, scope] of uniqueBy(wanted, ([path]) => resolvePath(context.root, path))) {
    await addLayer(`${folder}/config.toml`, scope);
    const names = (await snapshot.list(`${folder}/rules`)).filter((name) => /.\.rules$/.test(name));
    for (const source of await sourcesAt(...names.map((name) => `${folder}/rules/${name}`)))
      ruleFiles.push(await (await import('../starlark/index.ts')).readRulesFile(source, scope));
    hookFiles.push(...(await sourcesAt(`${folder}/hooks.json`)));
  }
  if (scopes.includes('managed')) await addLayer(`${SYSTEM_FOLDER}/managed_config.toml`, 'managed');
  return settingsOf({ layers, ruleFiles, hookFiles });
}
