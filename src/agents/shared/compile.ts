// Helpers for compiling a policy for any agent.

import type { Loss } from '../../model/agent.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { resolvePath } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';

/** A loss that concerns these paths, or none if there are no paths. */
export function lossOn(paths: readonly string[], message: string, isGrave = false): Loss[] {
  return paths.length > 0 ? [{ message, paths, ...(isGrave && { isGrave }) }] : [];
}

/** A loss as a sentence, with at most `most` of its paths. */
export function lossSentence({ message, paths }: Pick<Loss, 'message' | 'paths'>, most?: number): string {
  return `${message}${paths.length > 0 ? `: ${sample(paths, most)}` : ''}.`;
}

/** Whether the path, or a folder above it, is a symbolic link. A sandbox would mount the target in its place. */
export function isLinked(tree: Snapshot, path: string): boolean {
  const location = resolvePath(tree.root, path);
  return tree.realPath(location) !== location;
}
