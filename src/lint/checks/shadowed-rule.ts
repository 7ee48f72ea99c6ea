import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import type { Comparison } from '../../model/agent.ts';
import { isSame } from '../../model/comparison.ts';
import { isLooser } from '../../model/verdict.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, isPathRule } from '../claude-rules.ts';
import { shadowedCodexCommands } from '../codex/command-overlap.ts';
import { shadowedCodexPaths } from '../codex/path-overlap.ts';
import { isGenerated } from '../fix.ts';
import { asWritten, callsFor, decidesAll, goesWith, named, rivalsIn, withoutRule } from '../overlap.ts';

/** An ask on a path binds no shell command, so an allow that it beats for the file tools may still act there. */
function differsOnlyInShell({ witnesses, doubts }: Comparison): boolean {
  return (
    witnesses.every(({ call }) => call.kind === 'bash' || call.kind === 'script') &&
    doubts.every(({ reason }) => reason.includes('shell commands'))
  );
}

function shadowOf(subject: ClaudeSubject, rule: ClaudeRule): { rival: ClaudeRule; isWhole: boolean } | undefined {
  const stricter = rivalsIn(subject)(rule)
    .filter((rival) => isLooser(rule.verdict, rival.verdict) && decidesAll(subject, rule, rival))
    .sort((a, b) => Number(goesWith(rule, b)) - Number(goesWith(rule, a)));
  for (const rival of stricter) {
    const comparisons = withoutRule(subject, rule, rival);
    if (comparisons.every(isSame)) return { rival, isWhole: true };
    if (isPathRule(rule) && comparisons.every(differsOnlyInShell)) return { rival, isWhole: false };
  }
  return undefined;
}

export const shadowedRule: Check = {
  id: 'shadowed-rule',
  stage: 'effect',
  summary: 'an allow or ask that a stricter rule always beats',
  explanation:
    'In Claude Code deny beats ask, and ask beats allow, across all files and however specific the looser rule is, so an allow cannot make an exception. A warning; info where one person has tightened a shared rule, or a project has tightened a user rule. Among the command rules of Codex, `forbidden` beats `prompt` and `prompt` beats `allow` in the same way. Among its paths the most specific wins, but a glob beats them all; a `read` that loses to a `write` on the same path is an error.',
  example: claudeExample({ allow: ['Bash(git push origin dev)'], ask: ['Bash(git push *)'] }),
  *run(project): Generator<Finding> {
    yield* shadowedCodexCommands(project);
    yield* shadowedCodexPaths(project);
    for (const subject of project.claude) {
      for (const rule of subject.rules) {
        if (rule.verdict === 'deny' || asWritten(rule) !== rule) continue;
        const shadow = shadowOf(subject, rule);
        if (!shadow || isGenerated(project, rule)) continue;
        const { rival, isWhole } = shadow;
        const isForAll = goesWith(rule, rival);
        const outcome = rival.verdict === 'deny' ? 'refuses' : 'asks before';
        yield {
          agent: 'claude',
          severity: isForAll ? 'warning' : 'info',
          place: rule,
          rule,
          message: `Claude Code ${outcome} ${isWhole ? 'everything' : 'every use of a file tool'} that this ${rule.verdict} names, because ${named(rival)} beats it`,
          label: isWhole ? 'never decides' : 'it still lets shell commands through',
          help: isForAll
            ? `narrow the ${rival.verdict} rule to make an exception, or remove this one`
            : `narrow the ${rival.verdict} rule if that is not intended; this one still counts where that file is not loaded`,
          isLocal: rival.file.scope === 'local' || undefined,
          witness: callsFor(subject, rule)[0],
          meant: isForAll ? [] : undefined,
          // Which of the two rules is the mistake is a guess.
          isRisky: true,
        };
      }
    }
  },
};
