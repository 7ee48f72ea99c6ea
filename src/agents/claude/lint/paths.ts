// Claude Code's path rules as lint sees them: which files a rule names, and which it fails to protect.

import type { Finding, PathSyntax } from '../../../model/lint.ts';
import { isLooser } from '../../../model/verdict.ts';
import { ANY_FOLDERS, foldGlob, matchesGlob } from '../../../patterns/glob.ts';
import { foldCase, literalText } from '../../../patterns/wildcard.ts';
import { cachedFor } from '../../../util/collections.ts';
import { relativeInside } from '../../../util/paths.ts';
import { about, allPaths, ownFiles, someFiles } from '../../shared/linting.ts';
import { isNegation } from '../decide/paths.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { anchorOf, patternOf, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import type { ClaudeSession } from './faults.ts';
import { quoted, respelt, withText } from './rewrite.ts';

export type PathRule = ClaudeRule & { readonly content: string };

export function isPathRule(rule: ClaudeRule): rule is PathRule {
  return (rule.tool === 'Edit' || rule.tool === 'Read') && rule.content !== undefined && !rule.flaw;
}

/** Every rule in the files to report on, including those that Claude Code skips. */
export function writtenRules(session: ClaudeSession): ClaudeRule[] {
  return ownFiles(session).flatMap((file) => file.rules);
}

const foldedPaths = cachedFor((paths: readonly string[]) => paths.map(foldCase));

/** The files that a path rule matches. */
export function filesNamedBy(rule: ClaudeRule, session: ClaudeSession, files: readonly string[]): string[] {
  const { glob } = patternOf(rule);
  if (!glob) return [];
  const { base } = anchorOf(rule, session.context);
  const folded = foldGlob(glob);
  const root = foldCase(session.context.root);
  const plain = folded.steps
    .map((step) => (step === ANY_FOLDERS ? '' : (literalText(step) ?? '')))
    .filter((name) => !root.includes(name))
    .reverse();
  const spellings = foldedPaths(files);
  return files.filter((path, index) => {
    if (!plain.every((name) => spellings[index]?.includes(name))) return false;
    const relative = relativeInside(base, `${session.context.root}/${path}`);
    return relative !== undefined && matchesGlob(folded, foldCase(relative));
  });
}

/** The severity and witness for a rule that misses files which `replacement` would match. */
export function missedBy(
  session: ClaudeSession,
  rule: ClaudeRule,
  replacement: readonly string[],
  paths: readonly string[],
): Pick<Finding, 'severity' | 'place' | 'rule' | 'label' | 'witness'> {
  const kind = rule.tool === 'Read' ? 'read' : 'edit';
  const isAllow = rule.verdict === 'allow';
  const missed = [...new Set(replacement.flatMap((text) => filesNamedBy(withText(rule, text), session, paths)))].filter(
    (target) => {
      const decision = session.decide({ kind, target });
      return isAllow
        ? decision.verdict !== 'allow' && !decision.rule
        : isLooser(decision.rule?.verdict ?? 'allow', rule.verdict);
    },
  );
  const consequence = isAllow ? 'will not be allowed' : `can still be ${kind === 'read' ? 'read' : 'edited'}`;
  return {
    severity: isAllow || isNegation(rule) ? 'warning' : 'error',
    ...about(rule),
    label: missed[0] && `${someFiles(missed)} ${consequence}`,
    witness: missed[0] === undefined ? undefined : { kind, target: missed[0] },
  };
}

export const pathSyntax: PathSyntax<ClaudeSettings> = {
  ignoresCase: true,
  *patterns(session) {
    for (const rule of writtenRules(session).filter(isPathRule)) {
      const { kind, pattern } = splitAnchor(rule.content);
      if (!isNegation(rule) && kind !== 'disk' && kind !== 'home') yield { rule, pattern };
    }
  },
  async describeTypo(session, rule: PathRule, corrected, { snapshot }) {
    const paths = await allPaths(snapshot);
    if (filesNamedBy(rule, session, paths).length > 0) return undefined;
    const replacement = [respelt(rule, { content: rule.content.startsWith('./') ? `./${corrected}` : corrected })];
    const real = corrected.replace(/^\//, '').replace(/(?<=\/)\*\*$/, '');
    return {
      ...missedBy(session, rule, replacement, paths),
      message: `${rule.content} matches nothing in this repository, so ${real} is not ${rule.verdict === 'allow' ? 'allowed' : 'protected'}`,
      help: `did you mean ${quoted(replacement)}?`,
      replacement,
    };
  },
};
