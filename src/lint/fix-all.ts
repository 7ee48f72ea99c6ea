import type { Snapshot } from '../model/snapshot.ts';
import { withChanges } from '../repo/overlay.ts';
import { groupBy } from '../util/collections.ts';
import { applyEdits, type TextEdit } from '../util/source-file.ts';
import { loosensNothing } from './fix.ts';
import type { Project } from './project.ts';
import type { CheckedFinding } from './run.ts';

export interface Linted {
  readonly project: Project;
  readonly findings: readonly CheckedFinding[];
}

export interface Fixed extends Linted {
  readonly texts: ReadonlyMap<string, string>;
  readonly mended: number;
}

/** Those whose edits neither overlap nor touch, since two neighbours may both count on one comma. */
function apart(findings: readonly CheckedFinding[]): CheckedFinding[] {
  const ends = new Map<string, number>();
  return findings.filter(({ place: { file }, fix }) => {
    const edits: readonly TextEdit[] = fix?.edits ?? [];
    if (Math.min(...edits.map(({ offset }) => offset)) <= (ends.get(file.path) ?? -1)) return false;
    ends.set(file.path, Math.max(...edits.map(({ offset, length }) => offset + length)));
    return true;
  });
}

function textsWith(findings: readonly CheckedFinding[]): Map<string, string> {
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

/** Mends in memory and lints again until nothing is left to mend, so that one run is final. */
export async function fixAll(
  snapshot: Snapshot,
  lintOn: (snapshot: Snapshot) => Promise<Linted>,
  withUnsafe: boolean,
): Promise<Fixed> {
  const texts = new Map<string, string>();
  const seen = new Set<string>();
  let mended = 0;
  for (;;) {
    const linted = await lintOn(withChanges(snapshot, new Map(texts)));
    const safe = linted.findings.filter(({ fix }) => fix?.safe);
    let batch = apart(safe.length > 0 || !withUnsafe ? safe : linted.findings.filter(({ fix }) => fix));
    // Each of two rules may be safe to remove only while the other stays. This also proves the very text to be written.
    while (safe.length > 0 && batch.length > 0 && !(await loosensNothing(linted.project, textsWith(batch)))) {
      batch = batch.slice(0, batch.length >> 1);
    }
    const next = textsWith(batch);
    const state = JSON.stringify([...next]);
    if (batch.length === 0 || seen.has(state)) return { ...linted, texts, mended };
    seen.add(state);
    for (const [path, text] of next) texts.set(path, text);
    mended += batch.length;
  }
}
