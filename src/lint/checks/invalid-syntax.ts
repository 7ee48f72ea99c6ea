import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import { type JsonSyntaxError, parseJson, propertiesOf } from '../../util/json-tree.ts';
import type { TextEdit } from '../../util/source-file.ts';
import type { Check, Finding } from '../check.ts';
import { droppedWith, lostWithFile } from '../claude-files.ts';
import { starlarkSyntaxFindings } from '../codex/rules-faults.ts';
import type { Project } from '../project.ts';

/** Other keys, such as hooks, may run or grant something that no comparison of verdicts sees. */
const JUDGED_KEYS = ['$schema', 'permissions', 'sandbox', 'model'];

/** A comment goes with the blanks before it, and with its line where it stands alone. */
function removal(text: string, { range, cause }: JsonSyntaxError): TextEdit {
  const end = range.offset + range.length;
  let start = range.offset;
  if (cause === 'comment' && /^[\r\n]?$/.test(text.charAt(end))) {
    while (/[ \t]/.test(text.charAt(start - 1))) start--;
    if (text[start - 1] === '\n') start--;
    if (text[start - 1] === '\r') start--;
  }
  return { offset: start, length: end - start, text: '' };
}

function mending(file: ClaudeFile): Pick<Finding, 'edits' | 'isRisky'> {
  const { errors } = parseJson(file, 'json');
  if (errors.some(({ cause }) => cause === 'other')) return {};
  return {
    edits: errors.map((error) => removal(file.text, error)),
    isRisky:
      errors.some(({ cause }) => cause === 'comment') ||
      propertiesOf(file.tree).some(({ name }) => !JUDGED_KEYS.includes(name)),
  };
}

function* claudeFindings({ claude }: Project): Generator<Finding> {
  for (const subject of claude) {
    for (const file of subject.files) {
      const [first, ...others] = file.faults.filter(({ kind }) => kind === 'syntax');
      if (!first) continue;
      yield {
        agent: 'claude',
        severity: 'error',
        place: { file, range: first.range },
        message: `${droppedWith(file)}, because of ${first.message}`,
        label: others.length > 0 ? 'the first place that is not JSON' : 'not JSON',
        help: 'make it plain JSON, with no comments and no trailing commas',
        witness: lostWithFile(subject, file),
        ...mending(file),
      };
    }
  }
}

export const invalidSyntax: Check = {
  id: 'invalid-syntax',
  stage: 'text',
  summary: 'a settings file that the agent cannot parse',
  explanation:
    'Claude Code reads plain JSON. One comment or trailing comma makes it drop the whole file, denies included, and a headless run does not say so. Always an error. Codex refuses to start on a `config.toml` that is not TOML. A syntax error in one `.rules` file, even a tab or a byte-order mark, makes Codex drop the rules of all of them.',
  example: { '.claude/settings.json': '{\n  "permissions": {\n    "deny": ["Read(.env)",]\n  }\n}\n' },
  run: async (project) => [
    ...claudeFindings(project),
    ...starlarkSyntaxFindings(project),
    ...(project.codex.length > 0 ? (await import('../codex/toml-syntax.ts')).malformedToml(project) : []),
  ],
};
