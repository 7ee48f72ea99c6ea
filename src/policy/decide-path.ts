// The policy's own verdict on editing or reading a path, which counts from the root or from home after `~/`.
import { TASK_FILE } from '../catalog/daily-commands.ts';
import type { FileGrade, PathEntry, Policy, PolicyDecision, PolicyScope, ScopedFile } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { cachedFor } from '../util/collections.ts';
import { foldersAbove } from '../util/paths.ts';
import { percent } from '../util/words.ts';
import { editEntryFinder } from './lookup.ts';
import { isInFeatures, scopedFile } from './scope.ts';

const OUTSIDE_SCOPE: PolicyDecision = { verdict: 'ask', reason: { origin: 'mode', evidence: 'outside the scope' } };
const HIDDEN = /(^|\/)\./;

export function strictest<Item extends { readonly verdict: Verdict }>(items: readonly Item[]): Item | undefined {
  return items.find(({ verdict }) => verdict === 'deny') ?? items.find(({ verdict }) => verdict === 'ask') ?? items[0];
}

function entryOn(entries: readonly PathEntry[], path: string): PathEntry | undefined {
  const matches = (pattern: string): boolean =>
    pattern.startsWith('~/') === path.startsWith('~/') && patternMatcher(pattern)(path);
  return strictest(entries.filter(({ pattern, except = [] }) => matches(pattern) && !except.some(matches)));
}

export function decideRead({ paths }: Policy, path: string): PolicyDecision | undefined {
  return entryOn(
    paths.filter(({ access }) => access === 'read'),
    path,
  );
}

const finderOf = cachedFor(editEntryFinder);
const proseEntries = cachedFor((prose: PolicyScope['prose']) => prose.flatMap(({ allow, asks }) => [allow, ...asks]));
const foldersByPath = cachedFor(
  (folders: PolicyScope['folders']) => new Map(folders.map(({ path, isOpen }) => [path, isOpen])),
);

function byCoverage(verdict: Verdict, evidence: string, needsTests = false): PolicyDecision {
  return { verdict, reason: { origin: 'coverage', evidence }, needsTests };
}

const BY_GRADE: Partial<Record<FileGrade, PolicyDecision>> = {
  tested: byCoverage('allow', 'well tested'),
  test: byCoverage('allow', 'a test'),
  prose: byCoverage('allow', 'prose'),
  support: byCoverage('ask', 'an example or a test helper'),
  unmeasured: byCoverage('ask', 'source that no report measures', true),
  instructions: byCoverage('ask', "an agent's instructions"),
};

/** `file` is undefined for a new file, which is judged by its name and its folder. */
export function decideInScope(scope: PolicyScope, path: string, file: ScopedFile | undefined): PolicyDecision {
  const decision = (): PolicyDecision => {
    if (file?.grade === 'weak' || file?.grade === 'middling')
      return byCoverage(file.grade === 'weak' ? 'deny' : 'ask', `${percent(file.covered, file.total)}% covered`, true);
    const graded = (file && BY_GRADE[file.grade]) ?? finderOf(scope.instructions)(path);
    if (graded) return graded;
    if (TASK_FILE.test(path)) return byCoverage('ask', 'a file that defines tasks');
    const named = file ? undefined : (finderOf(proseEntries(scope.prose))(path) ?? finderOf(scope.newTests)(path));
    // Some tool may act on a hidden file, as on `.npmrc` or `.git`.
    if (HIDDEN.test(path) && !(named && /^\.[^/]+\/[^/.][^/]*$/.test(path) && named.pattern.startsWith('.')))
      return OUTSIDE_SCOPE;
    if (named) return named;
    const known = foldersByPath(scope.folders);
    const nearest = foldersAbove(path).findLast((folder) => known.has(folder));
    return nearest && known.get(nearest)
      ? byCoverage('allow', 'in a well-tested folder')
      : byCoverage('ask', 'new or unmeasured, in a folder that is not all well tested');
  };
  const decided = decision();
  return decided.verdict === 'allow' && !isInFeatures(scope, path) ? OUTSIDE_SCOPE : decided;
}

export function decideEdit({ paths, scope, isScoped, isUnattended }: Policy, path: string): PolicyDecision | undefined {
  if (path.startsWith('~/')) {
    // What may not be read may not be edited either.
    const entries = paths.filter(({ access, verdict }) => access === 'edit' || verdict === 'deny');
    return entryOn(entries, path);
  }
  const entry = finderOf(paths)(path);
  if (entry) return entry;
  if (scope) return decideInScope(scope, path, scopedFile(scope, path));
  return isScoped || isUnattended ? OUTSIDE_SCOPE : undefined;
}
