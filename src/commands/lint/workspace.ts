// Lints a workspace: chooses the files, runs the checks, applies the fixes and builds the JSON result.
import { AGENTS } from '../../agents/index.ts';
import { maskCredentials, withoutSecrets } from '../../catalog/credentials.ts';
import { textOrEmpty } from '../../facts/file-kind.ts';
import { fixAll, type Linted } from '../../lint/fix.ts';
import { lintedPaths, loadLinters, loadProject, type StagedMoves } from '../../lint/project.ts';
import { type CheckedFinding, findingsOf, readLintSetup } from '../../lint/run.ts';
import type { FindingJson, LintOptions, LintResult } from '../../model/api.d.ts';
import { callToJson } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import { positionOf, type Scope } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { readLocks } from '../../project/store.ts';
import { hasFile } from '../../repo/listing.ts';
import { withChanges } from '../../repo/overlay.ts';
import { cachedFor } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, nameOf, relativeInside } from '../../util/paths.ts';
import type { SourceFile } from '../../util/source-file.ts';
import { listed } from '../../util/words.ts';
import { userPath, type Workspace } from '../shared/workspace.ts';

/** One set of settings that load together. */
interface Unit {
  readonly snapshot: Snapshot;
  readonly scopes: readonly Scope[];
  /** The name under which to report on a file. Undefined where it was not asked about. */
  nameFor(path: string): string | undefined;
}

/** A sample is a settings file that no agent loads, such as a template. It is linted as the repository's only settings. */
async function sampleUnit(
  snapshot: Snapshot,
  scopes: readonly Scope[],
  path: string,
  isWriting: boolean,
): Promise<Unit> {
  const formats = [...(await loadLinters()).values()].flatMap(({ samples }) => samples ?? []);
  const loadedAs = formats.map((format) => format.placeFor(nameOf(path).toLowerCase())).findLast(Boolean);
  if (loadedAs === undefined) {
    const extensions = listed(
      formats.flatMap((format) => format.extensions),
      'or',
    );
    throw new PermsError(`${path} is no settings file`, `name a ${extensions} file, or none to lint them all`);
  }
  if (isAbsolute(path) && isWriting) {
    throw new PermsError(`will not write ${path}, which lies outside the repository`, 'add --dry-run to see the fixes');
  }
  const text = await snapshot.read(path);
  if (text === undefined) throw new PermsError(`there is no file ${path}`);
  const hidden = formats
    .flatMap((format) => format.realFiles(snapshot.files))
    .map((each) => [each, undefined] as const);
  const view = withChanges(snapshot, new Map([...hidden, [loadedAs, text]]));
  return { snapshot: view, scopes, nameFor: (each) => (each === loadedAs ? path : undefined) };
}

/** Whether a file of the repository is plainly not an agent's settings. */
async function isOtherFile(snapshot: Snapshot, path: string): Promise<boolean> {
  if (!hasFile(snapshot.files, path) || path.endsWith('.rules')) return false;
  if (!/\.(json|toml)/i.test(nameOf(path))) return true;
  return !/permissions|sandbox|approval_polic|prefix_rules|allowManaged/.test(await textOrEmpty(snapshot, path));
}

async function unitsFor(workspace: Workspace, options: LintOptions): Promise<Unit[]> {
  const { snapshot, context } = workspace;
  const scopes: Scope[] = options.user ? ['user', 'project', 'local'] : ['project', 'local'];
  const asked = [...new Set(options.files?.map((file) => userPath(workspace, file)))];
  if (asked.length === 0) return [{ snapshot, scopes, nameFor: (path) => path }];
  const project = await loadProject(snapshot, context, scopes, { entries: [], config: undefined });
  const loaded = [...lintedPaths(project), CONFIG_FILE, LOCK_FILE];
  // A hook manager passes every staged file. Any of them can leave a gap in the rules, so all settings are linted then.
  const others: string[] = [];
  for (const path of options.staged || asked.length > 1 ? asked : [])
    if (!loaded.includes(path) && (await isOtherFile(snapshot, path))) others.push(path);
  const units: Unit[] = [];
  if (others.length > 0 || asked.some((path) => loaded.includes(path)))
    units.push({ snapshot, scopes, nameFor: (path) => (others.length > 0 || asked.includes(path) ? path : undefined) });
  const isWriting = Boolean(options.fix || options.unsafeFixes) && !options.dryRun;
  for (const path of asked)
    if (!loaded.includes(path) && !others.includes(path))
      units.push(await sampleUnit(snapshot, scopes, path, isWriting));
  return units;
}

const linesOf = cachedFor((file: SourceFile) => maskCredentials(file.text.replace(/^\uFEFF/, '')).split(/\r\n?|\n/));

/** `shared` lists the files that git does not ignore. */
function findingJson(
  { check, severity, agent, place, rule, witness, message, label, help, fix, isLocal }: CheckedFinding,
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
    local: Boolean(isLocal) || (file.text !== '' && !hasFile(shared, file.path)),
    fix: fix ? { safe: fix.safe } : null,
  };
}

async function subfolderNotes(
  { context, cwd }: Workspace,
  files: readonly string[],
  entries: readonly Entry[],
): Promise<string[]> {
  const folder = relativeInside(context.root, cwd);
  return folder && !entries.some(({ file }) => file.startsWith(`${folder}/.`))
    ? [...(await loadLinters()).values()].flatMap((linter) => linter.subfolderNote?.(folder, files) ?? [])
    : [];
}

export async function lintWorkspace(
  workspace: Workspace,
  options: LintOptions,
  staged?: StagedMoves,
): Promise<LintResult> {
  const { snapshot, context } = workspace;
  const [lock, setup] = await Promise.all([readLocks(snapshot, AGENTS), readLintSetup(snapshot)]);
  const isFixing = options.fix || options.unsafeFixes;
  const findings: FindingJson[] = [];
  const files: string[] = [];
  const texts = new Map<string, string>();
  let fixed = 0;

  for (const unit of await unitsFor(workspace, options)) {
    const lintOn = async (view: Snapshot): Promise<Linted> => {
      const project = await loadProject(view, context, unit.scopes, {
        entries: lock?.entries ?? [],
        config: setup.config,
        // A sample's rules are not those that held before the move.
        staged: unit.snapshot === snapshot ? staged : undefined,
        isSample: unit.snapshot !== snapshot,
      });
      const all = await findingsOf(project, setup, options.onProgress);
      return { project, findings: all.filter(({ place }) => unit.nameFor(place.file.path) !== undefined) };
    };
    const mended = isFixing ? await fixAll(unit.snapshot, lintOn, options.unsafeFixes ?? false) : undefined;
    for (const [path, text] of mended?.texts ?? []) texts.set(unit.nameFor(path) ?? path, text);
    fixed += mended?.fixedCount ?? 0;
    const linted = mended && !options.dryRun ? mended : await lintOn(unit.snapshot);
    files.push(...lintedPaths(linted.project).flatMap((path) => unit.nameFor(path) ?? []));
    for (const finding of linted.findings) {
      const json = findingJson(finding, unit.snapshot.files);
      findings.push({ ...json, file: unit.nameFor(json.file) ?? json.file });
    }
  }

  const result: LintResult = {
    version: 1,
    findings,
    files,
    notes: await subfolderNotes(workspace, files, lock?.entries ?? []),
  };
  if (!isFixing) return withoutSecrets(result);
  const { changeJson } = await import('../shared/file-diff.ts');
  const changes = await Promise.all(
    [...texts].map(async ([path, after]) =>
      changeJson({ path, before: await snapshot.read(path), after }, options.dryRun ?? false),
    ),
  );
  const { ChangeSet } = await import('../../project/change-set.ts');
  if (!options.dryRun) (await ChangeSet.of(snapshot, texts)).apply();
  return withoutSecrets({ ...result, fixed, changes });
}
