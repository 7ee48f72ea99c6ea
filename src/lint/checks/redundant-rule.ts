import { sandboxHolds } from '../../agents/claude/decide/sandbox.ts';
import { splitAnchor } from '../../agents/claude/settings/path-rule.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { isSame } from '../../model/comparison.ts';
import { locationOf } from '../../model/settings.ts';
import { groupBy } from '../../util/collections.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { isPathRule } from '../claude-rules.ts';
import { redundantCodexCommands } from '../codex/command-overlap.ts';
import { redundantCodexPaths } from '../codex/path-overlap.ts';
import { isGenerated } from '../fix.ts';
import { asWritten, decidesAll, goesWith, named, rivalsIn, withoutRule } from '../overlap.ts';

/** What a path rule keeps that `compare` does not see today: its hold once the sandbox is on, or after a `cd`. */
function holdsMore(rule: ClaudeRule, rival: ClaudeRule): boolean {
  if (!isPathRule(rule)) return false;
  if (sandboxHolds(rule) && !sandboxHolds(rival)) return true;
  if (!isPathRule(rival)) return false;
  if (rule.verdict === 'allow') {
    return splitAnchor(rule.content).kind !== 'current' && splitAnchor(rival.content).kind === 'current';
  }
  const isDeep = (content: string): boolean => content.includes('**/');
  const isBareName = !rival.content.replace(/^\.\//, '').includes('/');
  return rival.content === `/**${rule.content}` || (sandboxHolds(rule) && isDeep(rule.content) && isBareName);
}

export const redundantRule: Check = {
  id: 'redundant-rule',
  stage: 'effect',
  summary: 'a rule that repeats another, or that a wider one covers',
  explanation:
    "Removing it changes no verdict, with or without prompts. A shared rule is never redundant because of one person's rule, nor a person's because of one that `perms init` may rewrite, nor a literal deny because of a pattern that the sandbox would not hold a script to. Info.",
  example: claudeExample({ allow: ['Bash(npm run test *)', 'Bash(npm run test -- --watch)'] }),
  *run(project): Generator<Finding> {
    yield* redundantCodexCommands(project);
    yield* redundantCodexPaths(project);
    for (const subject of project.claude) {
      const byText = groupBy(subject.settings.rules, ({ text }) => text);
      const gone = new Set<ClaudeRule>();
      // From the last, so that of two equal rules the first stays.
      for (const rule of subject.rules.toReversed()) {
        if (asWritten(rule) !== rule) continue;
        const twins = (byText.get(rule.text) ?? []).filter((other) => other !== rule).map(asWritten);
        const rival = [...twins, ...rivalsIn(subject)(rule)].find(
          (other) =>
            other.verdict === rule.verdict &&
            !gone.has(other) &&
            goesWith(rule, other) &&
            !holdsMore(rule, other) &&
            !isGenerated(project, other) &&
            (other.text === rule.text || decidesAll(subject, rule, other)) &&
            withoutRule(subject, rule, other).every(isSame),
        );
        if (!rival || isGenerated(project, rule)) continue;
        gone.add(rule);
        const holdsInSubfolders = rule.verdict !== 'allow' && rule.file.path !== rival.file.path;
        yield {
          agent: 'claude',
          severity: 'info',
          place: rule,
          rule,
          message:
            rival.text === rule.text
              ? `${rule.text} already stands at ${locationOf(rival)}`
              : `${named(rival)} already covers all that this ${rule.verdict} does`,
          help: holdsInSubfolders
            ? 'remove it, unless you start Claude Code in subfolders, where the shared file does not load'
            : 'remove it',
          meant: [],
          isRisky: holdsInSubfolders,
        };
      }
    }
  },
};
