import { claude } from '../../src/agents/claude/index.ts';
import { isPathKind } from '../../src/model/call.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { HOME, locate, memorySnapshot, ROOT } from './memory.ts';

/** The repository as if it lay where the recordings were made, and not in a temporary folder, which Codex may write. */
export async function asRecorded(repo) {
  const tree = await workingTree(repo.root);
  const real = (path) => path.replace(/^\/home\/dev(?=\/|$)/, repo.home);
  const snapshot = {
    ...tree,
    root: ROOT,
    read: (path) => tree.read(real(path)),
    list: (path) => tree.list(real(path)),
    kindOf: (path) => tree.kindOf(real(path)),
    realPath: (path) => (path.startsWith(HOME) ? tree.realPath(real(path)).replace(repo.home, HOME) : path),
  };
  return { snapshot, context: { root: ROOT, cwd: ROOT, home: HOME, disk: snapshot } };
}

/** What `decide` says of each probe of a recorded scenario. */
export async function predict({ files, symlinks = {}, cwd = '.', mode, probes }, agent = claude) {
  const links = Object.fromEntries(Object.entries(symlinks).map(([path, target]) => [path, locate(target)]));
  const snapshot = memorySnapshot(files, { links, folders: [cwd, '.git'] });
  const context = { root: ROOT, cwd: locate(cwd), home: HOME, disk: snapshot, mode };
  const settings = await agent.read(snapshot, context, ['user', 'project', 'local']);
  return probes.map((probe) => {
    const [[kind, target]] = Object.entries(probe);
    return agent.decide(settings, { kind, target: isPathKind(kind) ? locate(target) : target }, context);
  });
}
