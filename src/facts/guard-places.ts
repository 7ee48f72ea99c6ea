// Finds the migrations, git hooks, coverage settings and secrets to guard, and covers them with few patterns.
import { APPLICATION_FOLDERS, LOOK_ALIKE_FOLDERS } from '../catalog/deploy.ts';
import { DOC_EXTENSIONS, NON_CODE_EXTENSIONS, PROGRAM_EXTENSIONS } from '../catalog/file-kinds.ts';
import * as catalog from '../catalog/guards.ts';
import { SECRET_FILE_NAMES, SECRET_PATTERNS, secretKind } from '../catalog/secrets.ts';
import type { PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { nameIndex, nameSet, words } from '../patterns/names.ts';
import { escapePattern, patternMatcher } from '../patterns/path-pattern.ts';
import { filesIn, filesNamed, foldersOf } from '../repo/listing.ts';
import { compareText, groupBy } from '../util/collections.ts';
import { extensionOf, foldersAbove, isInside, joinPath, nameOf, parentOf } from '../util/paths.ts';
import { isNonProductionFolder, isTestFolder, isTestName, textOrEmpty } from './file-kind.ts';

/**
 * Whether a file is outside tests, docs, examples and vendored code. In `com/example/`, `example` is a Java package.
 */
export function isProductionPath(path: string): boolean {
  const steps = parentOf(path).split('/');
  return !steps.some((step, at) => isNonProductionFolder(step) && !/^(com|org)$/.test(steps[at - 1] ?? ''));
}

export function findMigrations({ files }: Snapshot): GuardedPlace[] {
  const usual = catalog.MIGRATION_FOLDERS.map((folder) => patternMatcher(`**/${folder}`));
  const hasUsualName = nameSet(catalog.MIGRATION_FOLDERS.map(nameOf).filter((name) => !name.includes('*')));
  const hasPossibleName = nameSet(catalog.POSSIBLE_MIGRATION_FOLDERS);
  const hasMigrations = (folder: string): boolean => {
    const name = nameOf(folder);
    if (!(hasUsualName(name) || hasPossibleName(name) || nameOf(parentOf(folder)) === 'db')) return false;
    const tail = folder.toLowerCase().split('/').slice(-2).join('/');
    const isUsual = usual.some((matches) => matches(tail));
    if (!isProductionPath(folder) || !(isUsual || hasPossibleName(name))) return false;
    return filesIn(files, folder).some((path) => isMigration(path.slice(folder.length + 1), isUsual));
  };
  const matched = foldersOf(files)
    .filter(hasMigrations)
    .map((path) => ({ path, what: 'database migrations', isFolder: true, namePattern: plainName(path) }));
  const single = filesNamed(files, catalog.MIGRATION_FILES)
    .filter(isProductionPath)
    .map((path) => ({ path, what: 'database migrations', namePattern: plainName(path) }));
  return placesOf([...matched, ...single], files);
}

/** Whether a file, as seen from a folder named for migrations, is one and not a guide or a page about them. */
function isMigration(path: string, isUsualFolder: boolean): boolean {
  const name = nameOf(path);
  const extension = extensionOf(name);
  if (DOC_EXTENSIONS.has(extension) || isTestName(name)) return false;
  const isData = /^(xml|ya?ml|json)$/.test(extension);
  if (NON_CODE_EXTENSIONS.has(extension) && !isData) return false;
  if (extension === 'sql' || /(^|\/)(v|m|version|migration)?_?\d/i.test(path)) return true;
  return isUsualFolder && !/^(tsx|jsx|vue|svelte|astro|erb)$/.test(extension);
}

export function findGitHooks({ files }: Snapshot): GuardedPlace[] {
  const toolBy = (list: 'folders' | 'files'): ((name: string) => string | undefined) =>
    nameIndex(catalog.GIT_HOOK_TOOLS.flatMap((tool) => words(tool[list]).map((name) => [name, tool.what] as const)));
  const [toolOfFolder, toolOfFile] = [toolBy('folders'), toolBy('files')];
  const hasHookName = nameSet(catalog.GIT_HOOK_NAMES);
  // Inside an application, such a file is the product's own code, or a template that it installs elsewhere.
  const isHook = (path: string): boolean => {
    if (!hasHookName(nameOf(path))) return false;
    const isProgram = PROGRAM_EXTENSIONS.has(extensionOf(nameOf(path)));
    if (!isProgram && /hooks\/[^/]*$/i.test(path)) return true;
    return !parentOf(path)
      .split('/')
      .some((step) => APPLICATION_FOLDERS.has(step) || LOOK_ALIKE_FOLDERS.has(step));
  };
  const folders = foldersOf(files)
    .filter((path) => toolOfFolder(nameOf(path)) && isProductionPath(path))
    .map((path): Match => ({ path, what: toolOfFolder(nameOf(path)) as string, isFolder: true }));
  const names = [...catalog.GIT_HOOK_NAMES, ...catalog.GIT_HOOK_TOOLS.flatMap((tool) => words(tool.files))];
  const single = filesNamed(files, names).flatMap((path): Match[] => {
    const what = toolOfFile(nameOf(path)) ?? (isHook(path) ? 'git hooks' : undefined);
    return what && isProductionPath(path) ? [{ path, what, namePattern: plainName(path) }] : [];
  });
  return placesOf([...folders, ...single], files);
}

export async function findCoverageThresholds(snapshot: Snapshot): Promise<GuardedPlace[]> {
  const settings = catalog.COVERAGE_SETTINGS.map((entry) => ({ ...entry, hasName: nameSet(words(entry.files)) }));
  const names = settings.flatMap((entry) => words(entry.files));
  const matched: Match[] = [];
  for (const path of filesNamed(snapshot.files, names)) {
    // A test runner's own settings may sit at the top of its test folder.
    if (!isProductionPath(isTestFolder(nameOf(parentOf(path))) ? parentOf(path) : path)) continue;
    const named = settings.filter((entry) => entry.hasName(nameOf(path)));
    const text = named.some((entry) => entry.text) ? await textOrEmpty(snapshot, path) : '';
    const entry = named.find((each) => each.text?.every((sign) => sign.test(text)) ?? true);
    if (entry) matched.push({ path, what: `${entry.what} coverage settings`, namePattern: plainName(path) });
  }
  return placesOf(matched, snapshot.files);
}

/** The secrets among a repository's files that `SECRET_PATTERNS` leave readable. */
export function findSecrets({ files }: Snapshot): GuardedPlace[] {
  const standard = SECRET_PATTERNS.map(({ pattern, except = [] }) => ({
    matches: patternMatcher(pattern),
    exceptions: except.map(patternMatcher),
  }));
  const isCovered = (path: string): boolean =>
    standard.some(({ matches, exceptions }) => matches(path) && !exceptions.some((test) => test(nameOf(path))));
  const matched = filesNamed(files, SECRET_FILE_NAMES).flatMap((path): Match[] => {
    const what = secretKind(path);
    return what && !isCovered(path) ? [{ path, what, namePattern: plainName(path) }] : [];
  });
  return placesOf(matched, files);
}

export interface GuardedPlace {
  pattern: PathPattern;
  /** Such as "GitHub Actions" or "Terraform". */
  what: string;
  /** The existing files that the pattern stands for. */
  files: string[];
}

/** A file, or a whole folder, that is to be guarded. */
export interface Match {
  readonly path: string;
  readonly what: string;
  readonly isFolder?: boolean;
  /** Its name, or a glob such as `*.tf`, where one pattern could cover similar files in other folders too. */
  readonly namePattern?: PathPattern | undefined;
}

/** Fewer matches than this keep their literal paths, since a sandbox enforces only those. */
const MIN_MATCHES_FOR_GLOB = 5;

/** A short, sorted list of patterns that cover the matches and no other existing file, even when case is ignored. */
export function placesOf(matched: readonly Match[], files: readonly string[]): GuardedPlace[] {
  const folders = new Set(matched.filter((match) => match.isFolder).map((match) => match.path));
  const outermost = matched.filter(({ path }) => !foldersAbove(path).some((folder) => folders.has(folder)));
  const filesOf = (match: Match): readonly string[] => (match.isFolder ? filesIn(files, match.path) : [match.path]);
  const place = (pattern: string, group: readonly Match[]): GuardedPlace => ({
    pattern: group[0]?.isFolder ? `${pattern}/**` : pattern,
    what: (group[0] as Match).what,
    files: group.flatMap(filesOf).sort(),
  });

  const groups = [
    ...groupBy(outermost, (match) => `${match.isFolder}/${match.what}/${match.namePattern ?? ''}`).values(),
  ];
  const recurs = (group: readonly Match[]): boolean =>
    group.length >= MIN_MATCHES_FOR_GLOB && group[0]?.namePattern !== undefined;
  const globs = groups.filter(recurs).map((group) => group[0]?.namePattern as string);
  const unwanted = otherMatches(globs, files, new Set(outermost.flatMap(filesOf)));

  /** One glob for the group from `folder` down if nothing unwanted is in the way, or else the same for each subfolder. */
  const cover = (group: Match[], folder: string, others: readonly string[]): GuardedPlace[] => {
    if (!recurs(group)) return group.map((match) => place(escapePattern(match.path), [match]));
    const glob = group[0]?.namePattern as string;
    const scope = folder.toLowerCase();
    const near = others.filter((path) => isInside(scope, path));
    const stepOf = ({ path }: Match): string => foldersAbove(path).find((above) => above.length > folder.length) ?? '';
    const bySubfolder = groupBy(group, stepOf);
    const isFlat = bySubfolder.size === 1 && bySubfolder.has('');
    if (near.length === 0 && bySubfolder.size > 1) return [place(joinPath(escapePattern(folder), `**/${glob}`), group)];
    if (isFlat && !near.some((path) => parentOf(path) === scope)) {
      return [place(joinPath(escapePattern(folder), glob), group)];
    }
    if (isFlat) return group.map((match) => place(escapePattern(match.path), [match]));
    return [...bySubfolder].flatMap(([subfolder, part]) => cover(part, subfolder || folder, near));
  };
  return groups
    .flatMap((group) => cover(group, '', unwanted.get(group[0]?.namePattern?.toLowerCase() ?? '') ?? []))
    .sort((a, b) => compareText(a.pattern, b.pattern));
}

/** For each glob, the files and folders that it would cover but should not. All in lower case. */
function otherMatches(globs: string[], files: readonly string[], found: ReadonlySet<string>): Map<string, string[]> {
  const unwanted = new Map(globs.map((glob): [string, string[]] => [glob.toLowerCase(), []]));
  if (globs.length === 0) return unwanted;
  const rest = files.filter((path) => !found.has(path));
  for (const path of [...rest, ...foldersOf(rest)].map((each) => each.toLowerCase())) {
    const name = nameOf(path);
    for (const glob of [name, `*${name.slice(name.lastIndexOf('.'))}`]) unwanted.get(glob)?.push(path);
  }
  return unwanted;
}

/**
 * A name that is safe in a pattern as it stands. It is ASCII, since agents fold the case of other letters differently.
 */
export function plainName(path: string): PathPattern | undefined {
  const name = nameOf(path);
  return /^[\w.-]{2,}$/.test(name) ? name : undefined;
}
