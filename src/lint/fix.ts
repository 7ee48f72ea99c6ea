// Turns findings into edits, and proves which are safe: `--fix` writes only edits that loosen no verdict.

import { amended, asIfLoaded, compareInEveryMode, isGenerated } from '../agents/shared/linting.ts';
import { mayLoosen } from '../model/comparison.ts';
import type { Finding } from '../model/lint.ts';
import { Session } from '../model/session.ts';
import type { Rule, Scope } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { withChanges } from '../repo/overlay.ts';
import { groupBy } from '../util/collections.ts';
import { isAbsolute } from '../util/paths.ts';
import { applyEdits, type TextEdit } from '../util/source-file.ts';
import type { LoadedProject } from './project.ts';
import type { CheckedFinding } from './run.ts';

export interface Fix {
  readonly edits: readonly TextEdit[];
  /** It loosens no verdict in any mode, including those on what a script may write. */
  readonly safe: boolean;
}

/** The sessions that load any of these files, with and without personal settings, which protect only one person. */
function affectedSessions(
  project: LoadedProject,
  paths: readonly string[],
): { before: Session; scopes: readonly Scope[] }[] {
  return [...project.shared]
    .filter(([session]) => session.settings.files.some(({ path }) => paths.includes(path)))
    .flatMap(([session, team]) => [
      { before: session, scopes: session.context.managedFolder === undefined ? project.scopes : ['managed' as const] },
      ...(session.settings.files.length > team.settings.files.length
        ? [{ before: team, scopes: ['project'] as const }]
        : []),
    ]);
}

function countFaultyFiles({ settings }: Session): number {
  return settings.files.filter(({ faults }) => faults.length > 0).length;
}

function loosensNothing(before: Session, after: Session): boolean {
  if (countFaultyFiles(after) > countFaultyFiles(before) || compareInEveryMode(before, after).some(mayLoosen))
    return false;
  // A new hook can approve any call, and a removed one may have been refusing some.
  if (before.agent.hooks?.(before.settings).length !== after.agent.hooks?.(after.settings).length) return false;
  // An edit to a file that does not load must still be safe once the file is fixed.
  return countFaultyFiles(after) === 0 || !compareInEveryMode(asIfLoaded(before), asIfLoaded(after)).some(mayLoosen);
}

/** Reads the settings again with these new texts, and checks that they loosen nothing. */
async function areSafeTexts(project: LoadedProject, texts: ReadonlyMap<string, string>): Promise<boolean> {
  const changed = withChanges(project.snapshot, texts);
  for (const { before, scopes } of affectedSessions(project, [...texts.keys()])) {
    if (!loosensNothing(before, await Session.open(before.agent, changed, before.context, scopes))) return false;
  }
  return true;
}

/** As `areSafeTexts`, but much faster, since no file is parsed. Undefined where a file does not load. */
function areSafeReplacements(
  project: LoadedProject,
  rules: readonly Rule[],
  texts: readonly string[],
): boolean | undefined {
  const sessions = affectedSessions(project, [rules[0]?.file.path ?? '']).map(({ before }) => before);
  if (sessions.some((session) => countFaultyFiles(session) > 0 || !session.agent.amend)) return undefined;
  const replacements = new Map(rules.map((rule) => [rule, texts]));
  return sessions.every((session) => loosensNothing(session, amended(session, replacements)));
}

/** Below this, proving each removal on its own is quick enough. */
const MIN_BATCH_SIZE = 4;

/**
 * The removals that can be proven safe in one batch. If removing many rules of one verdict loosens nothing, removing
 * one of them does not either, unless that verdict also has a negated rule, such as `Read(!x)`.
 */
function safeRemovals(project: LoadedProject, findings: readonly Finding[]): Set<Rule> {
  const rules = findings.flatMap(({ rule, replacement, edits, isRisky, isProven }) =>
    rule && replacement?.length === 0 && !edits && !isRisky && !isProven ? rule : [],
  );
  const exceptions = project.sessions.flatMap(({ agent, settings }) =>
    settings.rules.filter((rule) => project.linters.get(agent)?.isException?.(rule)),
  );
  const groups = [...groupBy(rules, ({ file, verdict }) => `${verdict} ${file.path}`).values()]
    .filter(
      (group) => group.length >= MIN_BATCH_SIZE && !exceptions.some(({ verdict }) => verdict === group[0]?.verdict),
    )
    .filter((group) => areSafeReplacements(project, group, []));
  return new Set(groups.flat());
}

/** Each finding with its fix, if it has one. A fix is unsafe until it is proven safe. */
export async function withFixes(
  project: LoadedProject,
  findings: readonly CheckedFinding[],
): Promise<CheckedFinding[]> {
  const proven = safeRemovals(project, findings);
  async function fixOf({
    agent,
    place,
    rule,
    replacement,
    isRisky,
    isProven,
    edits: given,
  }: CheckedFinding): Promise<Fix | undefined> {
    const { path, text } = place.file;
    if (isAbsolute(path) || (rule && isGenerated(project, rule))) return undefined;
    const [, linter] = [...project.linters].find(([{ id }]) => id === agent) ?? [];
    const edits = given ?? (rule && replacement && linter?.rewrite?.(rule, replacement));
    if (!edits || applyEdits(text, edits) === text) return undefined;
    if (isRisky || isProven || (rule && proven.has(rule))) return { edits, safe: !isRisky };
    const canAmend = linter?.rewritesSafely && !given && rule && replacement;
    const safe = canAmend ? areSafeReplacements(project, [rule], replacement) : undefined;
    return { edits, safe: safe ?? (await areSafeTexts(project, new Map([[path, applyEdits(text, edits)]]))) };
  }
  const fixed = [];
  for (const finding of findings) fixed.push({ ...finding, fix: await fixOf(finding) });
  return fixed;
}

export interface Linted {
  readonly project: LoadedProject;
  readonly findings: readonly CheckedFinding[];
}

interface Fixed extends Linted {
  readonly texts: ReadonlyMap<string, string>;
  readonly fixedCount: number;
}

/** The findings whose edits neither overlap nor touch. Two neighbours in a list might both remove the comma between them. */
function nonOverlapping(findings: readonly CheckedFinding[]): CheckedFinding[] {
  const ends = new Map<string, number>();
  return findings.filter(({ place: { file }, fix }) => {
    const edits: readonly TextEdit[] = fix?.edits ?? [];
    if (Math.min(...edits.map(({ offset }) => offset)) <= (ends.get(file.path) ?? -1)) return false;
    ends.set(file.path, Math.max(...edits.map(({ offset, length }) => offset + length)));
    return true;
  });
}

function fixedTexts(findings: readonly CheckedFinding[]): Map<string, string> {
  return new Map(
    [...groupBy(findings, ({ place }) => place.file.path)].map(([path, group]) => [
      path,
      applyEdits(
        group[0]?.place.file.text ?? '',
        group.flatMap(({ fix }) => fix?.edits ?? []),
      ),
    ]),
  );
}

/** Fixes in memory and lints again until nothing is left to fix, so that one run is enough. */
export async function fixAll(
  snapshot: Snapshot,
  lintOn: (snapshot: Snapshot) => Promise<Linted>,
  withUnsafe: boolean,
): Promise<Fixed> {
  const texts = new Map<string, string>();
  const seen = new Set<string>();
  let fixedCount = 0;
  for (;;) {
    const linted = await lintOn(withChanges(snapshot, new Map(texts)));
    const safe = linted.findings.filter(({ fix }) => fix?.safe);
    let batch = nonOverlapping(safe.length > 0 || !withUnsafe ? safe : linted.findings.filter(({ fix }) => fix));
    // Two removals may each be safe alone but not together, so halve the batch until its result is proven safe.
    while (safe.length > 0 && batch.length > 0 && !(await areSafeTexts(linted.project, fixedTexts(batch)))) {
      batch = batch.slice(0, batch.length >> 1);
    }
    const next = fixedTexts(batch);
    const state = JSON.stringify([...next]);
    if (batch.length === 0 || seen.has(state)) return { ...linted, texts, fixedCount };
    seen.add(state);
    for (const [path, text] of next) texts.set(path, text);
    fixedCount += batch.length;
  }
}
