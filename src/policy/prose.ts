// The patterns that free prose under a coverage scope. Each names a file or an extension, never a whole folder, so that
// none reaches a script or a setting that lies among the docs or is added there.
import { routineKind } from '../facts/file-kind.ts';
import { docsFolderOf, translationsFolderOf } from '../facts/prose.ts';
import type { PathEntry, PathPattern, ProseGroup } from '../model/policy.ts';
import { escapePattern, patternMatcher } from '../patterns/path-pattern.ts';
import { filesIn } from '../repo/listing.ts';
import { groupBy, sumOf } from '../util/collections.ts';
import { nameOf, parentOf } from '../util/paths.ts';
import { type GradedFile, gradedFileAt } from './grades.ts';
import { editEntry } from './guards.ts';
import { editEntryFinder } from './lookup.ts';

/** A pattern that matches more files than this which are not prose gives way to narrower ones. */
const MOST_EXCEPTIONS = 3;

interface Place {
  readonly folder: string;
  /** From the folder. */
  readonly glob: PathPattern;
  /** The folder is there for prose, so a single file earns the pattern. */
  readonly isOwn?: boolean;
}

function anyOfExtension(path: string): PathPattern | undefined {
  return /\.\w+$/.exec(path)?.[0].replace('.', '*.');
}

/** The ways to group a file with others, the widest first. */
const PLACES: readonly ((path: string) => Place | undefined)[] = [
  (path) => {
    const folder = routineKind(path) === 'translation' ? translationsFolderOf(path) : docsFolderOf(path);
    const name = anyOfExtension(path);
    return folder && name && name !== '*.txt' ? { folder, glob: `**/${name}`, isOwn: true } : undefined;
  },
  (path) => {
    const [folder, name] = [parentOf(path), anyOfExtension(path)];
    // Elsewhere, a new file with that extension may be a setting.
    const isSafe = name && !/txt|xml|json|ya?ml|toml|ini|properties/i.test(name);
    return folder && isSafe ? { folder, glob: name, isOwn: folder === '.changeset' } : undefined;
  },
  (path) => {
    const [folder = '', ...rest] = path.split('/');
    return rest.length > 0 ? { folder, glob: `**/${escapePattern(nameOf(path))}` } : undefined;
  },
];

/** Roughly how often work touches a file. */
function weightOf(path: string): number {
  const isTop = !path.includes('/');
  if (routineKind(path) === 'changelog') return isTop ? 1000 : 5;
  if (isTop) return /^readme\.\w+$/i.test(path) ? 500 : 2;
  return docsFolderOf(path) && /\.(md|rst|adoc)$/.test(path) ? 3 : 1;
}

function groupOf(pattern: PathPattern, files: string[], exceptions: readonly string[] = []): ProseGroup {
  const kinds = { changelog: 'a changelog', translation: 'translations', docs: 'prose', lockfile: 'prose' };
  return {
    allow: editEntry('allow', 'coverage', pattern, kinds[routineKind(files[0] as string) ?? 'docs']),
    asks: exceptions.map((path) => editEntry('ask', 'coverage', escapePattern(path), 'is not prose')),
    files,
  };
}

/** Every prose file is in one group, and the most useful group comes first. `guards` ask for instructions by name. */
export function proseGroups(gradedFiles: readonly GradedFile[], guards: readonly PathEntry[]): ProseGroup[] {
  const all = gradedFiles.map(({ path }) => path);
  const left = new Set(gradedFiles.filter(({ grade, fixed }) => grade === 'prose' && !fixed).map(({ path }) => path));
  const guardFor = editEntryFinder(guards);
  const isException = (path: string): boolean => {
    const { grade, fixed } = gradedFileAt(gradedFiles, path) as GradedFile;
    return grade !== 'prose' && grade !== 'test' && !fixed && !guardFor(path);
  };
  const groups: ProseGroup[] = [];
  for (const placeOf of PLACES) {
    const placed = [...left].flatMap((path) => {
      const place = placeOf(path);
      return place ? { path, ...place, pattern: `${escapePattern(place.folder)}/${place.glob}` } : [];
    });
    for (const [pattern, members] of groupBy(placed, (each) => each.pattern)) {
      const { folder, isOwn } = members[0] as Place;
      if (members.length < 2 && !isOwn) continue;
      const exceptions = filesIn(all, folder).filter(patternMatcher(pattern)).filter(isException);
      if (exceptions.length > Math.min(MOST_EXCEPTIONS, members.length)) continue;
      const files = members.map(({ path }) => path);
      groups.push({ ...groupOf(pattern, files, exceptions), folder: isOwn ? folder : undefined });
      for (const path of files) left.delete(path);
    }
  }
  // An agent that ignores case would take `readme.md` for `README.md`.
  const twins = left.size > 0 ? groupBy(all, (path) => path.toLowerCase()) : undefined;
  for (const path of left)
    if (!twins?.get(path.toLowerCase())?.some(isException)) groups.push(groupOf(escapePattern(path), [path]));
  const weights = new Map(groups.map((group) => [group, sumOf(group.files, weightOf)]));
  return groups.sort((a, b) => (weights.get(b) as number) - (weights.get(a) as number));
}
