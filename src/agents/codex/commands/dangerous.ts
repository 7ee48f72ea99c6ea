import { splitShell } from '../../../shell/split.ts';
import { nameOf } from '../../../util/paths.ts';

/** Codex's own reason to ask with no rule: a forced `rm`, also behind `sudo`, `env`, `trap` or a shell. */
export function isForcedRemoval(words: readonly string[]): boolean {
  let start = 0;
  while (/^(sudo|env)$/.test(nameOf(words[start] ?? ''))) {
    const isEnv = nameOf(words[start++] ?? '') === 'env';
    while (isEnv && /^(\w+=|-i$|--ignore-environment$|--$)/.test(words[start] ?? '')) start++;
  }
  const [program = '', ...rest] = words.slice(start);
  const isShell = /^(ba|z)?sh$/.test(nameOf(program)) && /^-l?c$/.test(rest[0] ?? '') && rest.length === 2;
  const code = isShell ? rest[1] : program === 'trap' ? rest[0] : undefined;
  if (code !== undefined)
    return splitShell(code).commands.some((inner) => isForcedRemoval(inner.words.map(({ value }) => value)));
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  return nameOf(program) === 'rm' && options.some((word) => word === '--force' || /^-(?!-).*f/.test(word));
}
