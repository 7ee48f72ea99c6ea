// Turns a feature from a team's map (labeler, Codecov or CODEOWNERS) into patterns. Each tool has its own glob syntax,
// so a pattern is used only after testing that it matches no file which the map leaves out.
import { mapError, readMaps } from '../facts/features/maps/index.ts';
import { type Selection, type Selector, selectedFiles } from '../facts/features/maps/selection.ts';
import type { PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { examplePath } from '../patterns/glob.ts';
import { escapePattern, folderPattern, literalPath, patternGlob, patternMatcher } from '../patterns/path-pattern.ts';
import { foldCase } from '../patterns/wildcard.ts';
import { filesIn, hasFile } from '../repo/listing.ts';
import { getOrCreate } from '../util/collections.ts';
import { foldersAbove, nameOf, parentOf } from '../util/paths.ts';
import { sample } from '../util/words.ts';
import type { Translation } from './user-glob.ts';

/** Stands for the name of any file or folder that is yet to be made. */
const NEW_NAME = '\0'.repeat(40);

/** Undefined where the glob uses more than `*` and `**`. */
function asPattern(glob: string): PathPattern | undefined {
  if (/[?[]|[@+!*]\(|[^/]\*\*|\*\*[^/]/.test(glob.replace(/\\./gs, '_'))) return undefined;
  return glob
    .replace(/\\(.)/gs, (_, char: string) => escapePattern(char))
    .replace(/^~\//, '\\~/')
    .replace(/(^|\/)\*\*\/\*$/, '$1**');
}

function matchesWholeFolder(glob: string): boolean {
  return /(?:^|\/)\*\*(?:\/\*)?$/.test(glob);
}

/** Made-up paths that an exclusion matches, so that an excluded folder counts even while it is empty. */
function examplesOf({ globs }: Selector): string[] {
  return globs.flatMap((glob) => asPattern(glob) ?? []).map((pattern) => examplePath(patternGlob(pattern)));
}

/** Whether an exclusion that is more than one file or folder could match a new file that the pattern allows. */
function mayExcludeNewFile({ globs }: Selector, pattern: PathPattern): boolean {
  const prefixOf = (glob: string): string => /^[^*?[(\\]*/.exec(glob)?.[0] ?? '';
  const isLiteral = (glob: string): boolean => literalPath(asPattern(glob) ?? '*') !== undefined;
  const overlaps = (a: string, b: string): boolean => a.startsWith(b) || b.startsWith(a);
  return globs.length === 0 || globs.some((glob) => !isLiteral(glob) && overlaps(prefixOf(glob), prefixOf(pattern)));
}

/** Whether a pattern matches nothing that the map keeps out. */
function safetyCheck(
  { excluded, has }: Selection,
  all: readonly string[],
  own: ReadonlySet<string>,
): (pattern: PathPattern) => boolean {
  // Rules ignore case, so what must stay out is looked up without it.
  const outside = [
    ...all.filter((path) => !own.has(path)),
    ...excluded.flatMap(examplesOf).filter((path) => !has(path)),
  ]
    .map(foldCase)
    .sort();
  const closedFolders = excluded
    .filter(({ globs }) => globs.some(matchesWholeFolder))
    .flatMap(examplesOf)
    .map(parentOf);
  const results = new Map<PathPattern, boolean>();
  function staysInside(pattern: PathPattern): boolean {
    const fixed = foldCase(/^[^*\\]*/.exec(pattern)?.[0] ?? '');
    if (fixed.length === pattern.length) return !hasFile(outside, fixed) && filesIn(outside, fixed).length === 0;
    const matches = patternMatcher(pattern);
    const name = nameOf(examplePath(patternGlob(pattern)));
    const future = closedFolders.map((folder) => `${folder}/${name}`);
    return !filesIn(outside, parentOf(fixed)).some(matches) && future.filter(matches).every(has);
  }
  return (pattern) => getOrCreate(results, pattern, () => staysInside(pattern));
}

/** The patterns that could allow a file, widest first: `a/**`, `a/*.ts`, its own name. Each is safe for new files too. */
function patternChoices({ included, has }: Selection): (path: string) => PathPattern[] {
  const wholeFolders = included.filter(({ globs }) => globs.some(matchesWholeFolder));
  const starsOnly = included.filter(({ globs }) => globs.length > 0 && globs.every(asPattern));
  const inside = (folder: string, rest: string): string => (folder === '' ? rest : `${folder}/${rest}`);
  const takes = (selectors: readonly Selector[], path: string): boolean =>
    selectors.some(({ matches }) => matches(path)) && has(path);
  const takesBelow = (selectors: readonly Selector[], folder: string, name: string): boolean =>
    ['', `${NEW_NAME}/`, `${NEW_NAME}/${NEW_NAME}/`].every((between) =>
      takes(selectors, inside(folder, between + name)),
    );

  function wildcardsFor(path: string, extension: string | undefined): PathPattern[] {
    const choices: PathPattern[] = [];
    for (const folder of ['', ...foldersAbove(path)]) {
      if (takesBelow(wholeFolders, folder, NEW_NAME)) choices.push(folderPattern(folder));
      if (extension && takesBelow(starsOnly, folder, NEW_NAME + extension))
        choices.push(`${folderPattern(folder)}/*${extension}`);
    }
    if (extension && takes(starsOnly, inside(parentOf(path), NEW_NAME + extension)))
      choices.push(inside(escapePattern(parentOf(path)), `*${extension}`));
    return choices;
  }

  const known = new Map<string, PathPattern[]>();
  return (path) => {
    const extension = /(?<=.)\.[^.*\\]+$/.exec(nameOf(path))?.[0];
    return [
      ...getOrCreate(known, `${parentOf(path)}/${extension}`, () => wildcardsFor(path, extension)),
      escapePattern(path),
    ];
  };
}

function translateSelection(selection: Selection, all: readonly string[]): Translation & { warnings: string[] } {
  const { included, excluded, isIntersection } = selection;
  const own = new Set(selectedFiles(selection, all));
  const isSafe = safetyCheck(selection, all, own);
  const patterns = new Set<PathPattern>();
  const open = new Set(own);
  // A rule also applies to everything below what it matches, so `docs/*` would not stop at one level.
  const written = isIntersection ? [] : included.flatMap(({ globs }) => globs.flatMap((glob) => asPattern(glob) ?? []));
  for (const pattern of written.filter((each) => !/(?:^|\/)\*$/.test(each))) {
    const matched = [...open].filter(patternMatcher(pattern));
    if (matched.length === 0 || !isSafe(pattern)) continue;
    patterns.add(pattern);
    for (const path of matched) open.delete(path);
  }

  const choicesFor = patternChoices(selection);
  const caseClashes: string[] = [];
  for (const path of open) {
    const pattern = choicesFor(path).find(isSafe);
    if (pattern === undefined) caseClashes.push(path);
    else patterns.add(pattern);
  }

  const warnings: string[] = [];
  if (caseClashes.length > 0)
    warnings.push(
      `${sample(caseClashes)} will ask, since rules ignore case and a file outside the feature has the same name.`,
    );
  const dead = included.filter(({ matches }) => !all.some(matches)).map(({ text }) => `"${text}"`);
  if (dead.length > 0) warnings.push(`no file matches ${sample([...new Set(dead)])}.`);
  const wide = [...patterns].filter((pattern) => pattern.includes('*'));
  const inexact = excluded.filter((selector) => wide.some((pattern) => mayExcludeNewFile(selector, pattern)));
  if (inexact.length > 0) {
    warnings.push(
      `rules can leave out ${sample([...new Set(inexact.map(({ text }) => `"${text}"`))])} only for the files that exist now. Run \`perms init\` again after adding one.`,
    );
  }
  for (const path of caseClashes) own.delete(path);
  return { patterns: [...patterns], files: [...own], warnings };
}

interface MappedFeature {
  readonly name: string;
  readonly aliases: readonly string[];
  /** The file that maps it. */
  readonly source: string;
  /** For a listing: far quicker than translating, and without its warnings. */
  files(): string[];
  translate(): Translation & { warnings: string[] };
}

/** The features of the team's labeler, Codecov and CODEOWNERS files, in that order. */
export async function mappedFeatures(snapshot: Snapshot): Promise<{ features: MappedFeature[]; warnings: string[] }> {
  const { entries, warnings } = await readMaps(snapshot);
  const features = entries.map(({ name, aliases, source, select }): MappedFeature => {
    const where = `"${name}" in ${source}`;
    function withSelection<Result>(use: (selection: Selection, notes: readonly string[]) => Result): Result {
      const notes: string[] = [];
      try {
        return use(
          select((note) => notes.push(note)),
          notes,
        );
      } catch (error) {
        throw mapError(error, where);
      }
    }
    const translate = (selection: Selection, notes: readonly string[]): ReturnType<MappedFeature['translate']> => {
      const translation = translateSelection(selection, snapshot.files);
      const all = new Set([...notes, ...translation.warnings]);
      return { ...translation, warnings: [...all].map((message) => `${where}: ${message}`) };
    };
    return {
      name,
      aliases,
      source,
      files: () => withSelection((selection) => selectedFiles(selection, snapshot.files)),
      translate: () => withSelection(translate),
    };
  });
  return { features, warnings };
}
