// Git's matcher takes exponential time on a pattern with many stars, which a pull request can bring.
import { PermsError } from '../util/errors.ts';
import { LIMITS } from '../util/limits.ts';
import { resolvePath } from '../util/paths.ts';
import { diskLink, readDiskFile } from './disk.ts';

const PATTERN_FILES = ['.gitignore', '.gitattributes'];

/** Lists the tracked files that hold patterns. Git matches none of their patterns for it. */
export const PATTERN_FILE_QUERY = ['ls-files', '-z', '--', ...PATTERN_FILES.map((name) => `*/${name}`)];

export function isCostly(line: string): boolean {
  if (line.startsWith('#')) return false;
  const runs = line.match(/\*+/g) ?? [];
  return runs.length > LIMITS.gitStars || runs.filter((run) => run !== '*').length > LIMITS.gitDoubleStars;
}

/** `nested` is the answer to `PATTERN_FILE_QUERY`. */
export function refuseCostlyPatterns(root: string, nested: readonly string[]): void {
  for (const path of [...PATTERN_FILES, ...nested]) {
    const location = resolvePath(root, path);
    // Git follows no link here.
    const text = diskLink(location) === undefined ? readDiskFile(location) : undefined;
    const index = text?.split('\n').findIndex(isCostly) ?? -1;
    if (index === -1) continue;
    throw new PermsError(
      `${path}:${index + 1} has a pattern with more than ${LIMITS.gitStars} stars or ${LIMITS.gitDoubleStars} \`**\`, and git is stuck on it`,
      'shorten or remove that line',
    );
  }
}
