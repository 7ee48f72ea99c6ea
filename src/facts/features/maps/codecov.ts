// Codecov's components and flags. Codecov guesses whether each path is a prefix, a glob or a regular expression.
import { createContext, runInContext } from 'node:vm';
import { escape as escapeGlob } from 'minimatch';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import { globSelector, type MapEntry, type Selector, selectionOf } from './selection.ts';
import { field, isMapping, listOf, readMapping, textsOf } from './yaml.ts';

export function codecovEntries(text: string): MapEntry[] {
  const top = readMapping(text);
  const managed = (section: string, list: string, nameKeys: readonly string[]): MapEntry[] => {
    const defaults = field(field(top.get(section), 'default_rules'), 'paths');
    return listOf(field(top.get(section), list)).flatMap((item) => {
      const names = nameKeys.flatMap((key) => textsOf(field(item, key), key));
      if (names.length === 0) throw new PermsError(`an entry of "${list}" has no "${nameKeys[0]}"`);
      return entry(names, field(item, 'paths') ?? defaults, field(item, 'ignore'));
    });
  };
  const flags = top.get('flags') || new Map();
  if (!isMapping(flags)) throw new PermsError('"flags" does not hold names with their paths');
  return [
    ...managed('component_management', 'individual_components', ['component_id', 'name']),
    ...managed('flag_management', 'individual_flags', ['name']),
    ...[...flags].flatMap(([name, flag]) => entry([String(name)], field(flag, 'paths'), field(flag, 'ignore'))),
  ];
}

function entry([name = '', ...aliases]: readonly string[], paths: unknown, ignored: unknown): MapEntry[] {
  if (listOf(paths).length === 0) return [];
  const select: MapEntry['select'] = (warn) => {
    const written = textsOf(paths, 'paths');
    const deep = written.find((path) => /^(?!!)(?:.*\/)?\*\*\/./.test(path));
    if (deep) warn(`to Codecov "**/" is at least one folder, so "${deep}" does not take "${deep.replace('**/', '')}".`);
    const excluded = [...written.filter((path) => path.startsWith('!')), ...textsOf(ignored, 'ignore')];
    return selectionOf(written.filter((path) => !path.startsWith('!')).map(inclusion), excluded.map(exclusion));
  };
  return [{ name, aliases, select }];
}

function bare(text: string): string {
  return text.replace(/^!*(?:\.\/)?/, '');
}

function kindOf(path: string): 'prefix' | 'glob' | 'regex' {
  if (!/[*$[\]]/.test(path)) return 'prefix';
  return /[*/]\*/.test(path) || (path.includes('*') && !/[\].]\*/.test(path)) ? 'glob' : 'regex';
}

/** To Codecov a path is a prefix, so `api` matches `apiary`. To grant less, here it must end where a name ends. */
function inclusion(text: string): Selector {
  const path = bare(text);
  const kind = kindOf(path);
  const folder = kind === 'regex' ? /^\^?([\w/-]+\/)\.\*\$?$/.exec(path)?.[1] : undefined;
  if (kind === 'regex' && folder === undefined) return regexSelector(text, path);
  // Codecov's `**/` stands for at least one folder.
  const glob =
    kind === 'glob' ? path.replace(/(?<=^|\/)\*\*\//g, '*/**/') : escapeGlob(folder ?? path.replace(/^\^/, ''));
  const globs = glob === '' || glob.endsWith('/') ? [`${glob}**`] : kind === 'glob' ? [glob] : [`${glob}/**`, glob];
  return globSelector(text, globs, { nobrace: true, noext: true });
}

/** An exclusion matches as much as it does in Codecov, which is the safe side. */
function exclusion(text: string): Selector {
  const path = bare(text);
  if (kindOf(path) === 'regex') return inclusion(text);
  const tokens: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '.', '[!': '[^' };
  const source =
    kindOf(path) === 'prefix'
      ? path
      : path.replace(/\*\*\/?|\[!|[*?.+^$(){}|\\]/g, (token) => tokens[token] ?? `\\${token}`);
  const asCodecov = regexSelector(text, /(?<!\*)\*$/.test(path) ? `${source}$` : source);
  // To Codecov `(admin)` is a group, but a folder of that name is surely meant too.
  const asWritten = inclusion(text);
  return { ...asWritten, matches: (file) => asCodecov.matches(file) || asWritten.matches(file) };
}

const MOST_STEPS = 1e7;
const TIMEOUT_SECONDS = 1;
const timedContext = createContext();

/** Estimates the backtracking: the ways in which an expression's repeats can divide a path among them. */
function stepsFor(length: number, repeats: number): number {
  return repeats === 0 ? 1 : (stepsFor(length, repeats - 1) * length) / repeats;
}

/** Only a timeout can stop an expression that backtracks over a long path. */
function testWithTimeout(text: string, expression: RegExp, path: string): boolean {
  try {
    return runInContext('expression.test(path)', Object.assign(timedContext, { expression, path }), {
      timeout: 1000 * TIMEOUT_SECONDS,
    });
  } catch {
    throw new PermsError(`"${text}" has too many wildcards to be matched against ${path}`);
  }
}

function regexSelector(text: string, source: string): Selector {
  const repeats = source.replace(/\\./g, '').match(/[*+{]|(?<!\()\?(?!:)/g)?.length ?? 0;
  const choices = source.split(/[()]/).reduce((product, part) => product * part.split('|').length, 1);
  if (
    choices > LIMITS.globAlternatives ||
    /\)[*+{]/.test(source) ||
    repeats > LIMITS.starsInName + 2 ||
    source.length > LIMITS.ruleLength
  ) {
    throw new PermsError(`"${text}" repeats a group or has too many wildcards, so matching it might never end`);
  }
  try {
    const expression = new RegExp(`^(?:${source})`, 's');
    return {
      text,
      globs: [],
      matches: (path) =>
        stepsFor(path.length, repeats) > MOST_STEPS ? testWithTimeout(text, expression, path) : expression.test(path),
    };
  } catch {
    throw new PermsError(`"${text}" is not a valid regular expression`);
  }
}
