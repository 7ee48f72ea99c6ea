// What the team's config says about checks: their severity, and the findings that it accepts.

import { AGENTS } from '../agents/index.ts';
import type { SourceFile } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { CONFIG_FILE, type Config, type LintConfig, type LintException, parseConfig } from '../project/config.ts';
import { errorAt } from '../project/stored-file.ts';
import { nodeAt, parseJson, rangeOf } from '../util/json-tree.ts';
import { nearest } from '../util/words.ts';
import { CHECKS } from './checks/index.ts';
import { staleException, staleFinding } from './checks/stale-exception.ts';
import { withFixes } from './fix.ts';
import { type Project, subjectsOf } from './project.ts';
import { type CheckedFinding, runChecks } from './run.ts';

export interface LintSetup extends LintConfig {
  readonly file: SourceFile;
  readonly config: Config | undefined;
}

export function unknownCheckHelp(id: string): string {
  const meant = nearest(
    id,
    CHECKS.map((check) => check.id),
  );
  return meant ? `did you mean "${meant}"?` : '`perms checks` lists them';
}

export async function readLintSetup(snapshot: Snapshot): Promise<LintSetup> {
  const text = await snapshot.read(CONFIG_FILE);
  const file = { path: CONFIG_FILE, text: text ?? '' };
  const config = text === undefined ? undefined : parseConfig(file, AGENTS);
  const lint = config?.lint ?? {};
  const named = [...Object.keys(lint.severity ?? {}), ...(lint.exceptions ?? []).map(({ check }) => check)];
  const unknown = named.find((id) => !CHECKS.some((check) => check.id === id));
  if (unknown === undefined) return { ...lint, file, config };
  const offset = Math.max(0, file.text.indexOf(JSON.stringify(unknown)));
  throw errorAt(file, offset, `there is no check "${unknown}"`, unknownCheckHelp(unknown));
}

function fileOf({ file }: LintException): string | undefined {
  return file?.replaceAll('\\', '/').replace(/^\.?\/(?=\.)/, '');
}

function accepts(exception: LintException, { check, place, rule }: CheckedFinding): boolean {
  return (
    exception.check === check &&
    (fileOf(exception) ?? place.file.path) === place.file.path &&
    (exception.rule ?? rule?.text) === rule?.text
  );
}

/** The findings that the team wants to see, each with its fix. */
export async function findingsOf(
  project: Project,
  setup: LintSetup,
  onProgress?: (text: string) => void,
): Promise<CheckedFinding[]> {
  const { severity = {}, exceptions = [], file } = setup;
  const found = await runChecks(
    project,
    CHECKS.filter(({ id }) => severity[id] !== 'off'),
    onProgress,
  );
  const read = subjectsOf(project).flatMap((subject) => subject.files.map(({ path }) => path));
  // An exception for one person's file is not stale on a machine that lacks the file.
  const isJudged = (exception: LintException): boolean =>
    severity[exception.check] !== 'off' &&
    (!fileOf(exception)?.includes('.local.') || read.includes(fileOf(exception) ?? ''));
  const stale = exceptions.flatMap((exception, index): CheckedFinding[] => {
    if (!isJudged(exception) || found.some((finding) => accepts(exception, finding))) return [];
    const node = nodeAt(parseJson(file, 'jsonc').tree, ['lint', 'exceptions', index]);
    return node ? [{ ...staleFinding(exception, { file, range: rangeOf(node) }), check: staleException.id }] : [];
  });
  const findings: CheckedFinding[] = [];
  for (const finding of [...found, ...stale]) {
    const wanted = severity[finding.check] ?? finding.severity;
    if (wanted === 'off' || exceptions.some((exception) => accepts(exception, finding))) continue;
    findings.push({ ...finding, severity: wanted });
  }
  onProgress?.('Looking for safe fixes');
  return withFixes(project, findings);
}
