// Which tools a repository shows signs of.
import { getOrCreate, groupBy } from '../../core/collections.ts';
import { PermsError } from '../../core/errors.ts';
import { nodeAt, parseJson, propertiesOf } from '../../core/json-tree.ts';
import { nameOf } from '../../core/paths.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { matchesWildcard, starPattern } from '../../core/wildcard.ts';
import { filesLike, foldersOf } from '../../repo/file-index.ts';
import { filesIn } from '../../repo/listing.ts';
import { isOwnFile, TaskFiles } from '../../repo/scripts/runner.ts';

export interface Signs {
  /** A file or folder of this name, in any folder. A `*` is any text. */
  hasFile(name: string): boolean;
  hasDependency(name: string): boolean;
}

const MANIFEST =
  /(^|\/)(package\.json|composer\.json|pyproject\.toml|requirements[^/]*\.txt|Pipfile|Gemfile|go\.mod|Cargo\.toml)$/;

function dependenciesIn(text: string, path: string): string[] {
  if (path.endsWith('.json')) {
    const { tree } = parseJson({ path, text }, 'jsonc');
    return ['dependencies', 'devDependencies', 'require', 'require-dev'].flatMap((key) =>
      propertiesOf(nodeAt(tree, [key])).map(({ name }) => name),
    );
  }
  const words =
    text
      .replace(/#.*/g, '')
      .toLowerCase()
      .match(/[\w./-]+/g) ?? [];
  return words.map((word) => word.replace(/\/v\d+$/, ''));
}

export async function signsIn(snapshot: Snapshot): Promise<Signs> {
  const taskFiles = new TaskFiles(snapshot);
  const isOwn = (path: string): boolean => isOwnFile('', path);
  const dependencies = new Set<string>();
  for (const path of snapshot.files.filter((each) => MANIFEST.test(each) && isOwn(each))) {
    const found = await taskFiles.parse(path, dependenciesIn);
    if (!(found instanceof PermsError)) for (const name of found ?? []) dependencies.add(name);
  }
  const folders = groupBy(foldersOf(snapshot.files), nameOf);
  const known = new Map([['*', true]]);
  const find = (name: string): boolean => {
    const wildcard = starPattern(name);
    const isNamed = (each: string): boolean => matchesWildcard(wildcard, each);
    const places = name.includes('*') ? [...folders.keys()].filter(isNamed) : [name];
    return (
      filesLike(snapshot.files, [name]).some((path) => isNamed(nameOf(path)) && isOwn(path)) ||
      places.some((each) => folders.get(each)?.some((folder) => filesIn(snapshot.files, folder).some(isOwn)))
    );
  };
  return {
    hasFile: (name) => getOrCreate(known, name, () => find(name)),
    hasDependency: (name) => dependencies.has(name),
  };
}

/** The package managers whose lock files the repository holds. */
export function managersOf(signs: Signs): string[] {
  const locks = { npm: 'package-lock.json', pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', bun: 'bun.lock*' };
  return Object.entries(locks).flatMap(([manager, lock]) => (signs.hasFile(lock) ? manager : []));
}
