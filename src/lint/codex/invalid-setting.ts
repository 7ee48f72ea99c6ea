import { posix } from 'node:path';
import type { ConfigFile, PathRule } from '../../agents/codex/settings/file.ts';
import { isGlob, pathFault, WORKSPACE_ROOTS } from '../../agents/codex/settings/path-rule.ts';
import { dottedKey, entriesOf, tomlString } from '../../agents/codex/settings/table.ts';
import { FLAG, TEXTS, type ValueFault } from '../../agents/codex/settings/validate.ts';
import type { Fault } from '../../model/settings.ts';
import { relativeInside } from '../../util/paths.ts';
import { listed, nearest } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { HOME, SYSTEM_PATH } from '../foreign-syntax.ts';
import type { Project } from '../project.ts';
import { type CodexSubject, configFiles, respelling } from './config-files.ts';
import { singleFileGrants, singleFileRoots } from './single-files.ts';

type Mending = Pick<Finding, 'help' | 'edits' | 'meant' | 'rule'>;

/** Words of older releases and of other tools, each with the choices that may stand for it. */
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

/** The TOML that a value was most likely meant to be. */
function valueMeant({ shape, value }: ValueFault): string | undefined {
  if (typeof value === 'object') return undefined;
  const word = String(value);
  if (shape === TEXTS) return `[${tomlString(word)}]`;
  if (shape.wanted === FLAG.wanted) return /^(true|false)$/i.exec(word)?.[0].toLowerCase();
  if (shape.holds(word)) return tomlString(word);
  if (/^[1-9]\d*$/.test(word) && shape.holds(Number(word))) return word;
  const choices = shape.choices ?? [];
  const choice = SYNONYMS.get(word)?.find((each) => choices.includes(each)) ?? nearest(word, choices);
  return choice && tomlString(choice);
}

function mendValue(fault: ValueFault): Mending {
  if (fault.keys.length === 2 && fault.keys[0] === 'permissions' && Array.isArray(fault.value))
    return { help: 'Codex has no lists of rules here: paths go in a profile, and commands in .codex/rules/*.rules' };
  const text = valueMeant(fault);
  return text
    ? { help: `use ${text}`, edits: [{ ...fault.range, text }] }
    : { help: 'correct this value or remove it' };
}

function pathMeant({ root, path, access }: PathRule, { context }: CodexSubject): string | undefined {
  if (root === undefined) return path.replace(HOME, '~');
  const inside = relativeInside(context.cwd, path);
  if (inside === undefined && SYSTEM_PATH.test(path)) return undefined;
  const normal = posix.normalize((inside ?? path).replace(/^\/+/, '')).replace(/\/$/, '');
  return access === 'deny' ? normal : normal.replace(/(^|\/)\*\*?(\/\*)?$/, '') || '.';
}

function mendPath(rule: PathRule, subject: CodexSubject): Mending {
  const path = pathMeant(rule, subject);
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

function isValueFault(fault: Fault): fault is ValueFault {
  return 'shape' in fault;
}

function* refusals(subject: CodexSubject, file: ConfigFile): Generator<Finding> {
  const rules = new Map(file.rules.map((rule) => [rule.range.offset, rule]));
  for (const fault of file.faults.filter(({ kind }) => kind === 'value')) {
    const rule = rules.get(fault.range.offset);
    yield {
      agent: 'codex',
      severity: 'error',
      place: { file, range: fault.range },
      message: `Codex refuses to start, because ${fault.message}`,
      help: 'rename it',
      ...(isValueFault(fault) ? mendValue(fault) : rule && mendPath(rule, subject)),
      isRisky: true,
    };
  }
}

/** A fault of the layers together, which no file shows alone. */
function* badSelection({ settings }: CodexSubject, file: ConfigFile): Generator<Finding> {
  const { fault } = settings.selection;
  // A file that cannot be read may hold the missing part.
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
    agent: 'codex',
    severity: 'error',
    place: fault,
    message: `Codex refuses to start, because ${fault.message}`,
    help,
    edits: text ? [{ ...fault.range, text }] : undefined,
    isRisky: true,
  };
}

/** One layer may select a profile that another defines. */
function* selectedElsewhere(subject: CodexSubject): Generator<Finding> {
  const { refusal, layers } = subject.settings;
  const file = layers.find((layer) => layer === refusal?.file && layer.faults.length === 0);
  const rule = file?.rules.find(({ range }) => range.offset === refusal?.range.offset);
  if (!refusal || !rule || !pathFault(rule)) return;
  const message = `Codex refuses to start${subject.folder && ` in ${subject.folder}/`}, because ${refusal.message}`;
  yield { agent: 'codex', severity: 'error', place: rule, message, ...mendPath(rule, subject), isRisky: true };
}

export function* codexFindings(project: Project): Generator<Finding> {
  for (const { subject, file } of configFiles(project)) {
    yield* refusals(subject, file);
    yield* badSelection(subject, file);
    yield* singleFileGrants(subject, file);
    yield* singleFileRoots(subject, file);
  }
  for (const subject of project.codex) yield* selectedElsewhere(subject);
}
