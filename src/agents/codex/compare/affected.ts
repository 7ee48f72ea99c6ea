import type { PathKind } from '../../../model/call.ts';
import type { CodexSettings } from '../settings.ts';

/** Command rules bear on no path, so while each config.toml stays as it is, no file is decided differently. */
export function affected(before: CodexSettings, after: CodexSettings): () => readonly PathKind[] {
  const groundOf = ({ layers, pathRules, refusal }: CodexSettings): string =>
    JSON.stringify([layers.map(({ path, text }) => [path, text]), pathRules.map(({ text }) => text), refusal?.message]);
  const kinds: PathKind[] = groundOf(before) === groundOf(after) ? [] : ['read', 'edit', 'script'];
  return () => kinds;
}
