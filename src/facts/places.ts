import type { PathPattern } from '../model/policy.ts';
import { escapePattern } from '../patterns/path-pattern.ts';
import { filesIn } from '../repo/listing.ts';
import { compareText, getOrCreate, groupBy } from '../util/collections.ts';
import { foldersAbove, isInside, joinPath, nameOf, parentOf } from '../util/paths.ts';

export interface GuardedPlace {
  pattern: PathPattern;
  /** Such as "GitHub Actions" or "Terraform". */
  what: string;
  /** The existing files that the pattern stands for. */
  files: string[];
}

/** A file, or a whole folder, that is to be guarded. */
export interface Find {
  readonly path: string;
  readonly what: string;
  readonly isFolder?: boolean;
  /** Its name, or a glob such as `*.tf`, where that would mean the same in other folders too. */
  readonly recursAs?: PathPattern | undefined;
}

/** Fewer finds than this keep their literal paths, which are the only ones that a sandbox enforces. */
const WIDELY = 5;
const CASE_BIT = 0x20;

/** Few sorted patterns that take the finds and no other existing file, even when case is ignored. */
export function placesOf(finds: readonly Find[], files: readonly string[]): GuardedPlace[] {
  const folders = new Set(finds.filter((find) => find.isFolder).map((find) => find.path));
  const outermost = finds.filter(({ path }) => !foldersAbove(path).some((folder) => folders.has(folder)));
  const filesOf = (find: Find): readonly string[] => (find.isFolder ? filesIn(files, find.path) : [find.path]);
  const place = (pattern: string, group: readonly Find[]): GuardedPlace => ({
    pattern: group[0]?.isFolder ? `${pattern}/**` : pattern,
    what: (group[0] as Find).what,
    files: group.flatMap(filesOf).sort(),
  });

  const groups = [...groupBy(outermost, (find) => `${find.isFolder}/${find.what}/${find.recursAs ?? ''}`).values()];
  const recurs = (group: readonly Find[]): boolean => group.length >= WIDELY && group[0]?.recursAs !== undefined;
  const globs = groups.filter(recurs).map((group) => group[0]?.recursAs as string);
  const strangers = strangersTo(globs, files, new Set(outermost.flatMap(filesOf)));

  const cover = (group: Find[], folder: string, others: readonly string[]): GuardedPlace[] => {
    if (!recurs(group)) return group.map((find) => place(escapePattern(find.path), [find]));
    const glob = group[0]?.recursAs as string;
    const scope = folder.toLowerCase();
    const near = others.filter((path) => isInside(scope, path));
    const stepOf = ({ path }: Find): string => foldersAbove(path).find((above) => above.length > folder.length) ?? '';
    const bySubfolder = groupBy(group, stepOf);
    const isFlat = bySubfolder.size === 1 && bySubfolder.has('');
    if (near.length === 0 && bySubfolder.size > 1) return [place(joinPath(escapePattern(folder), `**/${glob}`), group)];
    if (isFlat && !near.some((path) => parentOf(path) === scope)) {
      return [place(joinPath(escapePattern(folder), glob), group)];
    }
    if (isFlat) return group.map((find) => place(escapePattern(find.path), [find]));
    return [...bySubfolder].flatMap(([subfolder, part]) => cover(part, subfolder || folder, near));
  };
  return groups
    .flatMap((group) => cover(group, '', [...(strangers.get(group[0]?.recursAs?.toLowerCase() ?? '') ?? [])]))
    .sort((a, b) => compareText(a.pattern, b.pattern));
}

/** For each glob, the files and folders that it would take although they were not found. All in lower case. */
function strangersTo(globs: string[], files: readonly string[], found: ReadonlySet<string>): Map<string, Set<string>> {
  const strangers = new Map<string, Set<string>>();
  if (globs.length === 0) return strangers;
  const wanted = new Set(globs.map((glob) => glob.toLowerCase()));
  // Few names end as a wanted one does, so most are passed over without being copied.
  const endingAt = (text: string, end: number): number =>
    ((text.charCodeAt(end - 2) | CASE_BIT) << 16) | text.charCodeAt(end - 1) | CASE_BIT;
  const endings = new Set(globs.map((glob) => endingAt(glob, glob.length)));
  const note = (path: string, end: number): void => {
    if (!endings.has(endingAt(path, end)) || found.has(path)) return;
    const stranger = path.slice(0, end).toLowerCase();
    const name = nameOf(stranger);
    for (const glob of [name, `*${name.slice(name.lastIndexOf('.'))}`]) {
      if (wanted.has(glob)) getOrCreate(strangers, glob, () => new Set()).add(stranger);
    }
  };
  for (const path of files) {
    note(path, path.length);
    for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) note(path, end);
  }
  return strangers;
}

/** A name that can recur as a pattern as it stands: in ASCII, whose cases every agent folds alike. */
export function plainName(path: string): PathPattern | undefined {
  const name = nameOf(path);
  return /^[\w.-]{2,}$/.test(name) ? name : undefined;
}
