// All of a report's paths differ from the repository's in the same way: `/app/src/a.ts` may be `packages/api/src/a.ts`.
// Finding that one shift, and not a match for each path, keeps a deleted file or a dependency from being mistaken for
// another file of the same name.
import { posix } from 'node:path';
import type { Snapshot } from '../../model/snapshot.ts';
import { foldersOf } from '../../repo/listing.ts';
import { cachedFor, groupBy, uniqueBy } from '../../util/collections.ts';
import { foldersAbove, isAbsolute, isInside, joinPath, nameOf, parentOf, relativeInside } from '../../util/paths.ts';
import { isInDependency, isManifest, ownerOf } from './stacks.ts';

/** Takes `prefix` off a reported path, and puts the repository folder `base` in its place. */
interface Shift {
  readonly prefix: string;
  readonly base: string;
}

interface Trial extends Shift {
  /** The files that the shift finds for the sample. */
  readonly found: readonly string[];
}

/** The paths that one reported file may have: one for each of the report's source folders. */
export type PathChoices = readonly string[];

const WORKSPACE_FOLDER = /^(packages|apps|libs|services|crates|modules|plugins)$/;
const SAMPLE_SIZE = 400;
const MAX_CLUES = 20;
const MAX_SAME_NAME = 2000;

/** The repository's path for each of these files, whose paths are all absolute or all relative. */
export function inferPaths(files: readonly PathChoices[], tree: Tree, location: Location): (string | undefined)[] {
  const own = files.filter((file) => !file.every(isInDependency));
  const pool = own.length > 0 ? own : files.filter((file) => file.length > 0);
  const sample = pool.filter((_, index) => index % Math.ceil(pool.length / SAMPLE_SIZE) === 0);
  const shift = sample.length > 0 ? chooseShift(sample, tree, location) : undefined;
  return files.map((file) => shift && onlyOne(file.map((path) => apply(shift, path, tree))));
}

function apply({ prefix, base }: Shift, path: string, tree: Tree): string | undefined {
  const rest = relativeInside(prefix, path);
  if (rest === undefined) return undefined;
  return tree.find(rest.startsWith('../') ? posix.join(base, rest) : joinPath(base, rest));
}

/** Tries the paths as they are from each start folder, and then other shifts. Undefined where none clearly wins. */
function chooseShift(sample: readonly PathChoices[], tree: Tree, location: Location): Shift | undefined {
  const { startFolders, owner, orphaned } = location;
  if (orphaned) return undefined;
  const absolute = isAbsolute(sample[0]?.[0] ?? '');
  const attempt = (shift: Shift): Trial => ({
    ...shift,
    found: sample.flatMap((file) => onlyOne(file.map((path) => plausibleFile(shift, path, tree, startFolders))) ?? []),
  });
  const explainsMost = ({ found }: Trial): boolean => found.length * 2 >= sample.length;
  // A package's relative paths are about that package, even where another has files of the same names.
  const staysInPackage = ({ found, base }: Trial): boolean =>
    absolute || !tree.projects.has(owner) || base === owner || found.some((path) => isInside(owner, path));

  const plain = absolute ? [] : startFolders.map((base) => attempt({ prefix: '', base })).filter(staysInPackage);
  const evident = plain.find(explainsMost);
  if (evident) return evident;

  const distance = ({ found }: Trial): number =>
    startFolders.findIndex((start) => found.every((path) => isInside(start, path)));
  const rank = (a: Trial, b: Trial): number =>
    distance(a) - distance(b) || b.found.length - a.found.length || Number(a.base !== '') - Number(b.base !== '');
  const trials = candidates(sample, tree, startFolders).map(attempt).filter(staysInPackage);
  const [best, second] = trials.filter((trial) => explainsMost(trial) && isConvincing(trial, tree)).sort(rank);
  const partial = plain.find(({ found }) => found.length > 0);
  if (best) {
    const isAmbiguous = (second && rank(best, second) === 0) || best.found.length <= 3 * (partial?.found.length ?? 0);
    return isAmbiguous ? undefined : best;
  }
  // Most of the report's files are gone, or are build output.
  return partial && trials.every(({ found }) => found.length <= partial.found.length) ? partial : undefined;
}

/** The file that a shift finds, unless the path is more likely a deleted file in a folder that still exists. */
function plausibleFile(shift: Shift, path: string, tree: Tree, startFolders: readonly string[]): string | undefined {
  const file = apply(shift, path, tree);
  if (!file || (shift.prefix === '' && startFolders.includes(shift.base))) return file;
  const folder = parentOf(path);
  if (shift.prefix === '') return tree.folders.has(folder) ? undefined : file;
  const steps = folder.split('/');
  const longer = shift.prefix.split('/').map((_, index) => steps.slice(index).join('/'));
  return longer.some((other) => other !== parentOf(file) && tree.folders.has(other)) ? undefined : file;
}

/** One match of a bare file name proves nothing. Nor do matches for a package that has been deleted. */
function isConvincing({ prefix, base, found }: Trial, tree: Tree): boolean {
  if (prefix !== '' && !isAbsolute(prefix) && tree.folders.has(prefix)) return false;
  const above = nameOf(parentOf(prefix));
  const wasPackage = WORKSPACE_FOLDER.test(above) && tree.folders.has(above);
  if (wasPackage && base === '' && !found.some((path) => isInside(above, path))) return false;
  return found.length > 1 || found.some((path) => parentOf(path) !== base);
}

/** The shifts that would map the sample's rarest names to the repository's files of the same name. */
function candidates(sample: readonly PathChoices[], tree: Tree, startFolders: readonly string[]): Shift[] {
  const clues = sample
    .map((file) => ({ file, namesakes: tree.named(nameOf(file[0] ?? '')) }))
    .filter(({ namesakes }) => namesakes.length > 0 && namesakes.length <= MAX_SAME_NAME)
    .sort((a, b) => a.namesakes.length - b.namesakes.length)
    .slice(0, MAX_CLUES);
  const shifts = clues.flatMap(({ file, namesakes }) =>
    file.flatMap((path) => namesakes.map((namesake) => shiftBetween(path, namesake))),
  );
  const isGo = clues.every(({ file }) => file[0]?.endsWith('.go'));
  return uniqueBy(
    shifts.filter(
      ({ prefix, base }) =>
        (prefix === '' || startFolders.includes(base) || (isGo && tree.find(joinPath(base, 'go.mod')))) &&
        !prefix.startsWith('..') &&
        ![prefix, base].some(isInDependency),
    ),
    ({ prefix, base }) => `${prefix}\0${base}`,
  );
}

function shiftBetween(path: string, file: string): Shift {
  const [from, to] = [path.split('/'), file.split('/')];
  while (to.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return { prefix: from.join('/') || (path.startsWith('/') ? '/' : ''), base: to.join('/') };
}

/** What a report's path says about the folder in which its tests ran. */
export interface Location {
  /** The folders that its paths may start from, nearest first and ending with the root. */
  readonly startFolders: readonly string[];
  /** The folder that it was written for. */
  readonly owner: string;
  /** That folder has no files any more: the report outlived its package. */
  readonly orphaned: boolean;
}

/** `named` says that a person chose the report, who may have downloaded it to any folder. */
export function locateReport(report: string, tree: Tree, named: boolean): Location {
  if (isAbsolute(report)) return { startFolders: [''], owner: '', orphaned: false };
  // Nx and its like mirror the packages below one folder: coverage/packages/api/lcov.info.
  const mirrored = foldersAbove(report.replace(/^coverage\//, '')).filter((folder) => tree.projects.has(folder));
  const startFolders = [...new Set([...mirrored.reverse(), ...foldersAbove(report).reverse(), ''])];
  const owner = ownerOf(report);
  return { startFolders, owner, orphaned: !named && owner !== '' && !tree.folders.has(owner) };
}

/** The repository's files, indexed for mapping. */
export interface Tree {
  named(name: string): readonly string[];
  readonly folders: ReadonlySet<string>;
  /** Folders with a manifest. */
  readonly projects: ReadonlySet<string>;
  /** The path as the repository spells it, where it has that file. */
  find(path: string): string | undefined;
}

export const treeOf = cachedFor(({ files }: Snapshot): Tree => {
  const known = new Set(files);
  let byName: Map<string, string[]> | undefined;
  return {
    named(name) {
      byName ??= groupBy(files, nameOf);
      return byName.get(name) ?? [];
    },
    folders: new Set(foldersOf(files)),
    projects: new Set(files.filter(isManifest).map(parentOf)),
    // macOS reports accented names decomposed, and git stores them composed.
    find: (path) => (known.has(path) ? path : [path.normalize()].find((composed) => known.has(composed))),
  };
});

/** The path, if all that are defined are the same one. */
export function onlyOne(paths: readonly (string | undefined)[]): string | undefined {
  if (paths.length <= 1) return paths[0];
  const distinct = new Set(paths);
  distinct.delete(undefined);
  return distinct.size === 1 ? [...distinct][0] : undefined;
}
