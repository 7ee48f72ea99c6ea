// What an entry of a map means, whichever dialect it was written in.
import { Minimatch, type MinimatchOptions } from 'minimatch';
import { expandBraces } from '../../../patterns/braces.ts';
import { filesIn } from '../../../repo/listing.ts';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import { parentOf } from '../../../util/paths.ts';

/** One path expression of a map. */
export interface Selector {
  /** As the team wrote it. */
  readonly text: string;
  /** The same in minimatch's syntax, from the root and without braces. Empty where no glob is equivalent. */
  readonly globs: readonly string[];
  matches(path: string): boolean;
}

export interface Selection {
  /** Every path of the feature matches one of these. */
  readonly included: readonly Selector[];
  readonly excluded: readonly Selector[];
  /** A path must match several of `included`, so none of them is enough on its own. */
  readonly isIntersection?: boolean;
  has(path: string): boolean;
}

export interface MapEntry {
  readonly name: string;
  readonly aliases: readonly string[];
  /** Called only for a feature that is wanted, so that an error in one entry does not stop the others. */
  select(warn: (message: string) => void): Selection;
}

export function globSelector(text: string, written: readonly string[], options: MinimatchOptions = {}): Selector {
  if (text.length > LIMITS.ruleLength) throw new PermsError(`a path is longer than ${LIMITS.ruleLength} characters`);
  const globs = expandBraces(text, written, options.nobrace);
  const settings = { dot: true, nobrace: true, nocomment: true, nonegate: true, platform: 'linux' } as const;
  const matchers = globs.map((glob) => ({
    start: plainStart(glob),
    glob: new Minimatch(glob, { ...settings, ...options }),
  }));
  return {
    text,
    globs,
    matches: (path) => matchers.some(({ start, glob }) => path.startsWith(start) && glob.match(path)),
  };
}

const EVERYTHING = globSelector('**', ['**']);

/** What any of `included` matches and none of `excluded` does. An empty `included` means everything. */
export function selectionOf(included: readonly Selector[], excluded: readonly Selector[]): Selection {
  const from = included.length > 0 ? included : [EVERYTHING];
  return {
    included: from,
    excluded,
    has: (path) => from.some(({ matches }) => matches(path)) && !excluded.some(({ matches }) => matches(path)),
  };
}

export function combined(parts: readonly Selection[], need: 'some' | 'every'): Selection {
  // Where every part must match, a part with only exclusions includes nothing of its own.
  const withInclusions = parts.filter(({ included }) => included.some((selector) => selector !== EVERYTHING));
  const contributing = need === 'every' && withInclusions.length > 0 ? withInclusions : parts;
  return {
    included: contributing.flatMap(({ included }) => included),
    excluded: parts.flatMap(({ excluded }) => excluded),
    isIntersection:
      parts.some(({ isIntersection }) => isIntersection) || (need === 'every' && withInclusions.length > 1),
    has: (path) => parts.length > 0 && parts[need](({ has }) => has(path)),
  };
}

/** The files of a selection. Only the folders that its globs start in are searched, as a map may have hundreds of entries. */
export function selectedFiles({ included, has }: Selection, all: readonly string[]): string[] {
  const starts = included.flatMap(({ globs }) =>
    globs.length > 0 ? globs.map((glob) => parentOf(plainStart(glob))) : '',
  );
  return [...new Set([...new Set(starts)].flatMap((folder) => filesIn(all, folder)))].filter(has).sort();
}

function plainStart(glob: string): string {
  return /^[\w./-]*/.exec(glob)?.[0] ?? '';
}
