// Tells what a file is from its path: source, a test, generated or vendored code, docs and so on.
import { Minimatch } from 'minimatch';
import * as catalog from '../catalog/file-kinds.ts';
import type { PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { nameSet } from '../patterns/names.ts';
import { hasFile } from '../repo/listing.ts';
import { PermsError } from '../util/errors.ts';
import { refuseCostlyGlob } from '../util/limits.ts';
import { extensionOf, nameOf, parentOf, perFolder } from '../util/paths.ts';

/** `other` is not code: docs, styles, data, assets and type declarations. */
export type FileKind = 'source' | 'test' | 'generated' | 'vendored' | 'other';
type RoutineKind = 'changelog' | 'translation' | 'lockfile' | 'docs';

/** Every file that one of these matches, in any case, is a test. */
export const TEST_NAME_PATTERNS: readonly PathPattern[] = catalog.TEST_NAMES.map((name) => `**/${name}`);

const hasTestName = nameSet(catalog.TEST_NAMES);
const hasGeneratedName = nameSet(catalog.GENERATED_NAMES);
const hasNonCodeName = nameSet(catalog.NON_CODE_NAMES);
const hasSourceName = nameSet(catalog.SOURCE_NAMES);
const isLockfile = nameSet(catalog.LOCKFILE_NAMES);
const isChangelog = nameSet(catalog.CHANGELOG_NAMES);

export function isTestFolder(name: string): boolean {
  return catalog.TEST_FOLDERS.has(name) || catalog.TEST_PROJECT_FOLDER.test(name);
}

export function isTestName(name: string): boolean {
  return hasTestName(name) || catalog.TEST_INFIX.test(name);
}

/** Whether a folder of this name is for tests, examples, docs or vendored code, and so has nothing that is deployed. */
export function isNonProductionFolder(name: string): boolean {
  const lower = name.toLowerCase();
  const isForReaders = catalog.DOC_FOLDERS.has(lower) || catalog.EXAMPLE_FOLDERS.has(lower);
  return isForReaders || isTestFolder(name) || catalog.VENDORED_FOLDERS.has(name);
}

/** Reads a file only to see what kind it is. One that cannot be read, such as a huge one, gives an empty text. */
export async function textOrEmpty(snapshot: Snapshot, path: string): Promise<string> {
  try {
    return ((await snapshot.read(path)) ?? '').trimStart();
  } catch (error) {
    if (error instanceof PermsError) return '';
    throw error;
  }
}

/** A file of unknown kind counts as source. That is the safe side, since source is allowed only if it is covered. */
export async function fileKinds(snapshot: Snapshot): Promise<(path: string) => FileKind> {
  const attributes = (await snapshot.read('.gitattributes')) ?? '';
  const markedVendored = attributeReader(attributes, 'linguist-vendored');
  const markedGenerated = attributeReader(attributes, 'linguist-generated');
  const isBesideTestedFile = (path: string): boolean =>
    catalog.TEST_SUFFIX.test(path) && hasFile(snapshot.files, path.replace(catalog.TEST_SUFFIX, '$1'));

  const folderOf = perFolder((folder, nameStart) => {
    const steps = folder.split('/');
    return {
      nameStart,
      isForTests: steps.some(isTestFolder),
      isVendored: steps.some((step) => catalog.VENDORED_FOLDERS.has(step)),
      isGenerated: steps.some((step) => catalog.GENERATED_FOLDERS.has(step)),
    };
  });

  return (path) => {
    const { nameStart, isForTests, isVendored, isGenerated } = folderOf(path);
    const name = path.slice(nameStart);
    if (isForTests || isTestName(name) || catalog.XCODE_TEST.test(path) || isBesideTestedFile(path)) return 'test';
    if (markedVendored(path) ?? isVendored) return 'vendored';
    if (markedGenerated(path) ?? (isGenerated || hasGeneratedName(name))) return 'generated';
    return isNonCode(name) ? 'other' : 'source';
  };
}

function isNonCode(name: string): boolean {
  return hasNonCodeName(name) || (catalog.NON_CODE_EXTENSIONS.has(extensionOf(name)) && !hasSourceName(name));
}

/** Whether `.gitattributes` sets an attribute for a path; undefined where it does not say. The last line wins. */
function attributeReader(text: string, attribute: string): (path: string) => boolean | undefined {
  const values = new Map([
    [attribute, true],
    [`${attribute}=true`, true],
    [`${attribute}=false`, false],
    [`-${attribute}`, false],
    [`!${attribute}`, undefined],
  ]);
  const lines = text.split('\n').flatMap((line) => {
    const [written = '', ...settings] = line.match(/"[^"]*"|\S+/g) ?? [];
    const setting = settings.findLast((each) => values.has(each));
    if (setting === undefined || written.startsWith('#')) return [];
    const pattern = written.replaceAll('"', '');
    refuseCostlyGlob(`${pattern} (in .gitattributes)`, [pattern]);
    const options = { dot: true, nobrace: true, noext: true, nonegate: true, matchBase: !pattern.includes('/') };
    return { glob: new Minimatch(pattern.replace(/^\//, ''), options), value: values.get(setting) };
  });
  return (path) => lines.findLast(({ glob }) => glob.match(path))?.value;
}

/** Files that change with most work and are not code, which a team may want to pin. */
export function routineKind(path: string): RoutineKind | undefined {
  const name = nameOf(path);
  const extension = extensionOf(name);
  const folders = parentOf(path).toLowerCase().split('/');
  const isIn = (names: ReadonlySet<string>): boolean => folders.some((folder) => names.has(folder));
  const isProse = catalog.DOC_EXTENSIONS.has(extension);
  if (isLockfile(name)) return 'lockfile';
  // A bare `history` or `news` in lower case may be a program.
  const isNamedChangelog = isChangelog(name) && (extension !== '' || name === name.toUpperCase());
  if (isNamedChangelog || (isProse && isIn(catalog.CHANGELOG_FOLDERS))) return 'changelog';
  if (catalog.TRANSLATION_EXTENSIONS.has(extension)) return 'translation';
  if (catalog.MESSAGE_EXTENSIONS.has(extension) && isIn(catalog.TRANSLATION_FOLDERS)) return 'translation';
  if (name === 'strings.xml' && folders.at(-1)?.startsWith('values')) return 'translation';
  return isProse || (isIn(catalog.DOC_FOLDERS) && isNonCode(name)) ? 'docs' : undefined;
}
