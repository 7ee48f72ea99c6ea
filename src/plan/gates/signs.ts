// Which tools a repository shows signs of.
import { getOrCreate, groupBy } from '../../core/collections.ts';
import { PermsError } from '../../core/errors.ts';
import { nodeAt, parseJson, propertiesOf } from '../../core/json-tree.ts';
import { nameOf, parentOf } from '../../core/paths.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { matchesWildcard, starPattern } from '../../core/wildcard.ts';
import { isOwnFile, TaskFiles } from '../../repo/scripts/runner.ts';

export interface Signs {
  /** A file or folder of this name, in any folder. A `*` is any text. */
  hasFile(name: string): boolean;
  hasDependency(name: string): boolean;
}

const MANIFEST =
  /^(package\.json|composer\.json|pyproject\.toml|requirements.*\.txt|Pipfile|Gemfile|go\.mod|Cargo\.toml)$/;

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

/** `names` are joined by slashes, since one search through them all is far quicker than one through each. */
function namesHolding(names: string, part: string): string[] {
  const found: string[] = [];
  for (let at = names.indexOf(part); at >= 0; ) {
    const end = names.indexOf('/', at);
    found.push(names.slice(names.lastIndexOf('/', at) + 1, end < 0 ? undefined : end));
    at = end < 0 ? end : names.indexOf(part, end + 1);
  }
  return found;
}

export async function signsIn(snapshot: Snapshot): Promise<Signs> {
  const files = new TaskFiles(snapshot);
  const own = [...groupBy(snapshot.files, parentOf)].filter(([, [first = '']]) => isOwnFile('', first));
  const names = new Set<string>();
  for (const [folder, paths] of own) {
    if (folder !== '') for (const name of folder.split('/')) names.add(name);
    for (const path of paths) names.add(nameOf(path));
  }
  const allNames = [...names].join('/');
  const dependencies = new Set<string>();
  for (const path of snapshot.files.filter((each) => MANIFEST.test(nameOf(each)) && isOwnFile('', each))) {
    const found = await files.parse(path, dependenciesIn);
    if (!(found instanceof PermsError)) for (const name of found ?? []) dependencies.add(name);
  }
  const known = new Map([['*', true]]);
  return {
    hasFile(name): boolean {
      if (!name.includes('*')) return names.has(name);
      const longest = name.split('*').reduce((a, b) => (b.length > a.length ? b : a));
      const wildcard = starPattern(name);
      return getOrCreate(known, name, () =>
        namesHolding(allNames, longest).some((each) => matchesWildcard(wildcard, each)),
      );
    },
    hasDependency: (name) => dependencies.has(name),
  };
}

/** The package managers whose lock files the repository holds. */
export function managersOf(signs: Signs): string[] {
  const locks = { npm: 'package-lock.json', pnpm: 'pnpm-lock.yaml', yarn: 'yarn.lock', bun: 'bun.lock*' };
  return Object.entries(locks).flatMap(([manager, lock]) => (signs.hasFile(lock) ? manager : []));
}
