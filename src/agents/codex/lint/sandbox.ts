// Settings that turn Codex's sandbox off or break it, and ways around a path rule that it does enforce.

import type { Context } from '../../../model/agent.ts';
import type { AgentCheck, Finding, Project, ProtectedFiles } from '../../../model/lint.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { uniqueBy } from '../../../util/collections.ts';
import { foldersAbove, isInside, parentOf, resolvePath } from '../../../util/paths.ts';
import { listed } from '../../../util/words.ts';
import { about, asIfLoaded, isGenerated, isPinned, ownFiles, ownRules } from '../../shared/linting.ts';
import { movableAbove } from '../decide/paths.ts';
import { sandboxOf } from '../decide/sandbox.ts';
import type { ConfigFile } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { isGlob, type PathRule, pathFault, pathRuleText } from '../settings/path-rule.ts';
import { tomlString } from '../settings/table.ts';
import { type CodexSession, isRelative, writableRoots } from './paths.ts';
import { adviseDeny } from './rewrite.ts';

function* withoutSandbox(session: CodexSession): Generator<Finding> {
  const { selection, approvals } = session.settings;
  const { source, base, isProfile } = selection;
  if (base !== ':danger-full-access' || !source || !ownFiles(session).some(({ path }) => path === source.file.path))
    return;
  const text = tomlString(isProfile ? ':workspace' : 'workspace-write');
  const isPersonal = source.file.scope === 'user';
  yield {
    severity: isPersonal && !approvals.isNever ? 'warning' : 'error',
    place: source,
    message: `Codex runs with no sandbox${approvals.isNever ? ' and never asks' : ''}, so a command can write any file and reach the network${approvals.isNever ? '' : ' unasked'}`,
    label: isPersonal ? 'in every project that chooses no sandbox of its own' : 'for everyone who trusts this project',
    help: `use ${text}, or remove it and run \`perms init --agent codex\``,
    witness: { kind: 'script', target: '.git/hooks/pre-commit' },
    edits: [{ ...source.range, text }],
    // A machine that is a sandbox itself may be unable to start another.
    isRisky: true,
  };
}

function* wideGrants(session: CodexSession): Generator<Finding> {
  for (const rule of session.settings.pathRules) {
    const place = [rule.root, rule.path].filter((part) => part !== undefined && part !== '.').join('/');
    const wide = /^(:root|~?)\/*(\*\*)?$/.exec(place);
    if (rule.access !== 'write' || !wide || !ownFiles(session).some(({ path }) => path === rule.file.path)) continue;
    yield {
      severity: rule.file.scope === 'user' ? 'warning' : 'error',
      ...about(rule),
      message: `Codex can write ${wide[1] === '~' ? 'the whole home folder' : 'the whole disk'} unasked, with the shell's start-up files, which run outside the sandbox`,
      help: 'grant only the folders that commands need',
    };
  }
}

export const unsafeMode: AgentCheck<CodexSettings> = {
  id: 'unsafe-mode',
  stage: 'effect',
  summary: "a setting that turns Codex's sandbox off, or opens the whole disk or home folder",
  explanation:
    'Under `danger-full-access` no path entry holds, and a command that no rule matches runs unasked, whatever the approval policy. An error in the repository. In user settings a warning, unless Codex also never asks.',
  example: { '.codex/config.toml': 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n' },
  run: (session) => [...withoutSandbox(session), ...wideGrants(session)],
};

function isFile({ disk, home }: Context, folder: string, path: string): boolean {
  const expanded = path.replace(/^~(?=\/)/, () => home);
  return disk.kindOf(resolvePath(folder, expanded)) === 'file';
}

function singleFileMessage(path: string): string {
  return `${path} is a file, and making one file writable breaks every sandboxed command of Codex on Linux`;
}

/** Codex accepts a single writable file, but its sandbox then fails to start. */
export function* singleFileRoots(
  { context, settings: { selection } }: CodexSession,
  file: ConfigFile,
): Generator<Finding> {
  if (selection.isProfile || selection.base !== ':workspace') return;
  const folder = parentOf(resolvePath(context.root, file.path));
  for (const { path, place } of writableRoots(file)) {
    if (!isFile(context, folder, path)) continue;
    yield { severity: 'error', place, message: singleFileMessage(path), help: 'name a folder, or remove it' };
  }
}

export function* singleFileGrants(session: CodexSession, file: ConfigFile): Generator<Finding> {
  const { cwd, home } = session.context;
  const inForce = new Set(
    ownRules(asIfLoaded(session)).flatMap((rule) => (rule.file.path === file.path ? rule.range.offset : [])),
  );
  for (const rule of file.rules) {
    if (rule.access !== 'write' || !inForce.has(rule.range.offset) || pathFault(rule)) continue;
    const path = rule.path.replace(/\/\*\*$/, '');
    const base = isRelative(rule) ? cwd : (rule.root ?? '/').replace(/^~/, () => home);
    if (base.startsWith(':') || !isFile(session.context, base, path)) continue;
    yield {
      severity: 'error',
      ...about(rule),
      message: singleFileMessage(path),
      help: `remove it, or grant ${tomlString(parentOf(path) || '.')} and mark the rest of that folder "read"`,
      replacement: [],
      isRisky: true,
    };
  }
}

function isHidingGlob({ access, path }: PathRule): boolean {
  return access === 'deny' && isGlob(path);
}

/** The hand-written rule that keeps scripts from a file, if there is one. */
function protectorOf(project: Project, session: CodexSession, target: string): PathRule | undefined {
  const { verdict, rule } = session.decide({ kind: 'script', target });
  return verdict === 'deny' && rule && !isGenerated(project, rule) ? (rule as PathRule) : undefined;
}

/** A sandboxed command may rename any writable folder that has no rule of its own, and make a new one in its place. */
function renameFindings(project: Project, session: CodexSession, paths: readonly string[]): Finding[] {
  const { root, cwd } = session.context;
  const sandbox = sandboxOf(session.settings, session.context);
  const open = paths.flatMap((path) => {
    const rule = isInside(session.folder, path) ? protectorOf(project, session, path) : undefined;
    const folder = rule && isRelative(rule) && movableAbove(sandbox, `${root}/${path}`);
    return folder && !isHidingGlob(rule) ? { path, rule, folder } : [];
  });
  return uniqueBy(open, ({ folder }) => folder).map(({ path, rule, folder }): Finding => {
    const folderRules = foldersAbove(rule.path.replace(/\/(\*\*)?$/, ''))
      .filter((above) => !sandbox.grants.has(`${cwd}/${above}`))
      .filter((above) => session.decide({ kind: 'script', target: `${cwd}/${above}` }).verdict === 'allow')
      .map((above) => pathRuleText(above, 'write'));
    return {
      severity: 'warning',
      ...about(rule),
      message: `a command that Codex runs with no prompt can replace ${path} by renaming ${folder}`,
      label: 'holds only while the folders above it stay in place',
      help: `add ${listed(folderRules)}, since a folder with an entry of its own cannot be renamed`,
      replacement: [...folderRules, rule.text],
    };
  });
}

/** A glob hides only the files that exist, so a new one can be made beside them. */
function newFileFinding(
  project: Project,
  session: CodexSession,
  { pattern, files: [existing] }: ProtectedFiles,
): Finding | undefined {
  const place = pattern === undefined ? undefined : literalPath(pattern);
  if (!pattern || !place?.isFolder || existing === undefined || !isInside(session.folder, existing)) return undefined;
  const rule = protectorOf(project, session, existing);
  const target = existing.replace(/[^/]*$/, 'new-$&');
  const created = session.decide({ kind: 'write', target });
  if (!rule || !isHidingGlob(rule) || created.verdict !== 'allow' || isPinned(project, created.rule)) return undefined;
  return {
    ...about(rule),
    severity: 'warning',
    message: `Codex can add a file to ${place.path} with no prompt`,
    label: 'a glob holds only for files that already exist',
    help: adviseDeny(session, 'edit', [pattern]).text,
    witness: { kind: 'write', target },
  };
}

export function bypasses(session: CodexSession, project: Project, groups: readonly ProtectedFiles[]): Finding[] {
  const paths = groups.flatMap(({ files }) => files);
  return [
    ...groups.flatMap((group) => newFileFinding(project, session, group) ?? []),
    ...renameFindings(project, session, paths),
  ];
}
