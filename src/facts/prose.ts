// Tells prose, which is written for people, from instructions, which are written for an agent. Both are Markdown.
import { posix } from 'node:path';
import { APPLICATION_FOLDERS } from '../catalog/deploy.ts';
import { DOC_EXTENSIONS, DOC_FOLDERS, PROGRAM_EXTENSIONS, TRANSLATION_FOLDERS } from '../catalog/file-kinds.ts';
import * as catalog from '../catalog/prose.ts';
import type { AgentInfo } from '../model/manifest.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import { nameSet } from '../patterns/names.ts';
import { filesIn, filesNamed, foldersOf } from '../repo/listing.ts';
import { cachedFor, groupBy } from '../util/collections.ts';
import { extensionOf, foldersAbove, nameOf, parentOf } from '../util/paths.ts';
import { routineKind, textOrEmpty } from './file-kind.ts';

const hasProseName = nameSet(catalog.PROSE_NAMES);
const hasOtherName = nameSet(catalog.NOT_PROSE_NAMES);
/** Settings that lie among translations, such as `locales/package.json`. */
const SETTINGS_NAME = /^\.|^(package|composer|project|deno|pom|manifest|cargo)\b|config|settings/i;

/** The outermost docs folder that a file is in. */
export function docsFolderOf(path: string): string | undefined {
  return foldersAbove(path).find((folder) => DOC_FOLDERS.has(nameOf(folder).toLowerCase()));
}

/** The outermost folder of translations that a file is in. */
export function translationsFolderOf(path: string): string | undefined {
  return foldersAbove(path).find((folder) => TRANSLATION_FOLDERS.has(nameOf(folder).toLowerCase()));
}

/** Whether a path is that of docs, a changelog or a translation. `findInstructions` has the last word. */
export function isProse(path: string): boolean {
  const name = nameOf(path);
  const extension = extensionOf(name);
  const kind = hasProseName(name) ? 'docs' : routineKind(path);
  if (kind === undefined || kind === 'lockfile' || extension === 'mdx') return false;
  const folders = parentOf(path).toLowerCase().split('/');
  const isIn = (names: ReadonlySet<string>): boolean => folders.some((folder) => names.has(folder));
  // A hidden folder belongs to some tool, which may act on what is in it.
  const isOpen = (folder: string): boolean => folder === '.changeset' || (folder === '.github' && hasProseName(name));
  if (folders.some((folder) => folder.startsWith('.') && !isOpen(folder))) return false;
  if (isIn(catalog.NOT_PROSE_FOLDERS) || hasOtherName(name)) return false;
  if (kind === 'translation') return !SETTINGS_NAME.test(name);
  if (kind === 'changelog' || hasProseName(name)) return true;
  if (catalog.PICTURE_EXTENSIONS.has(extension)) return DOC_FOLDERS.has(folders[0] ?? '');
  const isForPeople = isIn(DOC_FOLDERS) || !(isIn(APPLICATION_FOLDERS) || isIn(catalog.PLUGIN_FOLDERS));
  return catalog.PROSE_EXTENSIONS.has(extension) && isForPeople;
}

/** The names that agents look for in any folder. `AGENTS.*md` stands for `AGENTS.md` and `AGENTS.override.md`. */
export function instructionNames(agents: readonly AgentInfo[]): string[] {
  const own = agents.flatMap(({ manifest }) => manifest.instructionFiles ?? []).map(nameOf);
  const names = [...own, catalog.SHARED_INSTRUCTION_FILE].map((name) => name.replace(/\.md$/, '.*md'));
  return [...new Set(names), catalog.SKILL_FILE];
}

const filesByLowerCase = cachedFor((files: readonly string[]) => groupBy(files, (path) => path.toLowerCase()));

/** The files that a text imports with `@path`. Agents differ on where a path counts from, so both places are tried. */
function importsOf(path: string, text: string, files: readonly string[]): string[] {
  return [...text.matchAll(/(?<![\w`])@((?:\\ |[^\s`])+)/g)].flatMap(([, written = '']) => {
    const target = written.replaceAll('\\ ', ' ').replace(/#.*/, '');
    const spellings = [target, /^[^,;:!?)\]*"']*/.exec(target)?.[0].replace(/[._]$/, '') ?? ''];
    const paths = spellings.flatMap((each) => [posix.join(parentOf(path), each), posix.join('.', each)]);
    return paths.flatMap((each) => filesByLowerCase(files).get(each.toLowerCase()) ?? []);
  });
}

/** Agents' instructions, rules, skills and commands, with all that they import or are a link to. */
export async function findInstructions(snapshot: Snapshot, agents: readonly AgentInfo[]): Promise<Set<string>> {
  const { files } = snapshot;
  const isCode = (path: string): boolean => PROGRAM_EXTENSIONS.has(extensionOf(nameOf(path)));
  const isText = (path: string): boolean => /^(mdc|txt|)$/.test(extensionOf(nameOf(path))) || isDoc(path);
  const isDoc = (path: string): boolean => DOC_EXTENSIONS.has(extensionOf(nameOf(path)));
  const ownFolders = [...catalog.INSTRUCTION_FOLDERS, ...agents.map(({ manifest }) => manifest.folder)];
  const endings = ownFolders.map((own) => `/${own}`);
  const isOwnFolder = (path: string): boolean => {
    const lower = `/${path.toLowerCase()}`;
    return endings.some((ending) => lower.endsWith(ending));
  };
  const plugins = new Set([
    '',
    ...foldersOf(files)
      .filter((folder) => /^\.\w+-plugin$/.test(nameOf(folder)))
      .map(parentOf),
  ]);
  const pluginFiles = foldersOf(files)
    .filter((folder) => plugins.has(parentOf(folder)) && catalog.PLUGIN_FOLDERS.has(nameOf(folder).toLowerCase()))
    .flatMap((folder) => filesIn(files, folder))
    .filter((path) => isDoc(path) && !docsFolderOf(path) && !hasProseName(nameOf(path)));
  const found = new Set([
    ...filesNamed(files, [...instructionNames(agents), ...catalog.INSTRUCTION_NAMES]),
    // An agent's folder may be a link, which git lists as a file.
    ...filesNamed(files, ownFolders),
    ...foldersOf(files).flatMap((folder) => (isOwnFolder(folder) ? filesIn(files, folder) : [])),
    // A skill's own code is judged by its coverage.
    ...filesNamed(files, [catalog.SKILL_FILE]).flatMap((skill) => filesIn(files, parentOf(skill)).filter(isText)),
    ...pluginFiles,
  ]);
  // The loop also visits what it adds.
  for (const path of found) {
    const real = realInside(snapshot, path);
    if (real && real !== path) for (const each of [real, ...filesIn(files, real)]) found.add(each);
    if (!real || !isText(path)) continue;
    for (const each of importsOf(path, await textOrEmpty(snapshot, path), files)) if (!isCode(each)) found.add(each);
  }
  return found;
}
