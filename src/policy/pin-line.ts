import type { Verdict } from '../model/verdict.ts';

/** The config text that pins a path or pattern. */
export function pinLine(access: 'edit' | 'read', globs: readonly string[], verdict: Verdict): string {
  const pins = globs.map((glob) => `${JSON.stringify(glob)}: "${verdict}"`).join(', ');
  return `"${access === 'edit' ? 'pins' : 'readPins'}": { ${pins} }`;
}
