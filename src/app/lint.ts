import { maskCredentials } from '../catalog/credentials.ts';
import { type CallJson, callToJson } from '../core/call.ts';
import { cachedFor } from '../core/collections.ts';
import { PermsError } from '../core/errors.ts';
import { type AgentId, positionOf, type Scope, type SourceFile } from '../core/settings.ts';
import type { Severity } from '../lint/check.ts';
import { loadProject, subjectsOf } from '../lint/project.ts';
import { type CheckedFinding, runChecks } from '../lint/run.ts';
import { readLock } from '../project/lock.ts';
import { hasFile } from '../repo/listing.ts';
import { stagedTree } from '../repo/stored-tree.ts';
import { withoutSecrets } from './mask.ts';
import { type CommonOptions, openWorkspace, userPath } from './workspace.ts';

export interface LintOptions extends CommonOptions {
  /** Report on these files only. */
  readonly files?: readonly string[] | undefined;
  /** Read the index alone. */
  readonly staged?: boolean | undefined;
  /** Include the user's own settings. */
  readonly user?: boolean | undefined;
}

export interface FindingJson {
  readonly check: string;
  readonly severity: Severity;
  readonly agent: AgentId;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
  readonly rule: string | null;
  readonly witness: CallJson | null;
  readonly message: string;
  readonly label?: string | undefined;
  readonly help: string;
  /** The text of that line. */
  readonly source: string;
  /** It comes from a file that git does not share, so others will not see it. */
  readonly local: boolean;
}

export interface LintResult {
  readonly version: 1;
  readonly findings: readonly FindingJson[];
  /** The settings files that were read. */
  readonly files: readonly string[];
  readonly notes: readonly string[];
}

const linesOf = cachedFor((file: SourceFile) => maskCredentials(file.text.replace(/^\uFEFF/, '')).split(/\r\n?|\n/));

function findingJson(
  { check, severity, agent, place, rule, witness, message, label, help }: CheckedFinding,
  shared: readonly string[],
): FindingJson {
  const { file, range } = place;
  const { line, column } = positionOf(place);
  const end = positionOf({ file, range: { offset: range.offset + range.length, length: 0 } });
  return {
    check,
    severity,
    agent,
    file: file.path,
    line,
    column,
    endLine: end.line,
    endColumn: end.column,
    rule: rule?.text ?? null,
    witness: witness ? callToJson(witness) : null,
    message,
    label,
    help,
    source: linesOf(file)[line - 1] ?? '',
    local: file.text !== '' && !hasFile(shared, file.path),
  };
}

export async function lint(options: LintOptions = {}): Promise<LintResult> {
  if (options.staged && options.user)
    throw new PermsError('--staged reads the index alone, so it cannot be combined with --user');
  const workspace = await openWorkspace(options, options.staged ? stagedTree : undefined);
  const { snapshot, context } = workspace;
  const scopes: Scope[] = options.user ? ['user', 'project', 'local'] : ['project', 'local'];
  const project = await loadProject(snapshot, context, scopes, await readLock(snapshot));
  const named = options.files?.map((file) => userPath(workspace, file)) ?? [];
  const isWanted = (path: string): boolean => named.length === 0 || named.includes(path);
  const findings = (await runChecks(project)).filter(({ place }) => isWanted(place.file.path));
  const files = subjectsOf(project)
    .flatMap((subject) => subject.files.map(({ path }) => path))
    .filter(isWanted);
  return withoutSecrets({
    version: 1,
    findings: findings.map((finding) => findingJson(finding, snapshot.files)),
    files,
    notes: [],
  });
}
