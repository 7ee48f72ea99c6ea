// What an entry of a map means, whichever dialect it was written in.
import { Minimatch, type MinimatchOptions } from 'minimatch';
import { expandBraces } from '../../../patterns/names.ts';
import { filesIn } from '../../../repo/listing.ts';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import { parentOf } from '../../../util/paths.ts';

/** One path expression of a map. */
export interface Selector {
  /** As the team wrote it. */
  readonly text: string;
  /** The same in minimatch's syntax, from the root and without braces. None where no glob can say it. */
  readonly globs: readonly string[];
  matches(path: string): boolean;
}

export interface Selection {
  /** The inclusions. Every path of the feature matches one. */
  readonly taken: readonly Selector[];
  /** The exclusions. */
  readonly left: readonly Selector[];
  /** A path must match several of `taken`, so none of them is enough on its own. */
  readonly isIntersection?: boolean;
  has(path: string): boolean;
}

export interface MapEntry {
  readonly name: string;
  readonly aliases: readonly string[];
  /** Called only for a feature that is wanted, so that a fault in one entry does not stop the others. */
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

/** What any of `taken` matches and none of `left` does. With nothing taken, everything is. */
export function selectionOf(taken: readonly Selector[], left: readonly Selector[]): Selection {
  const from = taken.length > 0 ? taken : [EVERYTHING];
  return {
    taken: from,
    left,
    has: (path) => from.some(({ matches }) => matches(path)) && !left.some(({ matches }) => matches(path)),
  };
}

export function combined(parts: readonly Selection[], need: 'some' | 'every'): Selection {
  // Where every part must match, a part with only exclusions includes nothing of its own.
  const placing = parts.filter(({ taken }) => taken.some((selector) => selector !== EVERYTHING));
  const giving = need === 'every' && placing.length > 0 ? placing : parts;
  return {
    taken: giving.flatMap(({ taken }) => taken),
    left: parts.flatMap(({ left }) => left),
    isIntersection: parts.some(({ isIntersection }) => isIntersection) || (need === 'every' && placing.length > 1),
    has: (path) => parts.length > 0 && parts[need](({ has }) => has(path)),
  };
}

/** The files of a selection. Only the folders that its globs start in are searched, as a map may have hundreds of entries. */
export function selectedFiles({ taken, has }: Selection, all: readonly string[]): string[] {
  const starts = taken.flatMap(({ globs }) =>
    globs.length > 0 ? globs.map((glob) => parentOf(plainStart(glob))) : '',
  );
  return [...new Set([...new Set(starts)].flatMap((folder) => filesIn(all, folder)))].filter(has).sort();
}

function plainStart(glob: string): string {
  return /^[\w./-]*/.exec(glob)?.[0] ?? '';
}
