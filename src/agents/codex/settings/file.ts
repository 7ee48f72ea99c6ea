// Parses one config.toml. It is imported on demand, so that a repository without one never loads the TOML parser.

import type { Fault, Scope, SettingsFile, SourceFile } from '../../../model/settings.ts';
import { isRecord, valueAt } from '../../../util/collections.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { refuseLongRule, refuseManyRules } from '../../shared/settings.ts';
import { ACCESS_VERDICTS, accessOf, keysOf, type PathRule, pathFault, pathRuleText } from './path-rule.ts';
import { entriesOf } from './table.ts';
import { parseToml, type Toml } from './toml.ts';
import { valueFaults } from './validate.ts';

export interface ConfigFile extends SettingsFile, Pick<Toml, 'value' | 'placeOf'> {
  /** The path rules of every profile, selected or not, in the order of the text. */
  readonly rules: readonly PathRule[];
  /** A table's header line, such as `[mcp_servers.name]`. A table that is written with braces or dotted keys has none. */
  headerOf(keys: readonly string[]): string | undefined;
  /** Whether it is still TOML with these lines at its end. */
  canAppend(lines: string): boolean;
}

function* rulesIn(file: ConfigFile): Generator<PathRule> {
  for (const [profile, table] of entriesOf(file.value.permissions)) {
    for (const [name, content] of entriesOf(valueAt(table, ['filesystem']))) {
      const root = isRecord(content) ? name : undefined;
      for (const [path, value] of isRecord(content) ? entriesOf(content) : [[name, content] as const]) {
        const access = accessOf(value);
        const place = file.placeOf(keysOf({ profile, root, path }));
        if (!access || !place) continue;
        refuseLongRule(file.path, path.length);
        const range = { offset: place.key.offset, length: place.value.offset + place.value.length - place.key.offset };
        const text = pathRuleText(path, access);
        yield { file, range, text, verdict: ACCESS_VERDICTS[access], profile, root, path, access };
      }
    }
  }
}

/** Codex looks at the paths of a profile only once it is selected, or extended by the selected one. */
function pathFaults({ value, rules }: ConfigFile): Fault[] {
  const chain = new Set([value.default_permissions]);
  for (const name of chain) if (typeof name === 'string') chain.add(valueAt(value, ['permissions', name, 'extends']));
  return rules.flatMap((rule): Fault[] => {
    const message = chain.has(rule.profile) && pathFault(rule);
    return message ? [{ kind: 'value', range: rule.range, message }] : [];
  });
}

function reservedNames({ value, placeOf }: ConfigFile): Fault[] {
  return entriesOf(value.permissions).flatMap(([name]): Fault[] => {
    const range = name.startsWith(':') && placeOf(['permissions', name])?.key;
    return range ? [{ kind: 'value', range, message: "only a built-in profile's name may start with a colon" }] : [];
  });
}

export function readConfigFile(source: SourceFile, scope: Scope): ConfigFile {
  refuseLargeSettings(source);
  const { value, placeOf, fault } = parseToml(source);
  const rules: PathRule[] = [];
  const faults: Fault[] = [];
  const file: ConfigFile = {
    ...source,
    scope,
    value,
    placeOf,
    rules,
    faults,
    headerOf: (keys) => headerOf(file, keys),
    canAppend: (lines) => !parseToml({ path: source.path, text: `${source.text}\n${lines}\n` }).fault,
  };
  for (const rule of rulesIn(file)) refuseManyRules(source.path, rules.push(rule));
  rules.sort((a, b) => a.range.offset - b.range.offset);
  for (const each of fault ? [fault] : [...valueFaults(file), ...reservedNames(file), ...pathFaults(file)])
    faults.push(each);
  faults.sort((a, b) => a.range.offset - b.range.offset);
  return file;
}

function headerOf(config: ConfigFile, keys: readonly string[]): string | undefined {
  const place = config.placeOf(keys);
  if (!place) return undefined;
  const { text } = config;
  const end = place.key.offset + place.key.length;
  const rest = /^[ \t]*\].*(?=\r?\n)/.exec(text.slice(end))?.[0];
  const start = text.lastIndexOf('\n', end) + 1;
  const header = rest && text.slice(start, end + rest.length).trim();
  // If the line is there twice, one of them is inside a string, and a key written under it would have no effect.
  return header && text.split('\n').filter((line) => line.trim() === header).length === 1 ? header : undefined;
}
