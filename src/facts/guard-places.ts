import { DOC_EXTENSIONS, INERT_EXTENSIONS } from '../catalog/file-kinds.ts';
import * as catalog from '../catalog/guards.ts';
import { SECRET_PATTERNS, secretKind } from '../catalog/secrets.ts';
import type { PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { nameIndex, nameSet, words } from '../patterns/names.ts';
import { escapePattern, patternMatcher } from '../patterns/path-pattern.ts';
import { filesIn, filesNamed, foldersOf } from '../repo/listing.ts';
import { compareText, getOrCreate, groupBy } from '../util/collections.ts';
import { extensionOf, foldersAbove, isInside, joinPath, nameOf, parentOf } from '../util/paths.ts';
import { isAsideFolder, isTestFolder, isTestName, telltaleText } from './file-kind.ts';

/** Not in tests, docs, examples or vendored code. Below `java/` or the like, `example` is just a package. */
export function isLive(path: string): boolean {
  const steps = parentOf(path).split('/');
  return !steps.some((step, at) => isAsideFolder(step) && !/^(com|org)$/.test(steps[at - 1] ?? ''));
}

export function findMigrations({ files }: Snapshot): GuardedPlace[] {
  const usual = catalog.MIGRATION_FOLDERS.map((folder) => patternMatcher(`**/${folder}`));
  const hasUsualName = nameSet(catalog.MIGRATION_FOLDERS.map(nameOf).filter((name) => !name.includes('*')));
  const hasPossibleName = nameSet(catalog.POSSIBLE_MIGRATION_FOLDERS);
  const holdsMigrations = (folder: string): boolean => {
    const name = nameOf(folder);
    if (!(hasUsualName(name) || hasPossibleName(name) || nameOf(parentOf(folder)) === 'db')) return false;
    const tail = folder.toLowerCase().split('/').slice(-2).join('/');
    const isUsual = usual.some((matches) => matches(tail));
    if (!isLive(folder) || !(isUsual || hasPossibleName(name))) return false;
    return filesIn(files, folder).some((path) => isStep(path.slice(folder.length + 1), isUsual));
  };
  const finds = foldersOf(files)
    .filter(holdsMigrations)
    .map((path) => ({ path, what: 'database migrations', isFolder: true, recursAs: plainName(path) }));
  return placesOf(finds, files);
}

/** Whether a file, as seen from a folder named for migrations, is one and not a guide or a page about them. */
function isStep(path: string, isUsualFolder: boolean): boolean {
  const name = nameOf(path);
  const extension = extensionOf(name);
  if (DOC_EXTENSIONS.has(extension) || isTestName(name)) return false;
  const isData = /^(xml|ya?ml|json)$/.test(extension);
  if (INERT_EXTENSIONS.has(extension) && !isData) return false;
  if (extension === 'sql' || /(^|\/)(v|m|version|migration)?_?\d/i.test(path)) return true;
  return isUsualFolder && !/^(tsx|jsx|vue|svelte|astro|erb)$/.test(extension);
}

export function findGitHooks({ files }: Snapshot): GuardedPlace[] {
  const toolBy = (list: 'folders' | 'files'): ((name: string) => string | undefined) =>
    nameIndex(
      catalog.GIT_HOOK_TOOLS.flatMap((tool) => words(tool[list] ?? '').map((name) => [name, tool.what] as const)),
    );
  const [toolOfFolder, toolOfFile] = [toolBy('folders'), toolBy('files')];
  const hasHookName = nameSet(catalog.GIT_HOOK_NAMES);
  const isHook = (path: string): boolean => /hooks\/[^/]*$/i.test(path) && hasHookName(nameOf(path));
  const folders = foldersOf(files)
    .filter((path) => toolOfFolder(nameOf(path)) && isLive(path))
    .map((path): Find => ({ path, what: toolOfFolder(nameOf(path)) as string, isFolder: true }));
  const names = [...catalog.GIT_HOOK_NAMES, ...catalog.GIT_HOOK_TOOLS.flatMap((tool) => words(tool.files ?? ''))];
  const single = filesNamed(files, names).flatMap((path): Find[] => {
    const what = toolOfFile(nameOf(path)) ?? (isHook(path) ? 'git hooks' : undefined);
    return what && isLive(path) ? [{ path, what, recursAs: plainName(path) }] : [];
  });
  return placesOf([...folders, ...single], files);
}

export async function findCoverageThresholds(snapshot: Snapshot): Promise<GuardedPlace[]> {
  const settings = catalog.COVERAGE_SETTINGS.map((entry) => ({ ...entry, hasName: nameSet(words(entry.files)) }));
  const isCandidate = nameSet(settings.flatMap((entry) => words(entry.files)));
  const finds: Find[] = [];
  for (const path of snapshot.files) {
    const name = nameOf(path);
    if (!isCandidate(name)) continue;
    // A test runner's own settings may sit at the top of its test folder.
    if (!isLive(isTestFolder(nameOf(parentOf(path))) ? parentOf(path) : path)) continue;
    const named = settings.filter((entry) => entry.hasName(name));
    const text = named.some((entry) => entry.text) ? await telltaleText(snapshot, path) : '';
    const entry = named.find((each) => each.text?.every((sign) => sign.test(text)) ?? true);
    if (entry) finds.push({ path, what: `${entry.what} coverage settings`, recursAs: plainName(path) });
  }
  return placesOf(finds, snapshot.files);
}

/** The secrets among a repository's files that `SECRET_PATTERNS` leave readable. */
export function findSecrets({ files }: Snapshot): GuardedPlace[] {
  const standard = SECRET_PATTERNS.map(({ pattern, except = [] }) => ({
    matches: patternMatcher(pattern),
    spared: except.map(patternMatcher),
  }));
  const isCovered = (path: string): boolean =>
    standard.some(({ matches, spared }) => matches(path) && !spared.some((spares) => spares(nameOf(path))));
  const finds = files.flatMap((path): Find[] => {
    const what = secretKind(path);
    return what && !isCovered(path) ? [{ path, what, recursAs: plainName(path) }] : [];
  });
  return placesOf(finds, files);
}

export interface GuardedPlace {
  pattern: PathPattern;
  /** Such as "GitHub Actions" or "Terraform". */
  what: string;
  /** The existing files that the pattern stands for. */
  files: string[];
}

/** A file, or a whole folder, that is to be guarded. */
export interface Find {
  readonly path: string;
  readonly what: string;
  readonly isFolder?: boolean;
  /** Its name, or a glob such as `*.tf`, where that would mean the same in other folders too. */
  readonly recursAs?: PathPattern | undefined;
}

/** Fewer finds than this keep their literal paths, which are the only ones that a sandbox enforces. */
const WIDELY = 5;
const CASE_BIT = 0x20;

/** Few sorted patterns that take the finds and no other existing file, even when case is ignored. */
export function placesOf(finds: readonly Find[], files: readonly string[]): GuardedPlace[] {
  const folders = new Set(finds.filter((find) => find.isFolder).map((find) => find.path));
  const outermost = finds.filter(({ path }) => !foldersAbove(path).some((folder) => folders.has(folder)));
  const filesOf = (find: Find): readonly string[] => (find.isFolder ? filesIn(files, find.path) : [find.path]);
  const place = (pattern: string, group: readonly Find[]): GuardedPlace => ({
    pattern: group[0]?.isFolder ? `${pattern}/**` : pattern,
    what: (group[0] as Find).what,
    files: group.flatMap(filesOf).sort(),
  });

  const groups = [...groupBy(outermost, (find) => `${find.isFolder}/${find.what}/${find.recursAs ?? ''}`).values()];
  const recurs = (group: readonly Find[]): boolean => group.length >= WIDELY && group[0]?.recursAs !== undefined;
  const globs = groups.filter(recurs).map((group) => group[0]?.recursAs as string);
  const strangers = strangersTo(globs, files, new Set(outermost.flatMap(filesOf)));

  const cover = (group: Find[], folder: string, others: readonly string[]): GuardedPlace[] => {
    if (!recurs(group)) return group.map((find) => place(escapePattern(find.path), [find]));
    const glob = group[0]?.recursAs as string;
    const scope = folder.toLowerCase();
    const near = others.filter((path) => isInside(scope, path));
    const stepOf = ({ path }: Find): string => foldersAbove(path).find((above) => above.length > folder.length) ?? '';
    const bySubfolder = groupBy(group, stepOf);
    const isFlat = bySubfolder.size === 1 && bySubfolder.has('');
    if (near.length === 0 && bySubfolder.size > 1) return [place(joinPath(escapePattern(folder), `**/${glob}`), group)];
    if (isFlat && !near.some((path) => parentOf(path) === scope)) {
      return [place(joinPath(escapePattern(folder), glob), group)];
    }
    if (isFlat) return group.map((find) => place(escapePattern(find.path), [find]));
    return [...bySubfolder].flatMap(([subfolder, part]) => cover(part, subfolder || folder, near));
  };
  return groups
    .flatMap((group) => cover(group, '', [...(strangers.get(group[0]?.recursAs?.toLowerCase() ?? '') ?? [])]))
    .sort((a, b) => compareText(a.pattern, b.pattern));
}

/** For each glob, the files and folders that it would take although they were not found. All in lower case. */
function strangersTo(globs: string[], files: readonly string[], found: ReadonlySet<string>): Map<string, Set<string>> {
  const strangers = new Map<string, Set<string>>();
  if (globs.length === 0) return strangers;
  const wanted = new Set(globs.map((glob) => glob.toLowerCase()));
  // Few names end as a wanted one does, so most are passed over without being copied.
  const endingAt = (text: string, end: number): number =>
    ((text.charCodeAt(end - 2) | CASE_BIT) << 16) | text.charCodeAt(end - 1) | CASE_BIT;
  const endings = new Set(globs.map((glob) => endingAt(glob, glob.length)));
  const note = (path: string, end: number): void => {
    if (!endings.has(endingAt(path, end)) || found.has(path)) return;
    const stranger = path.slice(0, end).toLowerCase();
    const name = nameOf(stranger);
    for (const glob of [name, `*${name.slice(name.lastIndexOf('.'))}`]) {
      if (wanted.has(glob)) getOrCreate(strangers, glob, () => new Set()).add(stranger);
    }
  };
  for (const path of files) {
    note(path, path.length);
    for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) note(path, end);
  }
  return strangers;
}

/** A name that can recur as a pattern as it stands: in ASCII, whose cases every agent folds alike. */
export function plainName(path: string): PathPattern | undefined {
  const name = nameOf(path);
  return /^[\w.-]{2,}$/.test(name) ? name : undefined;
}
