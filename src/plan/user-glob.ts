import { braceExpand, Minimatch } from 'minimatch';
import { PermsError } from '../core/errors.ts';
import { escapePattern, folderPattern, patternMatcher } from '../core/path-pattern.ts';
import type { PathPattern } from '../core/policy.ts';
import type { Verdict } from '../core/verdict.ts';
import { hasFile, hasFolder } from '../repo/listing.ts';
import { coverOf } from './cover.ts';

const MOST_ALTERNATIVES = 200;
/** minimatch takes a power of a name's length for each star in it. */
const MOST_STARS = 4;

export interface Translation {
  readonly patterns: readonly PathPattern[];
  /** The existing files that the glob means. */
  readonly files: readonly string[];
}

/**
 * Turns a glob from the config into patterns that match the same files. It counts from the root; a plain path is a
 * file or a whole folder. Where no pattern is exact, the files are named instead.
 */
export function translateGlob(written: string, all: readonly string[], verdict: Verdict): Translation {
  const parts = alternativesOf(written, all).map((glob) => translatePlain(glob, all, verdict));
  return {
    patterns: parts.flatMap(({ patterns }) => patterns),
    files: [...new Set(parts.flatMap(({ files }) => files))],
  };
}

function alternativesOf(written: string, all: readonly string[]): string[] {
  const windowsStyle = !written.includes('/') && !hasFile(all, written) && /\\[\w.*]/.test(written);
  const glob = (windowsStyle ? written.replaceAll('\\', '/') : written)
    .trim()
    .replace(/^\.?\/+/, '')
    .replace(/\/+$/, '/**');
  if (glob === '' || glob === '.') return ['**'];
  if (glob.startsWith('!') || glob.split('/').includes('..')) {
    throw new PermsError(
      `the glob "${written}" has "!" or "..", which is not supported`,
      'name the paths themselves, from the root',
    );
  }
  const alternatives = hasFile(all, glob) ? [glob] : braceExpand(glob, { braceExpandMax: MOST_ALTERNATIVES + 1 });
  if (
    alternatives.length > MOST_ALTERNATIVES ||
    glob.split('/').some((name) => name.split(/\*+/).length - 1 > MOST_STARS)
  ) {
    throw new PermsError(
      `the glob "${written}" has more than ${MOST_ALTERNATIVES} alternatives or ${MOST_STARS} stars in a name`,
    );
  }
  return alternatives;
}

function translatePlain(glob: string, all: readonly string[], verdict: Verdict): Translation {
  const isFolder = hasFolder(all, glob);
  const pattern = isFolder ? folderPattern(glob) : hasFile(all, glob) ? escapePattern(glob) : glob;
  const matched = all.filter(patternMatcher(pattern));
  // A route folder such as `[id]` is meant as written where one exists.
  const hasMagic = /[?[]|[@+!*]\(/.test(glob) && matched.length === 0;
  const meant = new Minimatch(hasMagic ? glob : pattern.replace(/[?[\]()]/g, '\\$&'), {
    dot: true,
    nobrace: true,
    nocomment: true,
  });
  const files = (hasMagic ? all : matched).filter((path) => meant.match(path));
  // Rules ignore case, which errs on the safe side unless they allow.
  const isOtherCase = files.length === 0 && verdict !== 'allow' && !glob.endsWith('/*');
  if (!hasMagic && (files.length === matched.length || isOtherCase)) return { patterns: [pattern], files: matched };
  return { patterns: coverOf(all, new Set(files), verdict === 'allow' ? 'leave' : 'take'), files };
}
