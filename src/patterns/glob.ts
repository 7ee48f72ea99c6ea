// A parsed path pattern. Each agent's own glob syntax is read into this form, and matched here.
import { cachedFor } from '../util/collections.ts';
import { perFolder } from '../util/paths.ts';
import { exampleOf, foldCase, foldWildcard, literal, matchesWildcard, type Wildcard } from './wildcard.ts';

/** Any number of folders, or none. It is never a glob's last step. */
export const ANY_FOLDERS = '**';
export type Step = Wildcard | typeof ANY_FOLDERS;

/** One step for each name of a path. A glob that matches a folder also matches everything inside it. */
export interface Glob {
  readonly steps: readonly Step[];
  readonly foldersOnly?: boolean;
}

export function literalSteps(path: string): Step[] {
  return path.split('/').filter(Boolean).map(literal);
}

/** The glob with its letter case folded, to match against `foldedNames`. */
export const foldGlob = cachedFor((glob: Glob): Glob => {
  const steps = glob.steps.map((step) => (step === ANY_FOLDERS ? step : foldWildcard(step)));
  return { steps, foldersOnly: glob.foldersOnly };
});

const foldedFolder = perFolder((folder, nameStart) => ({
  folders: nameStart === 0 ? [] : foldCase(folder).split('/'),
  nameStart,
}));
let lastFolded = { path: '', names: [''] };

/** A path's names with their case folded. Callers try many globs on one path, so the last is kept. */
export function foldedNames(path: string): readonly string[] {
  if (path !== lastFolded.path) {
    const { folders, nameStart } = foldedFolder(path);
    lastFolded = { path, names: [...folders, foldCase(path.slice(nameStart))] };
  }
  return lastFolded.names;
}

/**
 * How many leading names of a path the glob matches: `[2]` for `src/*` on `src/a/b.ts`. Empty where it does not match.
 */
export function matchDepths({ steps, foldersOnly }: Glob, names: readonly string[]): number[] {
  let depths = [0];
  for (const step of steps) {
    const next: number[] = [];
    if (step === ANY_FOLDERS) {
      for (let depth = depths[0] ?? 0; depth < names.length; depth++) next.push(depth);
    } else {
      for (const depth of depths) {
        const name = names[depth];
        if (name !== undefined && matchesWildcard(step, name)) next.push(depth + 1);
      }
    }
    if (next.length === 0) return next;
    depths = next;
  }
  return foldersOnly ? depths.filter((depth) => depth < names.length) : depths;
}

export function matchesGlob(glob: Glob, path: string): boolean {
  return matchDepths(glob, path.split('/')).length > 0;
}

/** A path that the glob matches. */
export function examplePath({ steps, foldersOnly }: Glob): string {
  const names = steps.flatMap((step) => (step === ANY_FOLDERS ? [] : [exampleOf(step)]));
  return [...names, ...(foldersOnly ? ['x'] : [])].join('/');
}
