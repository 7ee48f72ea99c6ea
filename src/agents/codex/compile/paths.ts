// Writes the `deny` rules, which hide a path from reading.

import type { Loss } from '../../../model/agent.ts';
import type { PathEntry, PathPattern, Policy } from '../../../model/policy.ts';
import { ANY_FOLDERS } from '../../../patterns/glob.ts';
import { patternMatcher, patternSteps } from '../../../patterns/path-pattern.ts';
import { extensionOf } from '../../../util/paths.ts';
import { lossOn } from '../../shared/compile.ts';
import { globsExcluding, lossesOf } from '../../shared/globs-excluding.ts';

interface Hidden {
  readonly path: string;
  readonly entry: PathEntry;
}

/** A character that Codex cannot take literally becomes any character, which hides more and never less. */
function spell(pattern: PathPattern): string {
  return patternSteps(pattern.replace(/(?<=.)\/\*\*$/, (end) => (/(?<!\\)\*./.test(pattern.slice(0, -2)) ? end : '')))
    .map((step) =>
      step === ANY_FOLDERS
        ? step
        : step.map((token) => (typeof token === 'string' ? token.replace(/[*?[\]{}\\\p{Cc}]/u, '?') : '*')).join(''),
    )
    .join('/');
}

/** A glob hides only files, but a pin such as `secret*` may mean a folder, so the files below it are hidden too. */
function spellings({ pattern, reason }: PathEntry): string[] {
  const path = spell(pattern);
  return reason.origin === 'pin' && /[*?]/.test(path) && !path.endsWith('**') ? [path, `${path}/**`] : [path];
}

/**
 * One glob for every file with this name's extension, apart from the name itself. For `ab.pem` that is a name that
 * ends otherwise (`*[!b].pem`, `*[!a]b.pem`), a shorter one (`.pem`, `b.pem`) or a longer one (`?*ab.pem`).
 */
function extensionExcept(name: string): string {
  const others = [...name.slice(0, name.lastIndexOf('.'))].flatMap((letter, index) => {
    const ending = name.slice(index + 1);
    return [`*[!${letter}]${ending}`, ending];
  });
  return `**/{${[`?*${name}`, ...others].join(',')}}`;
}

/**
 * Where two hidden paths lie in one missing folder, such as `~/.cargo`, every approved request to leave the sandbox
 * fails on Linux. A glob mounts only what exists, so the second file is written as one: `credential[s]`.
 */
function withOneMountPerFolder(hidden: readonly Hidden[]): Hidden[] {
  const folders = new Set<string>();
  return hidden.map(({ path, entry }) => {
    const folder = entry.reason.origin === 'secret' && /^(~\/[^*]+)\/[\w.-]*\w$/.exec(entry.pattern)?.[1];
    if (!folder) return { path, entry };
    if (folders.has(folder)) return { path: path.replace(/\w$/, '[$&]'), entry };
    folders.add(folder);
    return { path, entry };
  });
}

/** Codex globs have no exceptions, so to leave `.env.example` readable this writes several that together miss it. */
export function hiddenPaths(
  { paths, builds = [] }: Pick<Policy, 'paths' | 'builds'>,
  files: readonly string[],
): { hidden: Hidden[]; losses: Loss[] } {
  const reads = paths.filter(({ access, verdict }) => access === 'read' && verdict !== 'allow');
  const asks = reads.filter(({ verdict }) => verdict === 'ask').map(({ pattern }) => pattern);
  const losses = lossOn(asks, 'It cannot ask before reading, so these are hidden');
  const hidden = reads.flatMap((entry) => {
    const reader = builds.find(({ publicFile }) => publicFile && entry.pattern === `**/*.${extensionOf(publicFile)}`);
    if (reader?.publicFile && entry.reason.origin === 'secret') {
      const message = `${reader.tool} needs ${reader.publicFile}, so files of that name stay readable`;
      losses.push({ message, paths: [] });
      return [{ path: extensionExcept(reader.publicFile), entry }];
    }
    const excluding = globsExcluding(entry, files, (letters) => `[!${letters.join('')}]`);
    losses.push(...lossesOf(excluding));
    return (excluding.globs.length > 0 ? excluding.globs : spellings(entry)).map((path) => ({ path, entry }));
  });
  return { hidden: withOneMountPerFolder(hidden), losses };
}

/** Whether the policy keeps a file of the repository from being read. */
export function hiddenMatcher(paths: readonly PathEntry[]): (path: string) => boolean {
  const entries = paths
    .filter(({ access, verdict }) => access === 'read' && verdict !== 'allow')
    .map(({ pattern, except = [] }) => ({ matches: patternMatcher(pattern), excepted: except.map(patternMatcher) }));
  return (path) => entries.some(({ matches, excepted }) => matches(path) && !excepted.some((test) => test(path)));
}
