import type { Rule } from '../model/settings.ts';
import { compareText } from '../util/collections.ts';
import type { Check, Finding } from './check.ts';
import type { Fix } from './fix.ts';
import { mapSubjects, type Project } from './project.ts';

export interface CheckedFinding extends Finding {
  readonly check: string;
  readonly fix?: Fix | undefined;
}

/** In the order of the files. One rule gets one finding, from the first check that has any. */
export async function runChecks(
  project: Project,
  checks: readonly Check[],
  onProgress?: (text: string) => void,
): Promise<CheckedFinding[]> {
  const findings: CheckedFinding[] = [];
  const reported = new Set<string>();
  async function runStage(stage: Check['stage'], on: Project): Promise<void> {
    for (const check of checks.filter((each) => each.stage === stage)) {
      onProgress?.(`Checking for ${check.id}`);
      for (const finding of await check.run(on)) {
        const key = finding.rule && `${finding.rule.file.path}:${finding.rule.range.offset}`;
        if (key !== undefined && reported.has(key)) continue;
        if (key !== undefined) reported.add(key);
        findings.push({ ...finding, check: check.id });
      }
    }
  }
  await runStage('text', project);
  const meant = new Map(
    findings.flatMap(({ rule, meant: texts }): [Rule, readonly string[]][] => (rule && texts ? [[rule, texts]] : [])),
  );
  // Nothing can be read from TOML that does not parse, so there is no telling what it was meant to allow.
  const codex = project.codex.filter(({ settings }) =>
    settings.layers.every(({ faults }) => faults.every(({ kind }) => kind !== 'syntax')),
  );
  await runStage(
    'effect',
    mapSubjects({ ...project, codex }, (subject) => subject.asMeant(meant)),
  );
  return findings.sort(
    (a, b) => compareText(a.place.file.path, b.place.file.path) || a.place.range.offset - b.place.range.offset,
  );
}
