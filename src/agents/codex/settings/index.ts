// Finds Codex's settings and combines them. Each config.toml is a layer that limits paths and the network, and the
// `.rules` files beside it decide commands.

import type { Context } from '../../../model/agent.ts';
import type { Refusal, Rule, Scope, Settings, SettingsFile, SourceFile } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { groupBy, uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, joinPath, relativeInside, resolvePath } from '../../../util/paths.ts';
import { firstFaults } from '../../shared/settings.ts';
import { type CommandSettings, commandRulesOf } from '../decide/commands.ts';
import { type CommandRule, parseCommandRuleText, type RulesFile } from './command-rule.ts';
import type { ConfigFile } from './file.ts';
import { REQUIREMENTS_FILE, SYSTEM_FOLDER, userFolder } from './locations.ts';
import { type PathRule, parsePathRuleText, pathFault } from './path-rule.ts';
import { type Approvals, approvalsOf, rulesInForce, type Selection, select, settingAt } from './profile.ts';
import { entriesOf } from './table.ts';

/** Each list runs from the lowest precedence to the highest. */
interface CodexFiles {
  /** Each config.toml. */
  readonly layers: readonly ConfigFile[];
  readonly ruleFiles: readonly RulesFile[];
  /** Each hooks.json. */
  readonly hookFiles: readonly SourceFile[];
}

export interface CodexSettings extends Settings, CodexFiles, CommandSettings {
  readonly files: readonly (ConfigFile | RulesFile)[];
  readonly rules: readonly (PathRule | CommandRule)[];
  /** The rules in force of the selected profile, and of those that it extends. */
  readonly pathRules: readonly PathRule[];
  readonly selection: Selection;
  readonly approvals: Approvals;
}

/** Codex does not start at all if any config.toml has a fault. */
function refusalOf(
  layers: readonly ConfigFile[],
  selection: Selection,
  rules: readonly PathRule[],
): Refusal | undefined {
  const inFiles = firstFaults(layers);
  // One layer may select a profile that another defines, which neither file shows alone.
  const inRules = rules.flatMap((rule) => {
    const message = pathFault(rule);
    return message ? [{ file: rule.file, range: rule.range, message }] : [];
  });
  const personal = layers.filter(({ scope }) => scope !== 'project');
  const legacy = settingAt(personal, ['profile']);
  if (legacy)
    inFiles.push({ ...legacy, message: 'profile is no longer supported; start Codex with --profile instead' });
  return inFiles[0] ?? selection.fault ?? inRules[0];
}

/** One layer may adjust a server that another defines, so this too needs all of them. */
export function serversWithoutTransport(layers: readonly ConfigFile[]): Refusal[] {
  const names = new Set(layers.flatMap(({ value }) => entriesOf(value.mcp_servers).map(([name]) => name)));
  return [...names].flatMap((name) => {
    const server = settingAt(layers, ['mcp_servers', name]);
    if (!server || ['command', 'url'].some((key) => settingAt(layers, ['mcp_servers', name, key]))) return [];
    return {
      file: server.file,
      range: server.range,
      message: `the MCP server "${name}" has neither a command nor a url`,
    };
  });
}

export function settingsOf({ layers, ruleFiles, hookFiles }: CodexFiles): CodexSettings {
  const selection = select(layers);
  const written = rulesInForce(layers, selection);
  const pathRules = written.filter((rule) => !pathFault(rule));
  const commandRules = commandRulesOf(ruleFiles);
  return {
    files: [...layers, ...ruleFiles],
    rules: [...pathRules, ...commandRules],
    refusal: refusalOf(layers, selection, written) ?? firstFaults(ruleFiles.filter(({ toml }) => toml))[0],
    layers,
    ruleFiles,
    hookFiles,
    pathRules,
    commandRules,
    selection,
    approvals: approvalsOf(layers),
  };
}

/** See `Agent.amend`. */
export function amend(settings: CodexSettings, replacements: ReadonlyMap<Rule, readonly string[]>): CodexSettings {
  const byFile = groupBy(replacements, ([rule]) => rule.file.path);
  // The rules that one loop makes share a place, so the text tells them apart.
  const keyOf = ({ range, text }: Rule): string => `${range.offset} ${text}`;

  function amended<File extends ConfigFile | RulesFile>(file: File, parse: (text: string) => object | undefined): File {
    const textsFor = new Map(byFile.get(file.path)?.map(([rule, texts]) => [keyOf(rule), texts]));
    if (textsFor.size === 0 && file.faults.length === 0) return file;
    const inPlaceOf = (rule: Rule, text: string): Rule[] => {
      const parsed = parse(text);
      return parsed ? [{ ...rule, ...parsed, text }] : [];
    };
    const rules = file.rules.flatMap(
      (rule: Rule) => textsFor.get(keyOf(rule))?.flatMap((text) => inPlaceOf(rule, text)) ?? rule,
    );
    return { ...file, faults: [], rules };
  }

  const layers = settings.layers.map((file) => amended(file, parsePathRuleText));
  const ruleFiles = settings.ruleFiles.map((file) => amended(file, parseCommandRuleText));
  return { ...settingsOf({ layers, ruleFiles, hookFiles: settings.hookFiles }), refusal: undefined };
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
  if (context.managedFolder !== undefined) {
    for (const source of await sourcesAt(joinPath(context.managedFolder, REQUIREMENTS_FILE)))
      ruleFiles.push((await import('./requirements.ts')).readRequirements(source));
    return settingsOf({ layers, ruleFiles, hookFiles });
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
  const settings = settingsOf({ layers, ruleFiles, hookFiles });
  // Without the user's config, a server may yet be defined there, and then the project's rules do apply.
  const refusal = settings.refusal ?? (scopes.includes('user') ? serversWithoutTransport(layers)[0] : undefined);
  return { ...settings, refusal };
}
