// Parses a `deny` glob. On Linux, Codex searches with the glob as each command starts, and hides the files that it
// finds.

import { ANY_FOLDERS, type Glob, literalSteps, type Step } from '../../../patterns/glob.ts';
import { ONE, STAR, type Token } from '../../../patterns/wildcard.ts';
import { PermsError } from '../../../util/errors.ts';
import { isGlob, type PathRule } from '../settings/path-rule.ts';

/** It hides the files that it matches, but nothing inside a folder that it matches. */
export interface HidingGlob {
  readonly glob: Glob;
  /** The depth of the deepest path that the search finds, from `glob_scan_max_depth`. */
  readonly maxDepth: number;
  readonly rule: PathRule;
}

const TOKEN = /\\[\s\S]|\[[!^]?\]?[^\]]*\]|\*+|[\s\S]/g;
const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const MOST_ALTERNATIVES = 256;

/** A negated class is taken to match only ASCII, so that a file is never wrongly reported as hidden. */
function parseClass(text: string): Token {
  const [, negation, members = ''] = /^\[([!^]?)(.*)\]$/s.exec(text) ?? [];
  const ranges = members.match(/[\s\S](-[\s\S])?/g) ?? [];
  const has = (char: string): boolean => ranges.some((range) => range.charAt(0) <= char && char <= range.slice(-1));
  const chars = [...new Set([...PRINTABLE, ...members])].filter((char) => char !== '/' && has(char) === !negation);
  return { kind: 'set', chars: chars.join('') };
}

function parseToken(text: string): Token {
  if (text.startsWith('*')) return STAR;
  if (text === '?') return ONE;
  return text.length > 1 && text.startsWith('[') ? parseClass(text) : text.slice(-1);
}

function parseSteps(pattern: string): Step[] {
  const steps = pattern
    .split('/')
    .map((name): Step => (name === ANY_FOLDERS ? ANY_FOLDERS : (name.match(TOKEN) ?? []).map(parseToken)));
  return steps.at(-1) === ANY_FOLDERS ? [...steps, [STAR]] : steps;
}

function alternativesOf(pattern: string, rule: PathRule): string[] {
  const [open, done] = [[pattern], [] as string[]];
  for (let text = open.pop(); text !== undefined; text = open.pop()) {
    const group = /(?<!\\)\{([^{}]*)\}/.exec(text);
    if (!group) done.push(text);
    for (const choice of group?.[1]?.split(',') ?? [])
      open.push(text.slice(0, group?.index) + choice + text.slice((group?.index ?? 0) + (group?.[0].length ?? 0)));
    if (open.length + done.length > MOST_ALTERNATIVES)
      throw new PermsError(`${rule.file.path} has a glob with more than ${MOST_ALTERNATIVES} alternatives`);
  }
  return done;
}

/** The search starts in the last folder before a wildcard, and `depth` counts from there. */
export function hidingGlobs(rule: PathRule, folder: string, pattern: string, depth: number): HidingGlob[] {
  const names = pattern.split('/');
  const first = names.findIndex(isGlob);
  const start = literalSteps([folder, ...names.slice(0, first)].join('/'));
  return alternativesOf(names.slice(first).join('/'), rule).map((rest) => ({
    glob: { steps: [...start, ...parseSteps(rest)] },
    maxDepth: start.length + depth,
    rule,
  }));
}
