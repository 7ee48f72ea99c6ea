import type { Refusal, Rule, Settings, SettingsFile, SourceFile } from '../../model/settings.ts';
import { groupBy } from '../../util/collections.ts';
import { type CommandSettings, commandRulesOf } from './commands/decide.ts';
import type { ConfigFile } from './config/file.ts';
import { pathFault } from './config/path-faults.ts';
import { ACCESS_VERDICTS, type PathRule, parsePathRuleText } from './config/path-rule.ts';
import { type Approvals, approvalsOf } from './profile/approvals.ts';
import { settingAt } from './profile/layers.ts';
import { rulesInForce } from './profile/rules.ts';
import { type Selection, select } from './profile/select.ts';
import { type CommandRule, commandRulesInPlaceOf, type RulesFile } from './rules/rule.ts';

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
