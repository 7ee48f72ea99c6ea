import type { ClaudeFile } from '../../agents/claude/settings-file.ts';
import { count } from '../../core/words.ts';
import type { Check } from '../check.ts';

export function droppedWith(file: ClaudeFile): string {
  const denies = file.rules.filter(({ verdict }) => verdict === 'deny').length;
  return `Claude Code drops the whole file${denies > 0 ? `, with its ${count(denies, 'deny rule')}` : ''}`;
}

export const invalidSyntax: Check = {
  id: 'invalid-syntax',
  stage: 'text',
  summary: 'a settings file that the agent cannot parse',
  explanation:
    'Claude Code reads plain JSON. One comment or trailing comma makes it drop the whole file, denies included, and a headless run does not say so. Always an error.',
  example: { '.claude/settings.json': '{\n  "permissions": {\n    "deny": ["Read(.env)",]\n  }\n}\n' },
  *run({ claude }) {
    for (const file of claude.flatMap((subject) => subject.files)) {
      const [first, ...others] = file.faults.filter(({ kind }) => kind === 'syntax');
      if (!first) continue;
      yield {
        agent: 'claude',
        severity: 'error',
        place: { file, range: first.range },
        message: `${droppedWith(file)}, because of ${first.message}`,
        label: others.length > 0 ? 'the first place that is not JSON' : 'not JSON',
        help: 'make it plain JSON, with no comments and no trailing commas',
      };
    }
  },
};
