// A pin is a verdict that the team gives a glob in the config. This applies the pins to the baseline.
import { isDeepStrictEqual } from 'node:util';
import type { AgentInfo } from '../model/manifest.ts';
import type { PathEntry } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isLooser, VERDICTS, type Verdict } from '../model/verdict.ts';
import { pathAutomaton } from '../patterns/automaton.ts';
import { literalPath, patternGlob, patternMatcher } from '../patterns/path-pattern.ts';
import { regions } from '../patterns/regions.ts';
import type { Config } from '../project/config.ts';
import { resolvePath } from '../util/paths.ts';
import { alwaysDenied } from './guards.ts';
import { filesMatching, isInHome } from './lookup.ts';
import { type Alternative, coverOf, translateAlternatives } from './user-glob.ts';

interface Pin extends Alternative {
  readonly access: PathEntry['access'];
  readonly glob: string;
  readonly verdict: Verdict;
  readonly source: string | undefined;
}

/** The shared policy that sets a key of the config, if one does. */
type SourceOf = (keys: readonly string[]) => string | undefined;

/** Whether everything that the inner patterns could ever match, the outer ones match too. */
function isWithin(inner: readonly string[], outer: readonly string[]): boolean {
  const avoid = outer.map((pattern) => pathAutomaton(patternGlob(pattern)));
  return inner.every(
    (pattern) => regions({ of: 'paths', within: [pathAutomaton(patternGlob(pattern))], avoid, split: [] }).next().done,
  );
}

/** Whether a looser pin on `glob` takes effect inside a pin on `outer`. */
export function globLifts(glob: string, outer: string, files: readonly string[]): boolean {
  const [inner, wide] = [glob, outer].map((each) =>
    translateAlternatives(each, files, 'deny').map(({ bound }) => bound),
  );
  return glob === outer || (inner ?? []).some((bound) => isWithin([bound], wide ?? []));
}

/**
 * A pin beats a stricter entry only where it names that entry or a part of it. So `web/**` pinned to allow leaves
 * `web/Dockerfile` denied, while `web/Dockerfile` itself can be pinned.
 */
export function applyPins(
  baseline: readonly PathEntry[],
  config: Config,
  { files: all, root, kindOf }: Snapshot,
  agents: readonly AgentInfo[],
  sourceOf: SourceOf = () => undefined,
): { entries: PathEntry[]; warnings: string[] } {
  const exists = (pattern: string): boolean => {
    const path = literalPath(pattern)?.path;
    return path !== undefined && kindOf(resolvePath(root, path)) !== undefined;
  };
  const written = (['edit', 'read'] as const).flatMap((access) => pinsOf(access, config, all, exists, sourceOf));
  const pins = written
    .flatMap((each) => each.pins)
    .sort((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict));
  const permanent = alwaysDenied(agents);
  const isPermanent = (entry: PathEntry): boolean => permanent.some((each) => isDeepStrictEqual(each, entry));
  const remains = baseline.map((entry) => withoutPinned(entry, pins, all, isPermanent(entry)));
  for (const { access, glob, verdict, patterns, source } of pins) {
    // Reading inside the project needs no allow.
    if (access === 'read' && verdict === 'allow') continue;
    const stricter = remains
      .flatMap(({ entries }) => entries)
      .filter((entry) => entry.access === access && isLooser(verdict, entry.verdict));
    const reason = { origin: 'pin', evidence: `"${glob}" is pinned in the config`, ...(source && { source }) } as const;
    for (const pattern of patterns) {
      const covering = stricter.filter(({ except }) => !except?.length).map((entry) => entry.pattern);
      if (!isWithin([pattern], covering)) remains.push(withoutPinned({ access, verdict, pattern, reason }, pins, all));
    }
  }
  const warnings = new Set([...written, ...remains].flatMap((each) => each.warnings));
  return { entries: remains.flatMap(({ entries }) => entries), warnings: [...warnings] };
}

function pinsOf(
  access: Pin['access'],
  config: Config,
  all: readonly string[],
  exists: (pattern: string) => boolean,
  sourceOf: SourceOf,
): { pins: Pin[]; warnings: string[] }[] {
  const table = access === 'edit' ? 'pins' : 'readPins';
  return Object.entries(config[table] ?? {}).map(([glob, verdict]) => {
    const warnings: string[] = [];
    const source = sourceOf([table, glob]);
    const parts = translateAlternatives(glob, all, verdict);
    // Secrets are mostly ignored by git, so such a pin has to stay a pattern and not become a list of known files.
    const limitsReading = access === 'read' && verdict !== 'allow';
    // A shared policy also names what only other repositories have.
    const isExpectedHere = !source && (access === 'edit' ? !glob.startsWith('~/') : glob.startsWith('/'));
    if (isExpectedHere && parts.every(({ files, bound }) => files.length === 0 && !exists(bound)))
      warnings.push(`The pin "${glob}" matches no file.`);
    else if (!limitsReading && parts.some(({ isExact }) => !isExact))
      warnings.push(
        `No rule can say "${glob}" exactly, so its pin names the present files. Run \`perms init\` after adding one.`,
      );
    if (verdict !== 'allow' && /^[^/\\]*\*[^/\\]*$/.test(glob)) {
      const isNamed = patternMatcher(glob);
      const missed = all.find((path) => !isNamed(path) && isNamed(path.slice(path.lastIndexOf('/') + 1)));
      if (missed)
        warnings.push(
          `The pin "${glob}" counts from the root and misses ${missed}. For every depth, write "**/${glob}".`,
        );
    }
    const pins = parts.map((part) => ({
      access,
      glob,
      verdict,
      source,
      ...part,
      ...(limitsReading && { patterns: [part.bound] }),
    }));
    return { pins, warnings };
  });
}

interface Remains {
  readonly entries: readonly PathEntry[];
  readonly warnings: readonly string[];
}

/** What is left of an entry after removing the paths that looser pins name. */
function withoutPinned(entry: PathEntry, pins: readonly Pin[], all: readonly string[], isPermanent = false): Remains {
  const lifting = pins.filter(
    (pin) =>
      pin.access === entry.access && isLooser(pin.verdict, entry.verdict) && isWithin([pin.bound], [entry.pattern]),
  );
  const leaving = (...entries: PathEntry[]): Remains => ({ entries, warnings: [] });
  const refused = (why: string): Remains => ({
    entries: [entry],
    warnings: lifting.map(({ glob }) => `The pin "${glob}" has no effect: ${why}.`),
  });
  if (lifting.length === 0) return leaving(entry);
  if (isPermanent) return refused(`${entry.pattern} is always denied`);
  const named = lifting.flatMap(({ patterns }) => patterns);
  if (isWithin([entry.pattern], named))
    return entry.reason.origin === 'pin' ? refused(`${entry.pattern} is also pinned to ${entry.verdict}`) : leaving();
  if (entry.access === 'read' && entry.pattern.startsWith('**/'))
    return leaving({ ...entry, except: [...(entry.except ?? []), ...named] });
  const freed = new Set(lifting.flatMap(({ files }) => files));
  // Splitting keeps only the files that git lists, which leaves out ignored secrets, home and `.git`.
  if (entry.access === 'read' || isInHome(entry) || freed.size === 0)
    return refused(`${entry.pattern} cannot be split around it`);
  const rest = filesMatching(entry.pattern, all).filter((path) => !freed.has(path));
  const warnings = lifting
    .filter(({ files }) => files.length > 0)
    .map(
      ({ glob }) =>
        `The pin "${glob}" splits ${entry.pattern} into its present files, so a new one there may have no rule until the next \`perms init\`.`,
    );
  return { entries: coverOf(all, new Set(rest), 'take').map((pattern) => ({ ...entry, pattern })), warnings };
}
