// Only rules that count from the disk's root or from home hold when Claude Code starts in a subfolder.
import type { Compiled, Loss } from '../../../model/agent.ts';
import type { RuleEntry } from '../../../model/entry.ts';
import type { PathEntry } from '../../../model/policy.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { escapePattern } from '../../../patterns/path-pattern.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { PermsError } from '../../../util/errors.ts';
import { globsExcluding, lossesOf } from '../../globs-excluding.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { ruleSpelling } from '../settings/path-rule.ts';
import { pathRules } from './path-rules.ts';

/** A class cannot be negated in this dialect, so it lists what else a name may hold. */
function anyBut(letters: readonly string[]): string {
  const runs = 'abcdefghijklmnopqrstuvwxyz'.split(new RegExp(`[${letters.join('')}]`)).filter(Boolean);
  return `[,-.0-9_${runs.map((run) => (run.length > 2 ? `${run.at(0)}-${run.at(-1)}` : run)).join('')}]`;
}

export function absoluteRules(wanted: readonly PathEntry[], file: string, tree: Snapshot): Compiled {
  const root = spellPattern(escapePattern(ruleSpelling(tree.root)));
  if (!root.isExact)
    throw new PermsError(`no rule can name the folder ${tree.root}`, 'move the repository to a plainer path');
  const losses: Loss[] = [];
  const entries = wanted.flatMap((entry): RuleEntry[] => {
    const plain = pathRules([{ ...entry, except: undefined }], file, []);
    const round = globsExcluding(entry, tree.files, anyBut);
    losses.push(...plain.losses, ...lossesOf(round));
    if (isInHome(entry)) return plain.entries;
    const globs = round.globs.length > 0 ? round.globs : [spellPattern(entry.pattern).text];
    const tool = entry.access === 'edit' ? 'Edit' : 'Read';
    return plain.entries.flatMap((rule) => globs.map((glob) => ({ ...rule, text: `${tool}(/${root.text}/${glob})` })));
  });
  return { entries, losses };
}
