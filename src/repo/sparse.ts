import type { Snapshot } from '../model/snapshot.ts';
import { PermsError } from '../util/errors.ts';
import { gitFields } from './git.ts';
import { isSettingsPath } from './settings-path.ts';
import { stagedTree } from './stored-tree.ts';

/** Reads a tracked file that is not on the disk: from the index if a sparse checkout left it out, else as deleted. */
export function absentFileReader(root: string): (path: string) => Promise<string | undefined> {
  let tagged: Promise<Set<string>> | undefined;
  let staged: Promise<Snapshot> | undefined;
  return async (path) => {
    tagged ??= gitFields(root, ['ls-files', '-z', '-t']).then((lines) => new Set(lines));
    if (!(await tagged).has(`S ${path}`)) return undefined;
    if (isSettingsPath(path)) {
      throw new PermsError(
        `this sparse checkout leaves out ${path}, so it has no effect here`,
        `run \`git sparse-checkout add ${path.split('/')[0]}\``,
      );
    }
    staged ??= stagedTree(root);
    return (await staged).read(path);
  };
}
