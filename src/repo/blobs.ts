import { PermsError } from '../util/errors.ts';
import { refuseOversize } from './disk.ts';
import { gitBytes } from './git.ts';

export interface StoredFile {
  readonly path: string;
  readonly id: string;
}

/** The texts of stored files, from one git process. Together they may be as large as one file. */
export async function readBlobs(root: string, files: readonly StoredFile[]): Promise<string[]> {
  const [first] = files;
  if (!first) return [];
  const name = files.length === 1 ? first.path : `${first.path}, with ${files.length - 1} more,`;
  // Each text stands between a line with its size and a line break.
  const mostFraming = files.length * `${first.id} missing ${Number.MAX_SAFE_INTEGER}\n\n`.length;
  const ids = files.map(({ id }) => `${id}\n`).join('');
  const output = await gitBytes(root, ['cat-file', '--batch'], ids, (bytes) =>
    refuseOversize(name, bytes - mostFraming),
  );
  let at = 0;
  return files.map(({ path }) => {
    const start = output.indexOf('\n', at) + 1;
    const size = /^\w+ blob (\d+)\n$/.exec(output.toString('latin1', at, start))?.[1];
    if (size === undefined)
      throw new PermsError(`this clone lacks the stored text of ${path}`, 'fetch it, or clone without --filter');
    refuseOversize(path, Number(size));
    at = start + Number(size) + 1;
    return output.toString('utf8', start, at - 1);
  });
}
