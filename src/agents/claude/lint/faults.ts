// Faults that make Claude Code drop a whole settings file, and the calls that get through as a result.

import { findNodeAtOffset, getNodePath } from 'jsonc-parser';
import type { Call } from '../../../model/call.ts';
import { directionOf } from '../../../model/comparison.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import type { Session } from '../../../model/session.ts';
import type { Fault, SettingsFile } from '../../../model/settings.ts';
import { cachedFor } from '../../../util/collections.ts';
import { replacing } from '../../../util/json-edit.ts';
import {
  type JsonNode,
  type JsonPath,
  type JsonSyntaxError,
  parseJson,
  propertiesOf,
} from '../../../util/json-tree.ts';
import type { TextEdit } from '../../../util/source-file.ts';
import { count, nearest } from '../../../util/words.ts';
import { compareInEveryMode, ownFiles } from '../../shared/linting.ts';
import type { ClaudeFile } from '../settings/file.ts';
import { type ClaudeSettings, settingsOf } from '../settings/index.ts';
import { MODES } from '../settings/mode.ts';
import { exampleWith, sourceOf } from './rewrite.ts';

export type ClaudeSession = Session<ClaudeSettings>;

/** After a syntax error worse than a comment or a trailing comma, the parser's tree is only a guess. */
export const hasReliableTree = cachedFor(
  (file: ClaudeFile): boolean =>
    !file.faults.some(({ kind }) => kind === 'syntax') || parseJson(file, 'jsonc').errors.length === 0,
);

/** A call that `stricter` asks about or denies, and on which `session` is looser. */
export function newlyRestrictedCall(session: ClaudeSession, stricter: ClaudeSession): Call | undefined {
  const restricted = compareInEveryMode(session, stricter)
    .flatMap(({ witnesses }) => witnesses)
    .filter((witness) => directionOf(witness) === 'stricter');
  const refused = restricted.filter(({ after }) => after.verdict === 'deny');
  // A Read deny stops edits too, but reading is what it was written for.
  return (refused.find(({ call }) => call.kind === 'read') ?? refused[0] ?? restricted[0])?.call;
}

/** A call that gets through because a file does not load. It is the same for each of the file's faults. */
const witnessForDroppedFile = cachedFor((session: ClaudeSession) =>
  cachedFor((file: ClaudeFile) => {
    const files = session.settings.files.map((each) => (each === file ? { ...file, faults: [] } : each));
    return newlyRestrictedCall(session, session.withSettings(settingsOf(files)));
  }),
);

/** Only in these lists can a comparison of verdicts see everything that a new value does. */
export function isRuleList(path: JsonPath): boolean {
  return path.length === 2 && path[0] === 'permissions' && ['allow', 'ask', 'deny'].includes(`${path[1]}`);
}

/** The keys whose effect `compare` sees. A fix that brings others into force, such as hooks, may run or grant anything. */
const COMPARED_KEYS = ['$schema', 'permissions', 'sandbox', 'model'];

/** Removes a trailing comma, or a comment with the blanks before it, and with its line where it stands alone. */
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

function syntaxFix(file: ClaudeFile): Pick<Finding, 'edits' | 'isRisky'> {
  const { errors } = parseJson(file, 'json');
  if (errors.some(({ cause }) => cause === 'other')) return {};
  return {
    edits: errors.map((error) => removal(file.text, error)),
    isRisky:
      errors.some(({ cause }) => cause === 'comment') ||
      propertiesOf(file.tree).some(({ name }) => !COMPARED_KEYS.includes(name)),
  };
}

/** The corrected JSON, such as `true` for `"true"`. */
function intendedValue(file: ClaudeFile, node: JsonNode, { message }: Fault): string | undefined {
  const path = getNodePath(node);
  if (node.value === true && message.endsWith('must be "disable"')) return '"disable"';
  if (node.type !== 'string') return undefined;
  if (isRuleList(path) || message.endsWith('must be a list of strings')) return `[${sourceOf(file, node)}]`;
  if (message.endsWith('must be true or false')) return /^(true|false)$/.exec(node.value)?.[0];
  const mode = path.join('.') === 'permissions.defaultMode' ? nearest(node.value, MODES) : undefined;
  return mode && JSON.stringify(mode);
}

/** Only the first syntax error is reported, since the later ones may follow from it. */
export function checkOfFault(file: SettingsFile, fault: Fault): string | undefined {
  if (fault.kind === 'value') return invalidSetting.id;
  return fault === file.faults[0] ? invalidSyntax.id : undefined;
}

export function describeFault(
  session: ClaudeSession,
  file: ClaudeFile,
  fault: Fault,
): Omit<Finding, 'severity' | 'place'> {
  const denies = file.rules.filter(({ verdict }) => verdict === 'deny').length;
  const dropped = `Claude Code drops the whole file${denies > 0 ? `, with its ${count(denies, 'deny rule')}` : ''}`;
  const witness = witnessForDroppedFile(session)(file);
  if (fault.kind === 'syntax') {
    return {
      message: `${dropped}, because of ${fault.message}`,
      label: file.faults.length > 1 ? 'the first place that is not JSON' : 'not JSON',
      help: 'make it plain JSON, with no comments and no trailing commas',
      witness,
      ...syntaxFix(file),
    };
  }
  const node = file.tree && findNodeAtOffset(file.tree, fault.range.offset);
  const value = node && intendedValue(file, node, fault);
  return {
    message: `${dropped}, because ${fault.message}`,
    help: value ? `use ${value}` : 'correct this value or remove it: until then nothing in the file is in force',
    witness,
    edits: node && value ? [replacing(node, value)] : undefined,
    isRisky: true,
  };
}

export const invalidSyntax: AgentCheck<ClaudeSettings> = {
  id: 'invalid-syntax',
  explanation:
    'Claude Code reads plain JSON. One comment or trailing comma makes it drop the whole file, denies included, and a headless run does not say so. Always an error.',
  example: { '.claude/settings.json': '{\n  "permissions": {\n    "deny": ["Read(.env)",]\n  }\n}\n' },
};

export const invalidSetting: AgentCheck<ClaudeSettings> = {
  id: 'invalid-setting',
  explanation:
    'One value of the wrong shape, even under a key that has nothing to do with permissions, makes Claude Code drop the file with all its denies, and a headless run does not say so. In managed settings it drops only that key. Only what the agent really rejects is reported, which is less than its published schema does. Always an error.',
  example: exampleWith({ defaultMode: 'ask', deny: ['Read(.env)'] }),
  *run(session) {
    for (const file of ownFiles(session)) {
      for (const fault of file.skipped) {
        const node = file.tree && findNodeAtOffset(file.tree, fault.range.offset);
        const value = node && intendedValue(file, node, fault);
        yield {
          severity: 'error',
          place: { file, range: fault.range },
          message: `Claude Code skips this managed setting, because ${fault.message}`,
          help: value ? `use ${value}` : 'correct this value or remove it',
          edits: node && value ? [replacing(node, value)] : undefined,
          isRisky: true,
        };
      }
    }
  },
};
