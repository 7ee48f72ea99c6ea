import { withChanges } from '../../src/repo/overlay.ts';

const ROOT = '/home/dev/project';
const EMPTY = {
  root: ROOT,
  files: [],
  kindOf: (path) => (path === ROOT ? 'folder' : undefined),
  realPath: (path) => path,
  read: async () => undefined,
  list: async () => [],
  ignored: async () => [],
};

/** A side in memory. A value that is not text is written as JSON. */
export function sideWith(files, lock = undefined) {
  const texts = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === 'string' ? content : JSON.stringify(content, null, 2),
  ]);
  const snapshot = withChanges(EMPTY, new Map(texts));
  return { snapshot, lock, context: { root: ROOT, cwd: ROOT, home: '/home/dev', disk: snapshot } };
}
