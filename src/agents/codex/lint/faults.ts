// Faults that make Codex refuse to start (in config.toml) or drop all its command rules (in a .rules file).

import { posix } from 'node:path';
import { bash } from '../../../model/call.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import type { Fault, SettingsFile } from '../../../model/settings.ts';
import { isLooser } from '../../../model/verdict.ts';
import { cachedFor } from '../../../util/collections.ts';
import { relativeInside } from '../../../util/paths.ts';
import { applyEdits, type Range } from '../../../util/source-file.ts';
import { count, listed, nearest } from '../../../util/words.ts';
import { HOME_VARIABLE, SYSTEM_PATH } from '../../shared/foreign-paths.ts';
import { decideLine, ownFiles } from '../../shared/linting.ts';
import { DECISIONS, type RulesFault } from '../settings/command-rule.ts';
import type { ConfigFile } from '../settings/file.ts';
import { type CodexSettings, isConfigFile, serversWithoutTransport } from '../settings/index.ts';
import { isGlob, type PathRule, pathFault, WORKSPACE_ROOTS } from '../settings/path-rule.ts';
import { dottedKey, entriesOf, tomlString } from '../settings/table.ts';
import { parseToml, REPEATED_KEY } from '../settings/toml.ts';
import { FLAG, TEXTS, type ValueFault } from '../settings/validate.ts';
import { firstLineOf } from './commands.ts';
import { type CodexSession, configFiles, respelling } from './paths.ts';
import { describeRequirementFault } from './requirements.ts';
import { removalOf } from './rewrite.ts';
import { singleFileGrants, singleFileRoots } from './sandbox.ts';

type Suggestion = Pick<Finding, 'help' | 'edits' | 'replacement' | 'rule'>;
type Wording = Omit<Finding, 'severity' | 'place'>;

function lineAround(text: string, offset: number): Range & { line: string } {
  const start = text.slice(0, offset).lastIndexOf('\n') + 1;
  const [, indent = '', line = ''] = /^([\uFEFF \t]*)(.*)/.exec(text.slice(start)) ?? [];
  return { offset: start + indent.length, length: line.length, line };
}

/** Tries common corrections on the line, and takes the first that gets the parser past it. */
function fixToml(file: ConfigFile, { range }: Fault): Suggestion {
  if (file.text[range.offset] === '\r' && file.text[range.offset + 1] !== '\n') {
    const edits = [...file.text.matchAll(/\r(?!\n)/g)].map(({ index }) => ({ offset: index, length: 1, text: '\n' }));
    return { help: 'end each line with LF or CRLF', edits };
  }
  const { line, offset, length } = lineAround(file.text, range.offset);
  for (const text of [
    line.replace(/^\/\//, '#'),
    line.replace(/(?<== {0,8})(True|False)\b/, (word) => word.toLowerCase()),
    line.replace(/^([^=]*= *)([:A-Za-z][\w:.-]*)(?= *(#|$))/, '$1"$2"'),
    line.replace(/^[^\s"'=[#]+(?= *=)/, '"$&"'),
    line.replace(/^(\[[\w.-]+\.)(:\w+)\]/, '$1"$2"]'),
    line.replace(/"([A-Za-z]:\\[^"']*)"/g, "'$1'"),
  ]) {
    if (text === line) continue;
    const edits = [{ offset, length, text }];
    const next = parseToml({ path: file.path, text: applyEdits(file.text, edits) }).fault;
    if (!next || next.range.offset > offset + text.length) return { help: `use ${text.trim()}`, edits };
  }
  return { help: 'make it valid TOML: strings and paths stand in quotes, and comments start with #' };
}

function fixRepeatedKey({ text }: ConfigFile, { range }: Fault): Suggestion {
  const { line, ...place } = lineAround(text, range.offset);
  if (line.startsWith('[')) return { help: 'move these keys into the earlier table of this name' };
  const above = text
    .slice(0, place.offset)
    .split('\n')
    .map((each) => each.trim());
  const sameTable = above.slice(above.findLastIndex((each) => each.startsWith('[')) + 1);
  const isWhole = !parseToml({ path: '', text: line }).fault;
  return isWhole && sameTable.includes(line.trim())
    ? { help: 'remove it, since the earlier line is the same', edits: [removalOf(text, place)] }
    : { help: 'keep only the one that you mean' };
}

/** Values from older releases and other tools, each with the valid values that may replace it. */
const SYNONYMS = new Map([
  ['untrusted', ['on-request']],
  ['unless-trusted', ['on-request']],
  ['read-only', ['read']],
  ['readonly', ['read']],
  ['read-write', ['write']],
  ['forbidden', ['deny']],
  ['none', ['deny', 'disabled']],
  ['false', ['disabled']],
]);

/** The corrected TOML, such as `true` for `"true"`. */
function intendedValue({ schema, value }: ValueFault): string | undefined {
  if (typeof value === 'object') return undefined;
  const word = String(value);
  if (schema === TEXTS) return `[${tomlString(word)}]`;
  if (schema.wanted === FLAG.wanted) return /^(true|false)$/i.exec(word)?.[0].toLowerCase();
  if (schema.accepts(word)) return tomlString(word);
  if (/^[1-9]\d*$/.test(word) && schema.accepts(Number(word))) return word;
  const choices = schema.choices ?? [];
  const choice = SYNONYMS.get(word)?.find((each) => choices.includes(each)) ?? nearest(word, choices);
  return choice && tomlString(choice);
}

function fixValue(fault: ValueFault): Suggestion {
  if (fault.keys.length === 2 && fault.keys[0] === 'permissions' && Array.isArray(fault.value))
    return { help: 'Codex has no lists of rules here: paths go in a profile, and commands in .codex/rules/*.rules' };
  const text = intendedValue(fault);
  return text
    ? { help: `use ${text}`, edits: [{ ...fault.range, text }] }
    : { help: 'correct this value or remove it' };
}

function intendedPath({ root, path, access }: PathRule, { context }: CodexSession): string | undefined {
  if (root === undefined) return path.replace(HOME_VARIABLE, '~');
  const inside = relativeInside(context.cwd, path);
  if (inside === undefined && SYSTEM_PATH.test(path)) return undefined;
  const normal = posix.normalize((inside ?? path).replace(/^\/+/, '')).replace(/\/$/, '');
  return access === 'deny' ? normal : normal.replace(/(^|\/)\*\*?(\/\*)?$/, '') || '.';
}

function fixPath(rule: PathRule, session: CodexSession): Suggestion {
  const path = intendedPath(rule, session);
  if (path !== undefined && rule.path !== '' && !pathFault({ ...rule, path }))
    return { rule, ...respelling(rule, [path]) };
  const table = ['permissions', rule.profile, 'filesystem'];
  if (rule.access !== 'deny' && isGlob(rule.path))
    return { rule, help: 'name a folder whose path has no *, ?, [ or ], and mark the exceptions in it one by one' };
  if (rule.root === undefined && !/^[/~]/.test(rule.path))
    return { rule, help: `move it under [${dottedKey([...table, WORKSPACE_ROOTS])}]` };
  if (/^(\/|\.\.)/.test(rule.path))
    return { rule, help: `name a place outside the project from / or ~/, directly under [${dottedKey(table)}]` };
  return { rule, help: 'correct this path or remove it' };
}

function describeConfigFault(session: CodexSession, file: ConfigFile, fault: Fault): Wording {
  if (fault.kind === 'syntax') {
    const isRepeat = fault.message === REPEATED_KEY;
    return {
      message: `Codex refuses to start, because of ${fault.message}`,
      label: isRepeat ? 'defined again here' : 'not TOML',
      ...(isRepeat ? fixRepeatedKey(file, fault) : fixToml(file, fault)),
    };
  }
  const rule = rulesByOffset(file).get(fault.range.offset);
  return {
    message: `Codex refuses to start, because ${fault.message}`,
    help: 'rename it',
    ...('schema' in fault ? fixValue(fault as ValueFault) : rule && fixPath(rule, session)),
  };
}

const rulesByOffset = cachedFor((file: ConfigFile) => new Map(file.rules.map((rule) => [rule.range.offset, rule])));

const SHAPE = `prefix_rule(pattern=["git", "push"], decision="${DECISIONS.ask}")`;
const WITNESS_TRIES = 20;

function describeRulesFault(session: CodexSession, { kind, message, fix }: RulesFault): Wording {
  const gates = session.settings.ruleFiles.flatMap(({ rules }) => rules).filter(({ verdict }) => verdict !== 'allow');
  const lost = gates
    .slice(0, WITNESS_TRIES)
    .map(({ pattern, verdict }) => ({ line: firstLineOf(pattern), verdict }))
    .find(({ line, verdict }) => !line.includes("'") && isLooser(decideLine(session, line).verdict, verdict));
  const replacement = fix?.[0]?.text;
  const repair = replacement === '' ? 'remove it' : replacement?.trim() ? `use ${replacement}` : 'use spaces';
  return {
    message: `Codex drops every rule of every .rules file${kind === 'syntax' ? ', because of' : ', because'} ${message}`,
    label:
      lost &&
      `${count(gates.length, 'forbidden or prompt rule')} lost: \`${lost.line}\` is no longer ${lost.verdict === 'deny' ? 'refused' : 'asked about'}`,
    help: fix ? repair : `correct it; a rule reads ${SHAPE}`,
    witness: lost && bash(lost.line),
    edits: fix,
  };
}

/** Of a config.toml's syntax errors only the first is reported, and of a .rules file's faults one for each place. */
export function checkOfFault(file: SettingsFile, fault: Fault): string | undefined {
  if (!isConfigFile(file)) {
    if (fault !== file.faults.find(({ range }) => range.offset === fault.range.offset)) return undefined;
    if (fault.kind === 'syntax') return 'invalid-syntax';
    return file.scope === 'managed' ? invalidSetting.id : malformedRule.id;
  }
  if (fault.kind === 'value') return invalidSetting.id;
  if (fault !== file.faults.find(({ kind }) => kind === 'syntax')) return undefined;
  return fault.message === REPEATED_KEY ? 'duplicate-key' : 'invalid-syntax';
}

export function describeFault(session: CodexSession, file: SettingsFile, fault: Fault): Wording {
  if ('toml' in file) return describeRequirementFault(file, fault);
  return isConfigFile(file)
    ? { ...describeConfigFault(session, file, fault), isRisky: true }
    : describeRulesFault(session, fault);
}

/** A selected profile that no layer defines, or profiles of which none is selected. No single file shows that. */
function* badSelection({ settings }: CodexSession, file: ConfigFile): Generator<Finding> {
  const { fault } = settings.selection;
  // A file that cannot be read may contain the missing part.
  if (fault?.file !== file || settings.layers.some(({ faults }) => faults.length > 0)) return;
  const profiles = settings.layers.flatMap(({ value }) => entriesOf(value.permissions).map(([name]) => name));
  const written = file.text.slice(fault.range.offset + 1, fault.range.offset + fault.range.length - 1);
  const builtIn = [':read-only', ':workspace'];
  const near = settings.selection.source && nearest(written, [...profiles, ...builtIn]);
  const text = near && near !== written ? tomlString(near) : undefined;
  const help = settings.selection.source
    ? `use ${text ?? `${listed(builtIn.map(tomlString), 'or')}, or another profile that is defined`}`
    : `write default_permissions = ${tomlString(entriesOf(file.value.permissions)[0]?.[0] ?? '')} above the first table`;
  yield {
    severity: 'error',
    place: fault,
    message: `Codex refuses to start, because ${fault.message}`,
    help,
    edits: text ? [{ ...fault.range, text }] : undefined,
    isRisky: true,
  };
}

/** A bad path in a profile that one layer defines and another selects. */
function* selectedElsewhere(session: CodexSession): Generator<Finding> {
  const { refusal, layers } = session.settings;
  const file = layers.find((layer) => layer === refusal?.file && layer.faults.length === 0);
  const rule = file?.rules.find(({ range }) => range.offset === refusal?.range.offset);
  if (!refusal || !rule || !pathFault(rule)) return;
  const message = `Codex refuses to start${session.folder && ` in ${session.folder}/`}, because ${refusal.message}`;
  yield { severity: 'error', place: rule, message, ...fixPath(rule, session), isRisky: true };
}

export const invalidSetting: AgentCheck<CodexSettings> = {
  id: 'invalid-setting',
  explanation:
    'Codex refuses to start on such a value, on a glob in a `read` or `write` path, on a path that leaves its table, and on a profile that is missing or that nothing selects. On Linux, `write` on a single file breaks every sandboxed command.',
  *run(session) {
    for (const file of configFiles(session)) {
      yield* badSelection(session, file);
      yield* singleFileGrants(session, file);
      yield* singleFileRoots(session, file);
    }
    yield* selectedElsewhere(session);
    for (const place of serversWithoutTransport(session.settings.layers)) {
      const message = `${place.message}, so Codex starts only for people whose own config defines it`;
      yield {
        severity: 'error',
        place,
        message,
        help: 'add one, or move this table to your own config',
      };
    }
  },
};

export const malformedRule: AgentCheck<CodexSettings> = {
  id: 'malformed-rule',
  explanation:
    'In Codex one bad argument, unknown name or failing example drops every rule of every `.rules` file, which is always an error. Starlark that `perms` does not analyse, such as a function, is info.',
  *run(session) {
    for (const file of session.settings.ruleFiles) {
      const [first] = file.unanalysed;
      if (!first || !ownFiles(session).includes(file)) continue;
      yield {
        severity: 'info',
        place: { file, range: first.range },
        message: `${first.message}, so the rules that it makes are not checked, and no verdict on a command is certain`,
        label: file.unanalysed.length > 1 ? `the first of ${file.unanalysed.length} such places` : undefined,
        help: 'write the rules with literals, variables, loops and comprehensions, or try them with `codex execpolicy check`',
      };
    }
  },
};
