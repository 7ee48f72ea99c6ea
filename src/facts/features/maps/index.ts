// Reads features from the maps of paths that teams already keep for actions/labeler, Codecov and CODEOWNERS.
// To add a kind of map, write its reader beside this file and list it in `KINDS`.
import type { Snapshot } from '../../../model/snapshot.ts';
import { hasFile, hasFolder } from '../../../repo/listing.ts';
import { PermsError } from '../../../util/errors.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import type { MapEntry } from './selection.ts';

interface MapKind {
  /** The first that exists is the one that the tool reads. */
  readonly places: readonly string[];
  read(text: string, path: string, files: readonly string[]): Promise<{ entries: MapEntry[]; warnings?: string[] }>;
}

const CODECOV_NAMES = ['codecov.yml', '.codecov.yml', 'codecov.yaml', '.codecov.yaml'];

const KINDS: readonly MapKind[] = [
  {
    places: ['.github/labeler.yml', '.github/labeler.yaml'],
    read: async (text) => (await import('./labeler.ts')).readLabeler(text),
  },
  {
    places: ['', '.github/', 'dev/'].flatMap((folder) => CODECOV_NAMES.map((name) => folder + name)),
    read: async (text) => ({ entries: (await import('./codecov.ts')).codecovEntries(text) }),
  },
  {
    places: ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS'],
    async read(text, path, files) {
      const isOnGitLab =
        path.startsWith('.gitlab/') || (hasFile(files, '.gitlab-ci.yml') && !hasFolder(files, '.github'));
      return { entries: (await import('./codeowners.ts')).codeownersEntries(text, isOnGitLab) };
    },
  },
];

/** Names the map in an error about it. Guessing the feature instead would give a scope that the team did not define. */
export function mapError(error: unknown, where: string): unknown {
  return error instanceof PermsError
    ? new PermsError(
        `cannot read ${where}: ${error.message}`,
        'mend it, or list the feature\'s globs under "features" in .perms/config.jsonc',
      )
    : error;
}

export async function readMaps(
  snapshot: Snapshot,
): Promise<{ entries: (MapEntry & { source: string })[]; warnings: string[] }> {
  const reads = KINDS.map(async ({ places, read }) => {
    const path = places.find((place) => hasFile(snapshot.files, place));
    if (path === undefined) return [];
    try {
      const text = await snapshot.read(path);
      if (text === undefined) throw new PermsError('git tracks it, but it is not on the disk');
      refuseLargeSettings({ path, text });
      if (text.includes('\0')) throw new PermsError('it is not UTF-8 text');
      const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
      return { path, ...(await read(plain, path, snapshot.files)) };
    } catch (error) {
      throw mapError(error, path);
    }
  });
  const maps = (await Promise.all(reads)).flat();
  return {
    entries: maps.flatMap(({ path, entries }) => entries.map((entry) => ({ ...entry, source: path }))),
    warnings: maps.flatMap(({ path, warnings = [] }) => warnings.map((warning) => `${path}: ${warning}`)),
  };
}
