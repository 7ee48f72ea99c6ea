// For `init --check`: nearly any new or deleted file changes which rules fit a coverage scope best. The rules that were
// written still stand as long as the figures and the config are the same, and they leave nothing unsafe open.

import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { AGENTS } from '../../agents/index.ts';
import type { Generated } from '../../agents/shared/generate/index.ts';
import { TASK_FILE } from '../../catalog/daily-commands.ts';
import { type Entry, IGNORED_EVIDENCE, identityOf, isMode } from '../../model/entry.ts';
import type { Policy, PolicyScope, ScopedFile } from '../../model/policy.ts';
import { type EditDecisions, Session } from '../../model/session.ts';
import { isLooser, type Verdict } from '../../model/verdict.ts';
import { decideEdit } from '../../policy/decide-path.ts';
import { gradeOf, percentCovered } from '../../policy/grades.ts';
import { worthIn } from '../../policy/scope.ts';
import { formatPolicy, isSamePolicyText, parsePolicy } from '../../policy/stored.ts';
import { withoutFormat } from '../../project/blocks.ts';
import { CONFIG_FILE, parseConfig } from '../../project/config.ts';
import { type Drift, driftOf } from '../../project/drift.ts';
import { type Merged, mergeEntries } from '../../project/merge.ts';
import { commitThatWrote, isShallowClone } from '../../repo/git.ts';
import { hasFile } from '../../repo/listing.ts';
import { commitTree } from '../../repo/stored-tree.ts';
import { groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isInside, nameOf, parentOf, resolvePath } from '../../util/paths.ts';
import type { Proposal } from './index.ts';
import type { Run } from './run.ts';

/** The lines of the guidance that list paths. */
const PATH_LIST = /^- Editing /;

/** Whether an entry was chosen to fit the files of its day. */
function isOfScope(entry: Entry): boolean {
  if (entry.kind !== 'rule') return isMode(entry);
  return ['coverage', 'unattended'].includes(entry.origin) || entry.evidence === IGNORED_EVIDENCE.outOfScope;
}

/** Parts the scope's entries from the rest. A sandbox repeats each deny of the scope, with the same evidence. */
function parted(entries: readonly Entry[]): { ofScope: Entry[]; others: Entry[] } {
  const evidences = new Set(entries.filter(({ origin }) => origin === 'coverage').map(({ evidence }) => evidence));
  const parts = groupBy(
    entries,
    (entry) => isOfScope(entry) || (entry.origin === 'sandbox' && evidences.has(entry.evidence)),
  );
  return { ofScope: parts.get(true) ?? [], others: parts.get(false) ?? [] };
}

/** Whether the figures are the lock's, so that none was renamed or measured anew. Deleted files do not count. */
function hasSameFigures({ lock, snapshot }: Run, { figures }: Proposal): boolean {
  const kept = [...(lock.coverage ?? [])].filter(([path]) => hasFile(snapshot.files, path));
  return isDeepStrictEqual(new Map(kept), figures);
}

/** A lock that is not committed is compared by its time. A shallow clone may not show the change at all. */
async function hasSameConfig({ snapshot: { root }, store, ownConfig, isLocal }: Run): Promise<boolean> {
  const commit = await commitThatWrote(root, store.lockFile);
  if (!commit) {
    const writtenAt = (path: string): number =>
      statSync(resolvePath(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const configs = isLocal ? [store.configFile, CONFIG_FILE] : [store.configFile];
    return configs.every((path) => writtenAt(path) <= writtenAt(store.lockFile));
  }
  const text = await (await commitTree(root, commit, () => false)).read(store.configFile);
  try {
    const then = text !== undefined && parseConfig({ path: store.configFile, text }, AGENTS);
    return isDeepStrictEqual({ ...then, lint: undefined }, { ...ownConfig, lint: undefined });
  } catch (error) {
    // It was faulty then, and has been mended.
    if (error instanceof PermsError) return false;
    throw error;
  }
}

/** Generated text cannot be made again from the lock, so what it lacks is searched for line by line. */
function lacksOnlyScope(file: string, now: string, next: string, { owned }: Merged): boolean {
  const present = withoutFormat(file, now);
  const ofScope = new Set(owned.flatMap((entry) => (entry.kind === 'rule' && isOfScope(entry) ? entry.text : [])));
  return next
    .split(/\r?\n/)
    .every((line) => ofScope.has(line) || PATH_LIST.test(line) || present.includes(withoutFormat(file, line)));
}

/** Whether the files would be up to date if `init` kept the scope's entries from the lock. */
async function differsOnlyInScope(run: Run, { merged, generated, inFolders }: Proposal): Promise<boolean> {
  const { snapshot, lock } = run;
  const owned = merged.flatMap((each) => each.owned);
  const others = (entries: readonly Entry[]): Set<string> => new Set(parted(entries).others.map(identityOf));
  if (merged.some(({ missing }) => missing.length > 0) || !isDeepStrictEqual(others(lock.entries), others(owned)))
    return false;
  for (const each of merged) {
    for (const [file, next = ''] of each.texts)
      if (!file.endsWith('.json') && !lacksOnlyScope(file, (await snapshot.read(file)) ?? '', next, each)) return false;
  }
  const inJson = (entries: readonly Entry[]): Entry[] => entries.filter(({ file }) => file.endsWith('.json'));
  const wanted = parted([...generated, ...inFolders].flatMap((each) => each.wanted)).others;
  const kept = inJson([...wanted, ...parted(lock.entries).ofScope]);
  const again = await mergeEntries(snapshot, { ...lock, entries: inJson(lock.entries) }, kept);
  return (await driftOf({ ...run, agents: AGENTS }, [again])).length === 0;
}

/** The files that the present rules leave more open than the scope permits, and than new rules would. */
function openFiles(scope: PolicyScope, now: EditDecisions, next: EditDecisions): ScopedFile[] {
  return scope.files.filter((file) => {
    const [is, wanted, worth] = [now.get(file.path), next.get(file.path), worthIn(scope, file)];
    if (!is || !wanted || worth.allow !== undefined) return false;
    if (isLooser(is.verdict, wanted.verdict) && worth[is.verdict] === undefined) return true;
    // With no rule, it asks only in the default mode.
    return !is.rule && wanted.rule !== undefined && wanted.verdict === 'ask';
  });
}

/** Whether new rules would deny better-covered files than any that is denied now, as after a rise of `denyBelow`. */
function deniesHigher({ files }: PolicyScope, now: EditDecisions, next: EditDecisions): boolean {
  const highest = (decisions: EditDecisions): number =>
    files
      .filter(({ path, grade, isFixed }) => grade === 'weak' && !isFixed && decisions.get(path)?.verdict === 'deny')
      .reduce((most, { covered, total }) => Math.max(most, percentCovered(covered, total)), -1);
  return highest(next) > highest(now);
}

async function presentDecisions({ snapshot }: Run, { session, actual }: Generated): Promise<EditDecisions> {
  const present = await Session.open(session.agent, snapshot, session.context, ['project', 'local']);
  return present.decideEdits([...actual.keys()]);
}

/**
 * Undefined where the rules are out of date. Otherwise the new source files that they leave open until the next `init`.
 * A fresh report has had its chance to measure those, so with one there may be none.
 */
export async function standingScope(run: Run, proposal: Proposal): Promise<{ unmeasured: string[] } | undefined> {
  const { policy, facts, generated, inFolders, thresholds } = proposal;
  const { scope } = policy;
  if (!scope || policy.isEnforced || !hasSameFigures(run, proposal)) return undefined;
  if (!(await differsOnlyInScope(run, proposal)) || !(await hasSameConfig(run))) return undefined;

  // A shallow clone shows no renames, so a new file may be a poorly covered one of the same name that is gone.
  const gone = [...(run.lock.coverage ?? [])].filter(
    ([path, counts]) => !hasFile(run.snapshot.files, path) && counts[1] > 0 && gradeOf(counts, thresholds) !== 'tested',
  );
  const isShallow = await isShallowClone(run.snapshot.root);
  const suspectNames = new Set(isShallow ? gone.map(([path]) => nameOf(path)) : []);
  const mayWait = ({ path, grade, isFixed }: ScopedFile): boolean =>
    !facts.coverage && grade === 'unmeasured' && !isFixed && !TASK_FILE.test(path) && !suspectNames.has(nameOf(path));
  const reports = new Set(facts.coverage?.reports.map(({ path }) => path));

  const unmeasured = new Set<string>();
  for (const each of [...generated, ...inFolders]) {
    const now = await presentDecisions(run, each);
    const open = openFiles(scope, now, each.actual).filter(({ path }) => !reports.has(path));
    // Nor does a shallow clone show a change of the config, except by its effect.
    if (!open.every(mayWait) || (isShallow && deniesHigher(scope, now, each.actual))) return undefined;
    for (const { path } of open) unmeasured.add(path);
  }
  return { unmeasured: [...unmeasured].sort() };
}

/** The policy without what follows from the files of the day. */
function fixedPart({ scope, ...policy }: Policy): string {
  return formatPolicy({ ...policy, scope: scope && { ...scope, files: [], folders: [], prose: [] } });
}

/** The hook's policy stands, like the rules, unless a figure or a limit differs or a file would get a stricter verdict. */
export async function policyDrift(run: Run, proposal: Proposal): Promise<{ drift: Drift[]; unmeasured?: string[] }> {
  const { policy, policyText, facts } = proposal;
  const file = run.store.policyFile;
  const text = await run.snapshot.read(file);
  const drift = (kind: Drift['kind'], message: string): { drift: Drift[] } => ({ drift: [{ kind, file, message }] });
  if (isSamePolicyText(text, policyText)) return { drift: [] };
  if (text === undefined) return drift('missing', 'the file is missing');
  if (policyText === undefined) return drift('stale', 'the file is no longer called for');
  const stored = parsePolicy(file, Buffer.from(text));
  const outdated = drift('changed', 'what the hook enforces is out of date');
  const { scope } = policy;
  if (!scope || fixedPart(stored) !== fixedPart(policy) || !hasSameFigures(run, proposal)) return outdated;

  const verdictIn = (each: Policy, path: string): Verdict => decideEdit(each, path)?.verdict ?? 'ask';
  const differing = scope.files.filter(({ path }) => verdictIn(stored, path) !== verdictIn(policy, path));
  const waiting = differing.filter(
    ({ grade, path }) => grade === 'unmeasured' && !facts.coverage && verdictIn(stored, path) === 'allow',
  );
  // A new source file closes its folder, and with it the styles and pictures there.
  const isExplained = ({ path, grade }: ScopedFile): boolean =>
    waiting.some(
      (each) =>
        each.path === path || (grade === 'other' && !TASK_FILE.test(path) && isInside(parentOf(each.path), path)),
    ) ||
    (verdictIn(stored, path) === 'ask' && ['test', 'prose', 'other'].includes(grade));
  return differing.every(isExplained) ? { drift: [], unmeasured: waiting.map(({ path }) => path) } : outdated;
}
