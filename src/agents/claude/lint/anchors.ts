// Paths that count from the wrong folder. `/a` counts from the project, `//a` from the disk's root, `~/a` from home,
// and a bare `a` from the current folder.

import { BUILD_OUTPUT } from '../../../catalog/daily-commands.ts';
import { isSame } from '../../../model/comparison.ts';
import type { AgentCheck } from '../../../model/lint.ts';
import type { NameTree } from '../../../patterns/file-tree.ts';
import { words } from '../../../patterns/names.ts';
import { isInside, relativeInside } from '../../../util/paths.ts';
import { SYSTEM_FOLDER, SYSTEM_PATH } from '../../shared/foreign-paths.ts';
import {
  about,
  allPaths,
  asIfLoaded,
  caselessTree,
  compareInEveryMode,
  isGenerated,
  nodeUnder,
  ownRules,
  withReplaced,
} from '../../shared/linting.ts';
import { isNegation } from '../decide/paths.ts';
import { isProtected } from '../decide/protected.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { ruleSpelling, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import type { ClaudeSession } from './faults.ts';
import { filesNamedBy, isPathRule, missedBy, type PathRule, writtenRules } from './paths.ts';
import { correctedTexts } from './patterns.ts';
import { exampleWith, quoted, respelt, withText } from './rewrite.ts';

const SYSTEM_FILE = /^\/etc\/(passwd|shadow|sudoers|hosts|ssh)(\/|$)/;
const DRIVE = /^\/*([A-Za-z]):[\\/]/;
const IN_USER_FOLDER = words(`
  settings.json settings.local.json CLAUDE.md .credentials.json keybindings.json history.jsonl agents commands hooks
  skills rules plans plugins projects todos tasks memory agent-memory output-styles shell-snapshots file-history`);

/** What is wrong with a rule's anchor, and the corrected pattern. */
interface Mistake {
  readonly message: string;
  readonly content: string;
}

/** The best way to write an absolute path in a rule. */
function patternForAbsolute(path: string, { context }: ClaudeSession, isUser: boolean): string {
  const inProject = isUser ? undefined : relativeInside(ruleSpelling(context.cwd), path);
  if (inProject !== undefined) return `/${inProject || '**'}`;
  const inHome = relativeInside(ruleSpelling(context.home), path);
  return inHome ? `~/${inHome}` : `/${path}`;
}

function mistakeIn(rule: PathRule, session: ClaudeSession, start: NameTree | undefined): Mistake | undefined {
  const { content } = rule;
  const { context, folder } = session;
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
    const isSystem = isOnDisk || SYSTEM_PATH.test(pattern) || SYSTEM_FOLDER.test(first);
    if (isUser || !isInProject || isSystem || context.disk.kindOf(`/${first}`)) return undefined;
    return {
      message: `two slashes count from the disk's root, so ${content} misses this project's ${first}`,
      content: pattern,
    };
  }
  if (kind !== 'source') return undefined;
  const base = isUser ? '~/.claude' : folder === '' ? 'the project root' : `${folder}/`;
  const isAbsolute = isOnDisk || SYSTEM_PATH.test(pattern);
  const meansProjectFolder =
    !isUser &&
    isInProject &&
    !isOnDisk &&
    !(SYSTEM_FILE.test(pattern) && !nodeUnder(start, pattern.replace(/\/\*+$/, '')));
  if (isAbsolute && !meansProjectFolder) {
    return {
      message: `one slash counts from ${base}, so Claude Code looks for ${content} there and not at the disk's root`,
      content: patternForAbsolute(pattern, session, isUser),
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
export function reanchored(rule: ClaudeRule, session: ClaudeSession, tree: NameTree): string {
  const found = isPathRule(rule) && mistakeIn(rule, session, nodeUnder(tree, session.folder));
  return found ? respelt(rule, { content: found.content }) : rule.text;
}

export const misanchoredPath: AgentCheck<ClaudeSettings> = {
  id: 'misanchored-path',
  explanation:
    "One leading slash is the project root, or `~/.claude` in user settings. The disk's root takes two slashes, and a Windows drive is `//c/`. A name such as `/etc` or `/tmp` is not reported where the project has that folder itself. An error in a deny or an ask, and a warning in an allow.",
  example: exampleWith({ deny: ['Read(/etc/ssl/private/**)'] }),
  async *run(written, project) {
    const session = asIfLoaded(written);
    const [tree, paths] = await Promise.all([caselessTree(project.snapshot), allPaths(project.snapshot)]);
    for (const rule of writtenRules(session).filter(isPathRule)) {
      const found = mistakeIn(rule, session, nodeUnder(tree, session.folder));
      if (!found || isGenerated(project, rule)) continue;
      const replacement = correctedTexts(withText(rule, respelt(rule, { content: found.content })), session, paths);
      const help = `use ${quoted(replacement)}`;
      yield {
        ...missedBy(session, rule, replacement, paths),
        message: found.message,
        help,
        replacement,
        isRisky: true,
      };
    }
  },
};

/** The anchored patterns that together match what this one does while the agent stays at the root. */
function anchoredForms(pattern: string, isAllow: boolean): string[] {
  if (pattern === '**' || pattern.startsWith('**/')) return [`/${pattern}`];
  if (!/\/./.test(pattern)) return [`/**/${pattern}`];
  // The sandbox enforces only the first on scripts, and only the second matches at any depth.
  return !isAllow && /^[^/]+\/\*\*$/.test(pattern) ? [`/${pattern}`, `/**/${pattern}`] : [`/${pattern}`];
}

/** A `!` exception applies only to unanchored patterns, so a rule that has one must stay unanchored. */
function needsNegation(session: ClaudeSession, rule: ClaudeRule, anchored: readonly string[]): boolean {
  const isFollowed = ownRules(session).some(
    (other) =>
      other.verdict === rule.verdict &&
      other.range.offset > rule.range.offset &&
      isPathRule(other) &&
      isNegation(other),
  );
  return isFollowed && !compareInEveryMode(session, withReplaced(session, rule, anchored)).every(isSame);
}

/** An allow that no anchor can help, since Claude Code asks about all that it names. */
function allowsOnlyProtected({ tool, verdict }: ClaudeRule, pattern: string): boolean {
  // `.claude/**` also matches the worktrees, which are not protected.
  if (tool !== 'Edit' || verdict !== 'allow' || /\.claude(\/?$|\/[^/]*[*?[])/.test(pattern)) return false;
  return isProtected(`/${pattern}`);
}

function consequence(content: string, isAllow: boolean, isAtAnyDepth: boolean): string {
  if (isAtAnyDepth) return `${content} matches a folder of that name at any depth, not only at the project root`;
  const effect = isAllow ? 'this allow moves' : 'it also covers that path in the new folder';
  return `${content} counts from the current folder, so ${effect} when Claude Code runs \`cd\``;
}

export const unanchoredPath: AgentCheck<ClaudeSettings> = {
  id: 'unanchored-path',
  stage: 'text',
  needsRepository: true,
  summary: 'a path that counts from the current folder, not from the project root',
  explanation:
    'Without a leading slash a path moves with every `cd`, and in a deny `src/**` matches a folder of that name at any depth. A deny on a bare name such as `.env` or `*.pem` is meant to match anywhere, and user settings have no project to anchor to, so neither is reported. A warning; info for an allow on reading or a deny on build output, where it changes little.',
  example: exampleWith({ allow: ['Edit(src/**)'] }, { 'src/index.ts': '' }),
  *run(asWritten, project) {
    const session = asIfLoaded(asWritten);
    for (const rule of writtenRules(session)) {
      if (!isPathRule(rule) || rule.file.scope === 'user' || isNegation(rule)) continue;
      const { kind, pattern } = splitAnchor(rule.content);
      const isAllow = rule.verdict === 'allow';
      const isBareName = pattern.startsWith('**/') || !/\/./.test(pattern);
      const readsAnywhere = rule.tool === 'Read' && pattern.startsWith('**/');
      if (kind !== 'current' || (isBareName && !isAllow) || readsAnywhere) continue;
      if (allowsOnlyProtected(rule, pattern)) {
        yield {
          severity: 'warning',
          ...about(rule),
          message: `Claude Code protects ${rule.content} and asks before each edit there, so this rule allows nothing`,
          help: 'remove it: no anchor would change that',
          replacement: [],
          isRisky: true,
        };
        continue;
      }
      const written = splitAnchor(rule.text.slice(rule.text.indexOf('(') + 1, -1)).pattern;
      const replacement = anchoredForms(written, isAllow).map((content) => respelt(rule, { content }));
      if (needsNegation(session, rule, replacement)) continue;
      const top = `${session.folder && `${session.folder}/`}${pattern.slice(0, -'**'.length)}`.toLowerCase();
      const deeper =
        replacement.length > 1
          ? filesNamedBy(rule, session, project.snapshot.files).find((path) => !path.toLowerCase().startsWith(top))
          : undefined;
      yield {
        severity: (isAllow ? rule.tool === 'Read' : BUILD_OUTPUT.test(pattern.replace(/\/.*/s, '')))
          ? 'info'
          : 'warning',
        ...about(rule),
        message: consequence(rule.content, isAllow, replacement.length > 1),
        label: deeper && `it matches ${deeper} too`,
        help:
          replacement.length > 1
            ? `use ${quoted(replacement.slice(0, 1))}, and add ${quoted(replacement.slice(1))} to keep every depth`
            : `use ${quoted(replacement)}`,
        witness: deeper === undefined ? undefined : { kind: rule.tool === 'Read' ? 'read' : 'edit', target: deeper },
        replacement,
      };
    }
  },
};
