import { ruleSpelling, splitAnchor } from '../../agents/claude/settings/path-rule.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import type { NameTree } from '../../patterns/file-tree.ts';
import { words } from '../../patterns/names.ts';
import { isInside, relativeInside } from '../../util/paths.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import {
  type ClaudeSubject,
  isPathRule,
  missedBy,
  nodeUnder,
  type PathRule,
  pathsOf,
  quoted,
  respelt,
  treeOf,
  withText,
  writtenRules,
} from '../claude-rules.ts';
import { codexFindings } from '../codex/misanchored-path.ts';
import { isGenerated } from '../fix.ts';
import { SYSTEM_PATH } from '../foreign-syntax.ts';
import type { Project } from '../project.ts';
import { properForms } from './unsupported-pattern.ts';

const SYSTEM_FILE = /^\/etc\/(passwd|shadow|sudoers|hosts|ssh)(\/|$)/;
const DRIVE = /^\/*([A-Za-z]):[\\/]/;
const IN_USER_FOLDER = words(`
  settings.json settings.local.json CLAUDE.md .credentials.json keybindings.json history.jsonl agents commands hooks
  skills rules plans plugins projects todos tasks memory agent-memory output-styles shell-snapshots file-history`);

interface Slip {
  readonly message: string;
  readonly content: string;
}

function fromDisk(path: string, { context }: ClaudeSubject, isUser: boolean): string {
  const inProject = isUser ? undefined : relativeInside(ruleSpelling(context.cwd), path);
  if (inProject !== undefined) return `/${inProject || '**'}`;
  const inHome = relativeInside(ruleSpelling(context.home), path);
  return inHome ? `~/${inHome}` : `/${path}`;
}

function slipIn(rule: PathRule, subject: ClaudeSubject, start: NameTree | undefined): Slip | undefined {
  const { content } = rule;
  const { context, folder } = subject;
  const isUser = rule.file.scope === 'user';
  const drive = DRIVE.exec(content);
  if (drive) {
    return {
      message: `Claude Code reads ${drive[1]}: as a folder's name and not as a drive, so ${content} matches nothing`,
      content: `//${drive[1]?.toLowerCase()}/${content.slice(drive[0].length).replaceAll('\\', '/')}`,
    };
  }
  if (/^(\.?\/|\/\/)~\//.test(content)) {
    return {
      message: `~ means home only at the very start, so ${content} names a folder called ~`,
      content: content.slice(content.indexOf('~')),
    };
  }
  const { kind, pattern } = splitAnchor(content);
  const first = pattern.split('/')[1] ?? '';
  const isInProject = first !== '' && nodeUnder(start, first) !== undefined;
  const isOnDisk = [context.root, context.home].some((base) => isInside(ruleSpelling(base), pattern));
  if (kind === 'disk') {
    const isSystem = isOnDisk || SYSTEM_PATH.test(pattern) || /^(var|bin|lib|dev|srv|run|private|app)$/.test(first);
    if (isUser || !isInProject || isSystem || context.disk.kindOf(`/${first}`)) return undefined;
    return {
      message: `two slashes count from the disk's root, so ${content} misses this project's ${first}`,
      content: pattern,
    };
  }
  if (kind !== 'source') return undefined;
  const base = isUser ? '~/.claude' : folder === '' ? 'the project root' : `${folder}/`;
  const isAbsolute = isOnDisk || SYSTEM_PATH.test(pattern);
  const isShadowed =
    !isUser &&
    isInProject &&
    !isOnDisk &&
    !(SYSTEM_FILE.test(pattern) && !nodeUnder(start, pattern.replace(/\/\*+$/, '')));
  if (isAbsolute && !isShadowed) {
    return {
      message: `one slash counts from ${base}, so Claude Code looks for ${content} there and not at the disk's root`,
      content: fromDisk(pattern, subject, isUser),
    };
  }
  if (isUser) {
    if (IN_USER_FOLDER.includes(first)) return undefined;
    return {
      message: `in user settings one slash counts from ~/.claude, so ${content} matches nothing in this or any other project`,
      content: pattern.startsWith('/**/') ? pattern.slice(1) : `.${pattern}`,
    };
  }
  const below = folder === '' || isInProject ? undefined : relativeInside(`/${folder}`, pattern);
  if (!below) return undefined;
  return { message: `one slash counts from ${base} here, so this names ${folder}${pattern}`, content: `/${below}` };
}

/** A path rule's text with the anchor that was meant. `tree` is the whole repository. */
export function reanchored(rule: ClaudeRule, subject: ClaudeSubject, tree: NameTree): string {
  const slip = isPathRule(rule) && slipIn(rule, subject, nodeUnder(tree, subject.folder));
  return slip ? respelt(rule, { content: slip.content }) : rule.text;
}

async function claudeFindings(project: Project): Promise<Finding[]> {
  const [tree, paths] = await Promise.all([treeOf(project), pathsOf(project)]);
  return [...writtenRules(project)].flatMap(({ subject, rule }): Finding[] => {
    const slip = isPathRule(rule) && slipIn(rule, subject, nodeUnder(tree, subject.folder));
    if (!slip || isGenerated(project, rule)) return [];
    const meant = properForms(withText(rule, respelt(rule, { content: slip.content })), subject, paths);
    const help = `use ${quoted(meant)}`;
    return [{ ...missedBy(subject, rule, meant, paths), message: slip.message, help, meant, isRisky: true }];
  });
}

export const misanchoredPath: Check = {
  id: 'misanchored-path',
  stage: 'text',
  summary: 'a path that counts from another folder than was meant',
  explanation:
    "One leading slash is the project root, or `~/.claude` in user settings. The disk's root takes two slashes, and a Windows drive is `//c/`. A name such as `/etc` or `/tmp` is not reported where the project has that folder itself. An error in a deny or an ask, and a warning in an allow. For Codex a leading slash is the disk's root, a bare name holds at the top level alone, and `writable_roots` count from `.codex/`.",
  example: claudeExample({ deny: ['Read(/etc/ssl/private/**)'] }),
  run: async (project) => [...(await claudeFindings(project)), ...(await codexFindings(project))],
};
