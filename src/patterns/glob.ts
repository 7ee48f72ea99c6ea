import { cachedFor } from '../util/collections.ts';
import { exampleOf, foldCase, foldWildcard, literal, matchesWildcard, type Wildcard } from './wildcard.ts';

/** Any number of folders, or none. It is never a glob's last step. */
export const ANY_FOLDERS = '**';
export type Step = Wildcard | typeof ANY_FOLDERS;

/** A path pattern in no particular dialect. Where it matches a folder, it takes everything inside. */
export interface Glob {
  readonly steps: readonly Step[];
  readonly foldersOnly?: boolean;
}

export function literalSteps(path: string): Step[] {
  return path.split('/').filter(Boolean).map(literal);
}

export const foldGlob = cachedFor((glob: Glob): Glob => {
  const steps = glob.steps.map((step) => (step === ANY_FOLDERS ? step : foldWildcard(step)));
  return { steps, foldersOnly: glob.foldersOnly };
});

const latest = { path: '', names: [''], folder: '', folderNames: [] as string[] };

/** A path's names, for a folded glob. One path is mostly asked about several times, and then its neighbour is. */
export function foldedNames(path: string): readonly string[] {
  if (path === latest.path) return latest.names;
  const start = path.lastIndexOf('/') + 1;
  const folder = path.slice(0, start);
  if (folder !== latest.folder) {
    latest.folder = folder;
    latest.folderNames = foldCase(folder).split('/').slice(0, -1);
  }
  latest.path = path;
  latest.names = [...latest.folderNames, foldCase(path.slice(start))];
  return latest.names;
}

/** Each count of leading names that the glob matches exactly, in rising order. */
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
