import { mkdirSync } from 'node:fs';
import { decide } from '../../src/agents/claude/decide.ts';
import { readSettings } from '../../src/agents/claude/read.ts';
import { isPathKind } from '../../src/core/call.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { repository } from './repository.ts';

/** Lays a recorded scenario out as a real repository, and returns what `decide` says of each probe. */
export async function predict(scenario) {
  const repo = repository({}, { commit: false });
  // The recordings were made with /home/dev as home.
  const move = (text) => text.replaceAll('home/dev', repo.home.slice(1));
  const locate = (path) => repo.locate(move(path));
  for (const [path, content] of Object.entries(scenario.files ?? {})) {
    repo.write({ [move(path)]: move(typeof content === 'string' ? content : JSON.stringify(content, null, 2)) });
  }
  for (const [path, target] of Object.entries(scenario.symlinks ?? {})) repo.link(path, locate(target));
  const cwd = locate(scenario.cwd ?? '.');
  mkdirSync(cwd, { recursive: true });
  const snapshot = await workingTree(repo.root);
  const context = { root: repo.root, cwd, home: repo.home, disk: snapshot, mode: scenario.mode };
  const settings = await readSettings(snapshot, context, ['user', 'project', 'local']);
  return scenario.probes.map((probe) => {
    const [[kind, target]] = Object.entries(probe);
    return decide(settings, { kind, target: isPathKind(kind) ? locate(target) : move(target) }, context);
  });
}
