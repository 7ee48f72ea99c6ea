import type { Context } from '../../../model/agent.ts';
import { cachedFor } from '../../../util/collections.ts';
import { userFolder } from '../locations.ts';
import type { ClaudeRule } from '../rule.ts';

/** `source` is a single leading slash: the start folder, or in user settings `~/.claude`. */
export type AnchorKind = 'disk' | 'home' | 'source' | 'current';

export interface Anchored {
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
