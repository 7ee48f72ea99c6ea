// actions/labeler. A file belongs to a label if a pull request that changed only that file would get it.
import { PermsError } from '../../../util/errors.ts';
import { listed } from '../../../util/words.ts';
import { combined, globSelector, type MapEntry, type Selection, type Selector, selectionOf } from './selection.ts';
import { isMapping, listOf, readMapping, textsOf } from './yaml.ts';

type Warn = (message: string) => void;

const BRANCH_KEYS = ['head-branch', 'base-branch'];
const ANY_GLOB_KEYS = ['any-glob-to-any-file', 'any-glob-to-all-files'];
const ALL_GLOBS_KEYS = ['all-globs-to-any-file', 'all-globs-to-all-files'];
const OPTIONS = ['changed-files-labels-limit', 'max-files-changed'];

export function readLabeler(text: string): { entries: MapEntry[]; warnings: string[] } {
  const labels = readMapping(text);
  if (/^v?\d+$/.test(String(labels.get('version')))) {
    const warning = 'it has a "version", so it is for another tool than actions/labeler, and is not used.';
    return { entries: [], warnings: [warning] };
  }
  const entries = [...labels]
    .filter(([name, value]) => !OPTIONS.includes(name) && hasPaths(value))
    .map(([label, value]): MapEntry => {
      const name = String(label);
      // Labels are often grouped, as in "area: billing" or "feature/billing".
      const last = name.split(/[:/]/).at(-1)?.trim() || name;
      const plain = last.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}+#]+$/gu, '') || last;
      return { name, aliases: plain === name ? [] : [plain], select: (warn) => labelSelection(listOf(value), warn) };
    });
  return { entries, warnings: [] };
}

function plainGlobs(items: readonly unknown[], key: string): string[] {
  return items.flatMap((item) => (isMapping(item) ? [] : textsOf(item, key)));
}

function hasPaths(value: unknown, depth = 0): boolean {
  const isAboutPaths = ([key, inner]: [string, unknown]): boolean =>
    depth === 0 && (key === 'any' || key === 'all') ? hasPaths(inner, 1) : !BRANCH_KEYS.includes(key);
  return listOf(value).some((item) => !isMapping(item) || [...item].some(isAboutPaths));
}

function labelSelection(items: readonly unknown[], warn: Warn): Selection {
  const pairs = items.filter(isMapping).flatMap((item) => [...item]);
  const isVersion4 = pairs.every(([key, value]) => (key === 'any' || key === 'all') && !listOf(value).some(isMapping));
  if (isVersion4) {
    const groups = items
      .filter(isMapping)
      .map((item) => allGlobs([...item].flatMap(([key, value]) => textsOf(value, key))));
    return combined([...anyGlob(plainGlobs(items, 'the label'), warn), ...groups.flat()], 'some');
  }
  if (!items.every(isMapping)) throw new PermsError('it mixes plain globs with the format of version 5');
  // Every group must match. Conditions outside a group join the `any` before them, or start one.
  const groups: { need: 'some' | 'every'; parts: Selection[] }[] = [];
  for (const [key, value] of pairs) {
    if (key === 'any' || key === 'all') {
      const parts = listOf(value).flatMap((item) => pairsOf(item, key).flatMap((pair) => conditions(pair, key, warn)));
      groups.push({ need: key === 'any' ? 'some' : 'every', parts });
      continue;
    }
    const parts = conditions([key, value], 'any', warn);
    const open = groups.find(({ need }) => need === 'some');
    if (open) open.parts.push(...parts);
    else groups.push({ need: 'some', parts });
  }
  return combined(
    groups.flatMap(({ need, parts }) => (parts.length > 0 ? combined(parts, need) : [])),
    'every',
  );
}

function pairsOf(item: unknown, key: string): [string, unknown][] {
  if (!isMapping(item)) throw new PermsError(`"${key}" holds a plain value where a key belongs`);
  return [...item];
}

function unknownKey(key: string, known: readonly string[]): PermsError {
  return new PermsError(`the key "${key}" is none of ${listed(known, 'or')}`);
}

function conditions([key, value]: [string, unknown], group: 'any' | 'all', warn: Warn): Selection[] {
  if (BRANCH_KEYS.includes(key)) return [];
  if (key !== 'changed-files') throw unknownKey(key, ['changed-files', ...BRANCH_KEYS]);
  const items = listOf(value);
  const keyed = items
    .filter(isMapping)
    .flatMap((item) => [...item])
    .flatMap(([kind, globs]) => {
      if (ANY_GLOB_KEYS.includes(kind)) return anyGlob(textsOf(globs, kind), warn);
      if (ALL_GLOBS_KEYS.includes(kind)) return allGlobs(textsOf(globs, kind));
      throw unknownKey(kind, [...ANY_GLOB_KEYS, ...ALL_GLOBS_KEYS]);
    });
  const plain = plainGlobs(items, key);
  return [...(group === 'all' ? allGlobs(plain) : anyGlob(plain, warn)), ...keyed];
}

function splitNegated(globs: readonly string[]): { included: Selector[]; excluded: Selector[] } {
  const isNegated = (glob: string): boolean => glob.search(/[^!]|$/) % 2 === 1;
  const selector = (glob: string): Selector => globSelector(glob, [glob.replace(/^!+/, '')]);
  const included = globs.filter((glob) => !isNegated(glob)).map(selector);
  return { included, excluded: globs.filter(isNegated).map(selector) };
}

function anyGlob(globs: readonly string[], warn: Warn): Selection[] {
  const { included, excluded } = splitNegated(globs);
  if (excluded[0] && globs.length > 1) {
    warn(
      `"${excluded[0].text}" is read as an exclusion, though in this list it makes the labeler match nearly every file. all-globs-to-any-file excludes.`,
    );
  }
  return globs.length > 0 ? [selectionOf(included, excluded)] : [];
}

function allGlobs(globs: readonly string[]): Selection[] {
  const { included, excluded } = splitNegated(globs);
  if (included.length < 2) return globs.length > 0 ? [selectionOf(included, excluded)] : [];
  return [combined([selectionOf([], excluded), ...included.map((selector) => selectionOf([selector], []))], 'every')];
}
