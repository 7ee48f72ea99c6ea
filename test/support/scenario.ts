import { mkdirSync, rmSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { claude } from '../../src/agents/claude/index.ts';
import { isPathKind } from '../../src/core/call.ts';
import { resolvePath } from '../../src/core/paths.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { repository } from './repository.ts';

const HOME = '/home/dev';
const ROOT = `${HOME}/project`;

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

/** Lays a recorded scenario out as a real repository, and returns what `decide` says of each probe. */
export async function predict(scenario, agent = claude) {
  const repo = repository({}, { commit: false });
  onTestFinished(() => rmSync(repo.home, { recursive: true }));
  const onDisk = (path) => repo.locate(path.replace(HOME, '~'));
  const locate = (path) => resolvePath(ROOT, path.replace(/^~/, HOME));
  for (const [path, content] of Object.entries(scenario.files ?? {})) repo.write({ [onDisk(path)]: content });
  for (const [path, target] of Object.entries(scenario.symlinks ?? {})) repo.link(path, onDisk(target));
  mkdirSync(onDisk(scenario.cwd ?? '.'), { recursive: true });
  const { snapshot, context: atRoot } = await asRecorded(repo);
  const context = { ...atRoot, cwd: locate(scenario.cwd ?? '.'), mode: scenario.mode };
  const settings = await agent.read(snapshot, context, ['user', 'project', 'local']);
  return scenario.probes.map((probe) => {
    const [[kind, target]] = Object.entries(probe);
    return agent.decide(settings, { kind, target: isPathKind(kind) ? locate(target) : target }, context);
  });
}
