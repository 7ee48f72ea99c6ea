import { patternGlob, patternMatcher } from '../core/path-pattern.ts';
import type { PathEntry } from '../core/policy.ts';
import { isInHome } from '../core/policy-lookup.ts';
import { regions } from '../core/regions.ts';
import { pathShape } from '../core/shape.ts';
import { isLooser, VERDICTS, type Verdict } from '../core/verdict.ts';
import type { Config } from '../project/config.ts';
import { ALWAYS_DENIED } from './always-denied.ts';
import { coverOf } from './cover.ts';
import { type Translation, translateGlob } from './user-glob.ts';

interface Pin extends Translation {
  readonly access: PathEntry['access'];
  readonly glob: string;
  readonly verdict: Verdict;
}

/** Whether everything that the inner patterns could ever match, the outer ones match too. */
function isWithin(inner: readonly string[], outer: readonly string[]): boolean {
  const avoid = outer.map((pattern) => pathShape(patternGlob(pattern)));
  return inner.every(
    (pattern) => regions({ of: 'paths', within: [pathShape(patternGlob(pattern))], avoid, split: [] }).next().done,
  );
}

/**
 * A pin beats a stricter entry only where it names that entry or a part of it. So `web/**` pinned to allow leaves
 * `web/Dockerfile` denied, while `web/Dockerfile` itself can be pinned.
 */
export function applyPins(
  baseline: readonly PathEntry[],
  config: Config,
  all: readonly string[],
  warnings: string[],
): PathEntry[] {
  const pinsOf = (access: Pin['access'], written: Config['pins'] = {}): Pin[] =>
    Object.entries(written).map(([glob, verdict]) => ({ access, glob, verdict, ...translateGlob(glob, all, verdict) }));
  const pins = [...pinsOf('edit', config.pins), ...pinsOf('read', config.readPins)];
  let entries = [...baseline];
  for (const pin of pins.sort((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict))) {
    if (pin.files.length === 0 && pin.access === 'edit' && !pin.glob.startsWith('~/'))
      warnings.push(`The pin "${pin.glob}" matches no file.`);
    if (pin.patterns.length === 0) continue;
    entries = entries.flatMap((entry) => lift(entry, pin, all, warnings));
    // Reading inside the project needs no allow.
    if (pin.access === 'read' && pin.verdict === 'allow') continue;
    const stricter = entries.filter((entry) => entry.access === pin.access && isLooser(pin.verdict, entry.verdict));
    const reason = { origin: 'pin', evidence: `"${pin.glob}" is pinned in the config` } as const;
    for (const pattern of pin.patterns.filter(
      (each) =>
        !isWithin(
          [each],
          stricter.map((entry) => entry.pattern),
        ),
    )) {
      entries.push({ access: pin.access, verdict: pin.verdict, pattern, reason });
    }
  }
  return entries;
}

function lift(entry: PathEntry, pin: Pin, all: readonly string[], warnings: string[]): PathEntry[] {
  const named = pin.patterns.filter((pattern) => isWithin([pattern], [entry.pattern]));
  if (entry.access !== pin.access || !isLooser(pin.verdict, entry.verdict) || named.length === 0) return [entry];
  if (ALWAYS_DENIED.includes(entry)) {
    warnings.push(`The pin "${pin.glob}" has no effect: ${entry.pattern} is always denied.`);
    return [entry];
  }
  if (isWithin([entry.pattern], named)) return [];
  if (entry.access === 'read' && entry.pattern.startsWith('**/'))
    return [{ ...entry, except: [...(entry.except ?? []), ...named] }];
  if (isInHome(entry)) return [entry];
  const freed = new Set(pin.files);
  const rest = all.filter(patternMatcher(entry.pattern)).filter((path) => !freed.has(path));
  warnings.push(
    `The pin "${pin.glob}" splits ${entry.pattern} into its present files, so a new one there may have no rule until the next \`perms init\`.`,
  );
  return coverOf(all, new Set(rest), 'take').map((pattern) => ({ ...entry, pattern }));
}
