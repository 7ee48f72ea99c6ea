import { DOC_EXTENSIONS, INERT_EXTENSIONS } from '../catalog/file-kinds.ts';
import * as catalog from '../catalog/guards.ts';
import { extensionOf, nameIndex, nameSet, words } from '../catalog/names.ts';
import { SECRET_PATTERNS, secretKind } from '../catalog/secrets.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { filesLike, foldersOf } from '../repo/file-index.ts';
import { filesIn } from '../repo/listing.ts';
import { nameOf, parentOf } from '../util/paths.ts';
import { isAsideFolder, isTestFolder, isTestName, telltaleText } from './file-kind.ts';
import { type Find, type GuardedPlace, placesOf, plainName } from './places.ts';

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
  const single = filesLike(files, names).flatMap((path): Find[] => {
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
