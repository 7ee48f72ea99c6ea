import { AGENTS } from '../../agents/index.ts';
import { findingsOf, readLintSetup } from '../../lint/configured.ts';
import { fixAll, type Linted } from '../../lint/fix-all.ts';
import { loadProject, type Project, subjectsOf } from '../../lint/project.ts';
import type { FindingJson, LintOptions, LintResult } from '../../model/api.d.ts';
import type { Scope } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { CONFIG_FILE } from '../../project/config.ts';
import { LOCK_FILE } from '../../project/lock.ts';
import { readLocks } from '../../project/store.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, relativeInside } from '../../util/paths.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { userPath, type Workspace } from '../shared/workspace.ts';
import { findingJson } from './finding-json.ts';
import { standInFor } from './stand-in.ts';

/** One set of settings that load together. */
interface Job {
  readonly snapshot: Snapshot;
  readonly scopes: readonly Scope[];
  /** The name under which to report on a file. Undefined where it was not asked about. */
  nameFor(path: string): string | undefined;
}

function pathsIn(project: Project): string[] {
  return subjectsOf(project).flatMap((subject) => subject.files.map(({ path }) => path));
}

async function jobsFor(workspace: Workspace, options: LintOptions): Promise<Job[]> {
  const { snapshot, context } = workspace;
  const scopes: Scope[] = options.user ? ['user', 'project', 'local'] : ['project', 'local'];
  const named = [...new Set(options.files?.map((file) => userPath(workspace, file)))];
  if (named.length === 0) return [{ snapshot, scopes, nameFor: (path) => path }];
  const loaded = [
    ...pathsIn(await loadProject(snapshot, context, scopes, { lock: undefined, config: undefined })),
    CONFIG_FILE,
    LOCK_FILE,
  ];
  const jobs: Job[] = [];
  if (named.some((path) => loaded.includes(path)))
    jobs.push({ snapshot, scopes, nameFor: (path) => (named.includes(path) ? path : undefined) });
  for (const { path, loadedAs, view } of named.filter((each) => !loaded.includes(each)).map(standInFor)) {
    if (isAbsolute(path) && (options.fix || options.unsafeFixes) && !options.dryRun)
      throw new PermsError(
        `will not write ${path}, which lies outside the repository`,
        'add --dry-run to see the fixes',
      );
    jobs.push({ snapshot: await view(snapshot), scopes, nameFor: (each) => (each === loadedAs ? path : undefined) });
  }
  return jobs;
}

function subfolderNotes({ context, cwd }: Workspace, files: readonly string[]): string[] {
  const folder = relativeInside(context.root, cwd);
  return folder && files.includes('.claude/settings.json')
    ? [`Started here in ${folder}/, Claude Code would load none of the rules in the root's .claude/settings.json.`]
    : [];
}

export async function lintWorkspace(workspace: Workspace, options: LintOptions): Promise<LintResult> {
  const { snapshot, context } = workspace;
  const [lock, setup] = await Promise.all([readLocks(snapshot, AGENTS), readLintSetup(snapshot)]);
  const isFixing = options.fix || options.unsafeFixes;
  const findings: FindingJson[] = [];
  const files: string[] = [];
  const texts = new Map<string, string>();
  let fixed = 0;

  for (const job of await jobsFor(workspace, options)) {
    const lintOn = async (view: Snapshot): Promise<Linted> => {
      const project = await loadProject(view, context, job.scopes, { lock, config: setup.config });
      const all = await findingsOf(project, setup, options.onProgress);
      return { project, findings: all.filter(({ place }) => job.nameFor(place.file.path) !== undefined) };
    };
    const mended = isFixing ? await fixAll(job.snapshot, lintOn, options.unsafeFixes ?? false) : undefined;
    for (const [path, text] of mended?.texts ?? []) texts.set(job.nameFor(path) ?? path, text);
    fixed += mended?.mended ?? 0;
    const linted = mended && !options.dryRun ? mended : await lintOn(job.snapshot);
    files.push(...pathsIn(linted.project).flatMap((path) => job.nameFor(path) ?? []));
    for (const finding of linted.findings) {
      const json = findingJson(finding, job.snapshot.files);
      findings.push({ ...json, file: job.nameFor(json.file) ?? json.file });
    }
  }

  const result: LintResult = { version: 1, findings, files, notes: subfolderNotes(workspace, files) };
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
