// People write minimatch globs in the config, and a policy's patterns have only `*` and `**`. This translates them.
import { Minimatch } from 'minimatch';
import type { PathPattern } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { expandBraces } from '../patterns/braces.ts';
import { buildTree, nodePattern } from '../patterns/file-tree.ts';
import { escapePattern, folderPattern } from '../patterns/path-pattern.ts';
import { chooseRules, placementBonus } from '../patterns/tree-chooser.ts';
import { foldCase } from '../patterns/wildcard.ts';
import { hasFile, hasFolder } from '../repo/listing.ts';
import { PermsError } from '../util/errors.ts';
import { filesMatching } from './lookup.ts';

export interface Translation {
  readonly patterns: readonly PathPattern[];
  /** The existing files that the glob means. */
  readonly files: readonly string[];
}

export interface Alternative extends Translation {
  /** The narrowest single pattern that matches every path that the glob could, such as `v*.ts` for `v[12].ts`. */
  readonly bound: PathPattern;
  /** False where `patterns` only name the files that exist now. */
  readonly isExact: boolean;
}

/** One translation for each choice in the glob's braces. */
export function translateAlternatives(written: string, all: readonly string[], verdict: Verdict): Alternative[] {
  return alternativesOf(written, all).map((glob) => translateBraceless(glob, all, verdict));
}

/**
 * Turns a glob from the config into patterns that match the same files. It counts from the root; a plain path is a
 * file or a whole folder. Where no pattern is exact, the files are named instead.
 */
export function translateGlob(written: string, all: readonly string[], verdict: Verdict): Translation {
  return joined(translateAlternatives(written, all, verdict));
}

/** The globs of a feature scope, which are to be allowed. */
export function translateAll(globs: readonly string[], all: readonly string[]): Translation {
  return joined(globs.flatMap((glob) => translateAlternatives(glob, all, 'allow')));
}

function joined(parts: readonly Translation[]): Translation {
  return {
    patterns: parts.flatMap(({ patterns }) => patterns),
    files: [...new Set(parts.flatMap(({ files }) => files))],
  };
}

function alternativesOf(written: string, all: readonly string[]): string[] {
  if (written.trim() === '') throw new PermsError('a glob in the config is empty', 'for every file, write "**"');
  if (/^(?:\/\/|[a-z]:[\\/]|\$\{?HOME\b|(?:Edit|Read|Write)\(.*\)$)/i.test(written.trim()) && !hasFile(all, written)) {
    throw new PermsError(
      `the glob "${written}" is not a path in the repository`,
      'write a path from the root, such as "src/**", or from home, such as "~/.aws/**"',
    );
  }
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
  return expandBraces(written, [glob], hasFile(all, glob));
}

function translateBraceless(glob: string, all: readonly string[], verdict: Verdict): Alternative {
  const isFolder = hasFolder(all, glob);
  const pattern = isFolder ? folderPattern(glob) : hasFile(all, glob) ? escapePattern(glob) : glob;
  const matched = filesMatching(pattern, all);
  // A route folder such as `[id]` is meant as written where one exists.
  const hasMagic = /[?[]|[@+!*]\(/.test(glob) && matched.length === 0;
  const matcher = new Minimatch(hasMagic ? glob : pattern.replace(/[?[\]()]/g, '\\$&'), {
    dot: true,
    nobrace: true,
    nocomment: true,
  });
  const files = (hasMagic ? all : matched).filter((path) => matcher.match(path));
  // Rules ignore case, which errs on the safe side unless they allow.
  const isOtherCase = files.length === 0 && verdict !== 'allow' && !glob.endsWith('/*');
  if (!hasMagic && (files.length === matched.length || isOtherCase))
    return { patterns: [pattern], files: matched, bound: pattern, isExact: true };
  const bound = hasMagic ? glob.replace(/[^/]+/g, withStars) : pattern;
  const cover = coverOf(all, new Set(files), verdict === 'allow' ? 'leave' : 'take');
  // A folder whose files all happen to match must not allow the next file put there.
  const patterns =
    verdict === 'allow' && !bound.endsWith('/**')
      ? cover.flatMap((each) => (each.endsWith('/**') ? filesMatching(each, files).map(escapePattern) : each))
      : cover;
  return { patterns, files, bound, isExact: false };
}

/** Replaces each `?`, character class and group by a star. */
function withStars(name: string): string {
  return name === '**' ? name : name.replace(/[?@+!*]\(.*\)|\[.+\]|\?/g, '*').replace(/\*+/g, '*');
}

/**
 * The fewest folders and files that contain the chosen files and none of the others. Rules ignore case, so where
 * `a.ts` is chosen and `A.ts` is not, `onClash` says whether to take both or leave both.
 */
export function coverOf(all: readonly string[], chosen: ReadonlySet<string>, onClash: 'take' | 'leave'): PathPattern[] {
  const folded = new Set([...chosen].map(foldCase));
  const choices = chooseRules(
    buildTree(
      all.map((path) => ({ path })),
      foldCase,
    ),
    {
      start: false,
      moves: (node, isTaken) =>
        isTaken || node.path === '' ? [] : [{ to: true, cost: 1, bonus: placementBonus(node, true, false) }],
      worth({ path }, isTaken) {
        if (!isTaken) return 0;
        if (chosen.has(path)) return 1;
        return onClash === 'take' && folded.has(foldCase(path)) ? 0 : undefined;
      },
    },
    Infinity,
  );
  return (choices ?? []).map(({ node }) => nodePattern(node));
}
