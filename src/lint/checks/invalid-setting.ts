import { findNodeAtOffset, getNodePath } from 'jsonc-parser';
import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import { MODES } from '../../agents/claude/settings/mode.ts';
import type { Fault } from '../../model/settings.ts';
import { replacing } from '../../util/json-edit.ts';
import type { JsonNode } from '../../util/json-tree.ts';
import { nearest } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { droppedWith, isRuleList, lostWithFile, sourceOf } from '../claude-files.ts';
import { codexFindings } from '../codex/invalid-setting.ts';
import type { Project } from '../project.ts';

/** The JSON that a value was most likely meant to be. */
function valueMeant(file: ClaudeFile, node: JsonNode, { message }: Fault): string | undefined {
  const path = getNodePath(node);
  if (node.value === true && message.endsWith('must be "disable"')) return '"disable"';
  if (node.type !== 'string') return undefined;
  if (isRuleList(path) || message.endsWith('must be a list of strings')) return `[${sourceOf(file, node)}]`;
  if (message.endsWith('must be true or false')) return /^(true|false)$/.exec(node.value)?.[0];
  const mode = path.join('.') === 'permissions.defaultMode' ? nearest(node.value, MODES) : undefined;
  return mode && JSON.stringify(mode);
}

function* claudeFindings({ claude }: Project): Generator<Finding> {
  for (const subject of claude) {
    for (const file of subject.files) {
      const faults = file.faults.filter(({ kind }) => kind === 'value');
      const witness = faults.length > 0 ? lostWithFile(subject, file) : undefined;
      for (const fault of faults) {
        const node = file.tree && findNodeAtOffset(file.tree, fault.range.offset);
        const meant = node && valueMeant(file, node, fault);
        yield {
          agent: 'claude',
          severity: 'error',
          place: { file, range: fault.range },
          message: `${droppedWith(file)}, because ${fault.message}`,
          help: meant ? `use ${meant}` : 'correct this value or remove it: until then nothing in the file is in force',
          witness,
          edits: node && meant ? [replacing(node, meant)] : undefined,
          isRisky: true,
        };
      }
    }
  }
}

export const invalidSetting: Check = {
  id: 'invalid-setting',
  stage: 'text',
  summary: 'a value that makes the agent drop the whole file, or refuse to start',
  explanation:
    'One value of the wrong shape, even under a key that has nothing to do with permissions, makes Claude Code drop the file with all its denies, and a headless run does not say so. Only what the agent really rejects is reported, which is less than its published schema does. Always an error. Codex refuses to start on such a value, on a glob in a `read` or `write` path, on a path that leaves its table, and on a profile that is missing or that nothing selects. On Linux, `write` on a single file breaks every sandboxed command.',
  example: claudeExample({ defaultMode: 'ask', deny: ['Read(.env)'] }),
  run: (project) => [...claudeFindings(project), ...codexFindings(project)],
};
