import { isNegation } from '../../agents/claude/decide/paths.ts';
import { isProtected } from '../../agents/claude/decide/protected.ts';
import { splitAnchor } from '../../agents/claude/settings/path-rule.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { isSame } from '../../model/comparison.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, filesNamedBy, isPathRule, quoted, respelt, writtenRules } from '../claude-rules.ts';

/** The anchored patterns that together match what this one does while the agent stays at the root. */
function anchoredForms(pattern: string, isAllow: boolean): string[] {
  if (pattern === '**' || pattern.startsWith('**/')) return [`/${pattern}`];
  if (!/\/./.test(pattern)) return [`/**/${pattern}`];
  // The first keeps the sandbox's hold on scripts, and the second the depth.
  return !isAllow && /^[^/]+\/\*\*$/.test(pattern) ? [`/${pattern}`, `/**/${pattern}`] : [`/${pattern}`];
}

/** An exception reaches only unanchored patterns, so a rule that has one has to stay as it is. */
function needsNegation(subject: ClaudeSubject, rule: ClaudeRule, anchored: readonly string[]): boolean {
  const isFollowed = subject.rules.some(
    (other) =>
      other.verdict === rule.verdict &&
      other.range.offset > rule.range.offset &&
      isPathRule(other) &&
      isNegation(other),
  );
  return isFollowed && !subject.compareInEveryMode(subject.replacing(rule, anchored)).every(isSame);
}

/** An allow that no anchor can help, since Claude Code asks about all that it names. */
function allowsOnlyProtected({ tool, verdict }: ClaudeRule, pattern: string): boolean {
  // `.claude/**` also reaches the worktrees, which are free.
  if (tool !== 'Edit' || verdict !== 'allow' || /\.claude(\/?$|\/[^/]*[*?[])/.test(pattern)) return false;
  return isProtected(`/${pattern}`);
}

function consequence(content: string, isAllow: boolean, isAtAnyDepth: boolean): string {
  if (isAtAnyDepth) return `${content} matches a folder of that name at any depth, not only at the project root`;
  const effect = isAllow ? 'this allow moves' : 'it also covers that path in the new folder';
  return `${content} counts from the current folder, so ${effect} when Claude Code runs \`cd\``;
}

export const unanchoredPath: Check = {
  id: 'unanchored-path',
  stage: 'text',
  summary: 'a path that counts from the current folder, not from the project root',
  explanation:
    'Without a leading slash a path moves with every `cd`, and in a deny `src/**` matches a folder of that name at any depth. A deny on a bare name such as `.env` or `*.pem` is meant to match anywhere, and user settings have no project to anchor to, so neither is reported. A warning; for an allow on reading, which changes little, info.',
  example: claudeExample({ allow: ['Edit(src/**)'] }, { 'src/index.ts': '' }),
  *run(project): Generator<Finding> {
    for (const { subject, rule } of writtenRules(project)) {
      if (!isPathRule(rule) || rule.file.scope === 'user' || isNegation(rule)) continue;
      const { kind, pattern } = splitAnchor(rule.content);
      const isAllow = rule.verdict === 'allow';
      const isBareName = pattern.startsWith('**/') || !/\/./.test(pattern);
      if (kind !== 'current' || (isBareName && !isAllow)) continue;
      if (allowsOnlyProtected(rule, pattern)) {
        yield {
          agent: 'claude',
          severity: 'warning',
          place: rule,
          rule,
          message: `Claude Code protects ${rule.content} and asks before each edit there, so this rule allows nothing`,
          help: 'remove it: no anchor would change that',
          meant: [],
          isRisky: true,
        };
        continue;
      }
      const written = splitAnchor(rule.text.slice(rule.text.indexOf('(') + 1, -1)).pattern;
      const meant = anchoredForms(written, isAllow).map((content) => respelt(rule, { content }));
      if (needsNegation(subject, rule, meant)) continue;
      const top = `${subject.folder && `${subject.folder}/`}${pattern.slice(0, -'**'.length)}`.toLowerCase();
      const deeper =
        meant.length > 1
          ? filesNamedBy(rule, subject, project.snapshot.files).find((path) => !path.toLowerCase().startsWith(top))
          : undefined;
      yield {
        agent: 'claude',
        severity: isAllow && rule.tool === 'Read' ? 'info' : 'warning',
        place: rule,
        rule,
        message: consequence(rule.content, isAllow, meant.length > 1),
        label: deeper && `it matches ${deeper} too`,
        help:
          meant.length > 1
            ? `use ${quoted(meant.slice(0, 1))}, and add ${quoted(meant.slice(1))} to keep every depth`
            : `use ${quoted(meant)}`,
        witness: deeper === undefined ? undefined : { kind: rule.tool === 'Read' ? 'read' : 'edit', target: deeper },
        meant,
      };
    }
  },
};
