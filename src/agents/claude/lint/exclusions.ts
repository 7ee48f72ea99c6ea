// Lists of paths and commands, outside the rules, that do less than people take them to.

import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { itemsOf, type JsonNode, nodeAt, rangeOf } from '../../../util/json-tree.ts';
import { joinPath, resolvePath } from '../../../util/paths.ts';
import { sample } from '../../../util/words.ts';
import { ownFiles } from '../../shared/linting.ts';
import { expandHome } from '../../shared/settings.ts';
import type { ClaudeFile } from '../settings/file.ts';
import { type ClaudeSettings, isSandboxOn } from '../settings/index.ts';
import { PROJECT_FILE } from '../settings/locations.ts';
import type { ClaudeSession } from './faults.ts';
import { exampleWith } from './rewrite.ts';

function isReadable(session: ClaudeSession, path: string): boolean {
  const target = resolvePath(session.context.cwd, expandHome(path, session.context.home));
  const isFolder = session.context.disk.kindOf(target) === 'folder';
  return session.decide({ kind: 'read', target: isFolder ? `${target}/x` : target }).verdict === 'allow';
}

function* sandboxGaps(session: ClaudeSession, file: ClaudeFile): Generator<Finding> {
  const list = (...keys: string[]): JsonNode[] => itemsOf(nodeAt(file.tree, ['sandbox', ...keys]));
  const at = (node: JsonNode): Pick<Finding, 'severity' | 'place'> => ({
    severity: 'warning',
    place: { file, range: rangeOf(node) },
  });
  const [denied] = [
    ...list('filesystem', 'denyWrite'),
    ...list('filesystem', 'denyRead'),
    ...list('network', 'deniedDomains'),
  ];
  if (!isSandboxOn(session.settings)) {
    const help = 'set "enabled": true under "sandbox", or use deny rules';
    if (denied) yield { ...at(denied), message: 'the sandbox is off, so its lists deny nothing', help };
    return;
  }
  for (const node of list('filesystem', 'denyRead')) {
    const path = String(node.value);
    if (/[*?[]/.test(path) || !isReadable(session, path)) continue;
    yield {
      ...at(node),
      message: `denyRead binds commands only, so the Read tool still reads ${path} with no prompt`,
      help: 'add a Read(…) deny for it, which binds both',
    };
  }
  const excluded = list('excludedCommands');
  const texts = excluded.map(({ value }) => String(value));
  for (const node of excluded) {
    const name = String(node.value);
    if (!/^[\w.-]+$/.test(name) || texts.includes(`${name} *`) || texts.includes(`${name}:*`)) continue;
    yield { ...at(node), message: `"${name}" excludes ${name} only when it has no arguments`, help: `use "${name} *"` };
  }
}

export const sandboxGap: AgentCheck<ClaudeSettings> = {
  id: 'sandbox-gap',
  stage: 'effect',
  summary: 'a sandbox list that does less than it says',
  explanation:
    'The lists do nothing while the sandbox is off. `denyRead` binds commands and not the Read tool, and an entry of `excludedCommands` is a pattern, so a bare name misses the command with arguments. A warning.',
  example: { [PROJECT_FILE]: { sandbox: { filesystem: { denyWrite: ['./private'] } } } },
  *run(session) {
    for (const file of ownFiles(session)) yield* sandboxGaps(session, file);
  },
};

export const ignoreFile: AgentCheck<ClaudeSettings> = {
  id: 'ignore-file',
  stage: 'effect',
  needsRepository: true,
  summary: 'a .claudeignore, which Claude Code does not read',
  explanation: 'Only a Read deny keeps a file from the agent. A warning, unless rules already deny all that it lists.',
  example: exampleWith({}, { '.claudeignore': 'private/\n', 'private/list.csv': '' }),
  async *run(session, { snapshot }) {
    const path = joinPath(session.folder, '.claudeignore');
    const text = (await snapshot.read(path)) ?? '';
    const open = text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => /^[^#!]/.test(line))
      .filter((line) => isReadable(session, line.replace(/^\//, '').replace(/\/$/, '/x').replace(/\*+/g, 'x')));
    if (open[0] === undefined) return;
    yield {
      severity: 'warning',
      place: { file: { path, text }, range: { offset: text.indexOf(open[0]), length: open[0].length } },
      message: `Claude Code does not read .claudeignore, so it can still read ${sample(open)}`,
      help: 'add a Read(…) deny for each path that must stay hidden',
    };
  },
};
