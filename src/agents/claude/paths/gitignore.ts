// Claude Code matches paths with the package `ignore`. Ordinary patterns are read into globs here, which `compare`
// can reason about and which no run of stars can hang. A property test holds the two readings equal.
import { ANY_FOLDERS, type Glob, type Step } from '../../../patterns/glob.ts';
import { literal, ONE, STAR, type Token } from '../../../patterns/wildcard.ts';

const SPECIAL = /[*?[\\]/;
const TOKEN = /\\[\s\S]?|\[[^\][\\]*\]|\*+|[\s\S]/g;
const PLAIN_ESCAPE = /^\\[[\]*!#$.|+(){}^@ -]$/;
const PLAIN_CLASS = /^\[((?:[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|[\w!.,^@~])+-?)\]$/;

/** Undefined for a pattern that leans on a quirk of `ignore`. It must not be negated, blank or a comment. */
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
