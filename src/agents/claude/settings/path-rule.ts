// What the content of an `Edit(…)` or `Read(…)` rule means: an anchor, which says from which folder it counts, and then
// a gitignore pattern.
import ignore from 'ignore';
import type { Context } from '../../../model/agent.ts';
import { locationOf } from '../../../model/settings.ts';
import type { Glob } from '../../../patterns/glob.ts';
import { cachedFor } from '../../../util/collections.ts';
import { PermsError } from '../../../util/errors.ts';
import { parseGitignore } from './gitignore.ts';
import { userFolder } from './locations.ts';
import type { ClaudeRule } from './rule.ts';

/**
 * `disk` is `//x` and `home` is `~/x`. `source` is `/x`, which counts from the start folder, or from `~/.claude` in
 * user settings. `current` is `x` or `./x`.
 */
type AnchorKind = 'disk' | 'home' | 'source' | 'current';

interface Anchored {
  readonly kind: AnchorKind;
  /** In gitignore's dialect. It starts with a slash unless the kind is `current`. */
  readonly pattern: string;
}

export function splitAnchor(content: string): Anchored {
  const anchored = (kind: AnchorKind, pattern: string): Anchored => ({
    kind,
    pattern: pattern.replace(/\/{2,}/g, '/'),
  });
  if (content.startsWith('//')) return anchored('disk', content);
  if (content.startsWith('~/')) return anchored('home', content.slice(1));
  if (content.startsWith('/')) return anchored('source', content);
  return anchored('current', content.replace(/^\.\//, ''));
}

export const anchoredOf = cachedFor((rule: ClaudeRule): Anchored => splitAnchor(rule.content ?? ''));

/** The absolute folder that a path rule counts from, and the rest of its pattern. */
export function anchorOf(rule: ClaudeRule, context: Context): Anchored & { readonly base: string } {
  const { kind, pattern } = anchoredOf(rule);
  if (kind === 'disk') return { kind, pattern, base: '/' };
  if (kind === 'home') return { kind, pattern, base: context.home };
  return { kind, pattern, base: kind === 'source' && rule.file.scope === 'user' ? userFolder(context) : context.cwd };
}

/** On Windows, rules spell `C:/x` as `/c/x`. */
export function ruleSpelling(path: string): string {
  return path.charAt(1) === ':' ? `/${path.charAt(0).toLowerCase()}${path.slice(2)}` : path;
}

/** An irregular pattern is one that only the package `ignore` can match. Each star multiplies the time that takes. */
const MOST_IRREGULAR_STARS = 3;

interface RulePattern {
  readonly negated: boolean;
  /** The line that `ignore` gets, without its `!`. Undefined where that is blank or a comment. */
  readonly line: string | undefined;
  /** Undefined where only `ignore` can say what the line matches. */
  readonly glob: Glob | undefined;
}

export const patternOf = cachedFor((rule: ClaudeRule): RulePattern => {
  const { pattern } = anchoredOf(rule);
  const negated = pattern.startsWith('!');
  const line = gitignoreLine(negated ? pattern.slice(1) : pattern, rule.verdict === 'allow');
  if (line.trim() === '' || (line.startsWith('#') && !negated)) return { negated, line: undefined, glob: undefined };
  const glob = parseGitignore(line);
  if (!glob && line.split(/\*+/).length - 1 > MOST_IRREGULAR_STARS) {
    throw new PermsError(
      `${locationOf(rule)}: a path with unusual escapes or brackets may have at most ${MOST_IRREGULAR_STARS} stars`,
      'write the path with forward slashes, and split it into several rules',
    );
  }
  return { negated, line, glob };
});

/**
 * The line that Claude Code hands to `ignore`. It drops a final `/**`, so the deny `src/**` becomes `src` and matches
 * at any depth. Only an allow is anchored again, as `/src`.
 */
function gitignoreLine(pattern: string, isAllow: boolean): string {
  if (pattern === '/**') return '**';
  if (!pattern.endsWith('/**')) {
    // A deny takes a last `\*` for a star, as `ignore` does. An allow takes it as written.
    if (pattern.endsWith('\\*') && !isAllow) return `${pattern.slice(0, -2)}*`;
    return isAllow ? pattern : pattern.replace(/^#/, '\\#');
  }
  const folder = pattern.slice(0, -'/**'.length);
  return isAllow && !folder.includes('/') ? `/${folder}` : folder.replace(/^#/, '\\#');
}

/** Matches a line that has no glob. Gives the depths at which it matches: [1, 2] if it matches both `a/` and `a/b`. */
export function irregularMatcher(line: string): (names: readonly string[]) => number[] {
  const matcher = ignore({ allowRelativePaths: true }).add(line.replace(/^[!#]/, '\\$&'));
  return (names) => {
    const prefixes = names.map(
      (_, index) => names.slice(0, index + 1).join('/') + (index + 1 < names.length ? '/' : ''),
    );
    try {
      return prefixes.flatMap((prefix, index) => (matcher.ignores(prefix) ? [index + 1] : []));
    } catch (error) {
      // Some lines become a regular expression that does not compile, and so match nothing.
      if (error instanceof SyntaxError) return [];
      throw error;
    }
  };
}
