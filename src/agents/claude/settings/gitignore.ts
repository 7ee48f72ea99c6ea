// Reads and writes gitignore patterns, which Claude Code matches with the package `ignore`. Ordinary patterns are
// parsed into globs here, because `compare` can reason about a glob and no run of stars can make one hang. A property
// test checks that the two readings agree.

import type { PathPattern } from '../../../model/policy.ts';
import { ANY_FOLDERS, type Glob, type Step } from '../../../patterns/glob.ts';
import { patternSteps } from '../../../patterns/path-pattern.ts';
import { literal, ONE, STAR, type Token, type Wildcard } from '../../../patterns/wildcard.ts';

const SPECIAL = /[*?[\\]/;
const TOKEN = /\\[\s\S]?|\[[^\][\\]*\]|\*+|[\s\S]/g;
const PLAIN_ESCAPE = /^\\[[\]*!#$.|+(){}^@ -]$/;
const PLAIN_CLASS = /^\[((?:[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|[\w!.,^@~])+-?)\]$/;

/** Undefined for a pattern that depends on a quirk of `ignore`. The line must not be negated, blank or a comment. */
export function parseGitignore(line: string): Glob | undefined {
  if (/(\\\*?|\/)\s+$|^\uFEFF|[\r\n\u2028\u2029]|\\\[[^/]*\?|\\\[.*(?<!\\)\[|\*{3}|\*\*\/\*\*/.test(line))
    return undefined;
  const pattern = line.trimEnd();
  const foldersOnly = pattern.endsWith('/');
  const body = foldersOnly ? pattern.slice(0, -1) : pattern;
  const names = body.replace(/^\//, '').split('/');
  const steps: Step[] = body.includes('/') ? [] : [ANY_FOLDERS];
  for (const [index, name] of names.entries()) {
    if (name === '**' && index < names.length - 1) {
      steps.push(ANY_FOLDERS);
      continue;
    }
    if (name !== '' && !SPECIAL.test(name)) {
      steps.push(literal(name));
      continue;
    }
    const tokens = (name.match(TOKEN) ?? []).map(parseToken);
    if (name === '' || (name === '**' && foldersOnly) || !tokens.every((token) => token !== undefined))
      return undefined;
    steps.push(tokens);
  }
  return { steps, foldersOnly };
}

function parseToken(text: string): Token | undefined {
  if (text.startsWith('*')) return STAR;
  if (text === '?') return ONE;
  if (text.startsWith('\\')) return PLAIN_ESCAPE.test(text) ? text.charAt(1) : undefined;
  if (!text.startsWith('[')) return text;
  const members = PLAIN_CLASS.exec(text)?.[1];
  return members === undefined ? undefined : { kind: 'set', chars: members.replace(/(.)-(.)/g, charsInRange) };
}

function charsInRange(_: string, first: string, last: string): string {
  const [from, to] = [first.charCodeAt(0), last.charCodeAt(0)];
  return String.fromCharCode(...Array.from({ length: Math.max(0, to - from + 1) }, (_each, index) => from + index));
}

/** No escape makes `ignore` take these literally, or they cannot be told from a name that is not UTF-8. */
const UNSPELLABLE = /[?\\\p{Cc}\u2028\u2029\uFFFD]/u;

interface Spelling {
  /** In gitignore's dialect, without an anchor. */
  readonly text: string;
  /** False where it also matches other names. That is safe in a deny, and never in an allow. */
  readonly isExact: boolean;
}

/** Writes a pattern of the policy for a rule. `app/[id]` becomes `app/\[id\]`. */
export function spellPattern(pattern: PathPattern): Spelling {
  let isExact = true;
  const spellName = (name: Wildcard): string =>
    name
      .map((token, index) => {
        if (typeof token !== 'string') return '*';
        if (!UNSPELLABLE.test(token) && !(index === name.length - 1 && /[\s*]/.test(token))) {
          return token.replace(/[[\]*]/, '\\$&');
        }
        isExact = false;
        // After an escaped bracket, `ignore` misreads a question mark.
        return name.includes('[') ? '*' : '?';
      })
      .join('')
      .replace(/(?<!\\)\*+/g, '*');
  const text = patternSteps(pattern)
    .map((step) => (step === ANY_FOLDERS ? step : spellName(step)))
    .join('/');
  return { text, isExact };
}
