// Writes the policy's paths as `Edit(…)` and `Read(…)` rules.
import type { Compiled, Loss } from '../../../model/agent.ts';
import type { RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, PathPattern } from '../../../model/policy.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { pathAutomaton } from '../../../patterns/automaton.ts';
import { escapePattern, patternGlob } from '../../../patterns/path-pattern.ts';
import { regions } from '../../../patterns/regions.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { PermsError } from '../../../util/errors.ts';
import { shareOf } from '../../../util/paths.ts';
import { count } from '../../../util/words.ts';
import { globsExcluding, lossesOf } from '../../shared/globs-excluding.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { patternOf, ruleSpelling, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';

function ruleText(entry: PathEntry): string {
  const { text } = spellPattern(entry.pattern);
  // A deny on reading `**/.env` stays unanchored: only such a rule can have `!` exceptions, and the sandbox still
  // enforces it at every depth.
  const isUnanchored = isInHome(entry) || (entry.access === 'read' && text.startsWith('**/'));
  return `${entry.access === 'edit' ? 'Edit' : 'Read'}(${isUnanchored ? '' : '/'}${text})`;
}

function negationText(pattern: PathPattern): string {
  const { text } = spellPattern(pattern);
  // Claude Code drops a final `/**`, and exempting a folder does not exempt its files, so write `docs/**/*`.
  return `Read(!${/^\*\*\/[^/]+$/.test(text) ? text.slice(3) : `/${text.replace(/\/\*\*$/, '/**/*')}`})`;
}

/** Whether a `Read(!…)` exception, written after a person's own deny, would exempt anything from that deny. */
function weakens(exception: PathPattern, rule: ClaudeRule): boolean {
  if (rule.tool !== 'Read' || rule.verdict !== 'deny' || splitAnchor(rule.content ?? '/').kind !== 'current')
    return false;
  const { glob, negated } = patternOf(rule);
  if (negated || !glob) return !negated;
  const avoid = [pathAutomaton(glob, [patternGlob(exception)])];
  return !regions({ of: 'paths', within: [pathAutomaton(glob)], avoid, split: [] }).next().done;
}

export function pathRules(
  wanted: readonly PathEntry[],
  file: string,
  kept: readonly ClaudeRule[],
): { entries: RuleEntry[]; losses: Loss[] } {
  const inexact = wanted.filter(({ pattern }) => !spellPattern(pattern).isExact);
  const paths = wanted.filter((entry) => entry.verdict !== 'allow' || !inexact.includes(entry));
  const existing = kept.filter((rule) => rule.file.path === file);
  const existingDenies = new Set(existing.filter(({ verdict }) => verdict === 'deny').map(({ text }) => text));
  const excepting = paths.filter((entry) => entry.except?.length && !existingDenies.has(ruleText(entry)));
  const leads = excepting.some(({ except = [] }) =>
    except.some((each) => existing.some((rule) => weakens(each, rule))),
  );

  const entryOf = (entry: PathEntry, text: string): RuleEntry => ({
    kind: 'rule',
    file,
    at: `permissions.${entry.verdict}`,
    text,
    ...entry.reason,
    ...(leads && excepting.includes(entry) && { leads }),
  });
  const entries = paths.flatMap((entry) => {
    const later = excepting.slice(excepting.indexOf(entry) + 1).flatMap(({ except = [] }) => except);
    const exceptions = excepting.includes(entry) ? (entry.except ?? []).filter((each) => !later.includes(each)) : [];
    return [
      { ...entryOf(entry, ruleText(entry)), [entry.access]: entry.pattern },
      ...exceptions.map((each) => ({ ...entryOf(entry, negationText(each)), evidence: 'stays readable' })),
    ];
  });
  const message = `No rule can name ${count(inexact.length, 'path')} exactly, so ${inexact.length === 1 ? 'it falls' : 'they fall'} to the safe side`;
  return {
    entries,
    losses: inexact.length > 0 ? [{ message, isGrave: true, paths: inexact.map(({ pattern }) => pattern) }] : [],
  };
}

/** A class for any character but these letters. Claude Code has no `[!…]`, so it lists the other usual ones. */
export function anyBut(letters: readonly string[]): string {
  const runs = 'abcdefghijklmnopqrstuvwxyz'.split(new RegExp(`[${letters.join('')}]`)).filter(Boolean);
  return `[,-.0-9_${runs.map((run) => (run.length > 2 ? `${run.at(0)}-${run.at(-1)}` : run)).join('')}]`;
}

/**
 * The rules for `--local`. A rule such as `Edit(/src/**)` counts from the folder where Claude Code starts, so these
 * name the repository's absolute path, and work from a subfolder too.
 */
export function absoluteRules(wanted: readonly PathEntry[], file: string, tree: Snapshot): Compiled {
  const root = spellPattern(escapePattern(ruleSpelling(tree.root)));
  // How a rule spells a network share has not been recorded.
  if (!root.isExact || shareOf(tree.root))
    throw new PermsError(`no rule can name the folder ${tree.root}`, 'move the repository to a plainer path');
  const losses: Loss[] = [];
  const entries = wanted.flatMap((entry): RuleEntry[] => {
    const plain = pathRules([{ ...entry, except: undefined }], file, []);
    const excluding = globsExcluding(entry, tree.files, anyBut);
    losses.push(...plain.losses, ...lossesOf(excluding));
    if (isInHome(entry)) return plain.entries;
    const globs = excluding.globs.length > 0 ? excluding.globs : [spellPattern(entry.pattern).text];
    const tool = entry.access === 'edit' ? 'Edit' : 'Read';
    return plain.entries.flatMap((rule) => globs.map((glob) => ({ ...rule, text: `${tool}(/${root.text}/${glob})` })));
  });
  return { entries, losses };
}

/** The pattern that matches the same path in any folder. */
export const anywhere = (pattern: PathPattern): PathPattern => `**/${pattern.replace(/^(\*\*\/)+/, '')}`;

/** A limit as a rule that counts from the disk's root. `glob` is spelt for Claude Code already. */
export function ruleFromDiskRoot({ access, verdict, reason }: PathEntry, glob: string, file: string): RuleEntry {
  const text = `${access === 'edit' ? 'Edit' : 'Read'}(//${glob})`;
  return { kind: 'rule', file, at: `permissions.${verdict}`, text, ...reason };
}
