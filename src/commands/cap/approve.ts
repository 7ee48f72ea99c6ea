// `perms cap approve`: shows a person what they are about to approve, and freezes it.

import { delimiter, resolve } from 'node:path';
import { chooseAgents } from '../../agents/index.ts';
import { refuseUnsafeCommand } from '../../cap/command.ts';
import { freeze, isExecutable, isFile, isScript, scriptsOf, sha256 } from '../../cap/frozen.ts';
import { type Approval, Job, jobNames } from '../../cap/job.ts';
import { readTargets } from '../../cap/targets.ts';
import { freezeTree } from '../../cap/tree.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { Session } from '../../model/session.ts';
import { SCOPES } from '../../model/settings.ts';
import { hasFile } from '../../repo/listing.ts';
import { commandLine } from '../../shell/word.ts';
import { groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, relativeInside, resolvePath } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { openWorkspace, userPath, type Workspace } from '../shared/workspace.ts';
import { type JobOptions, listPath, readUserFile, refuseNested } from './open.ts';

const SHOWN_TARGETS = 5;

interface ApproveOptions extends JobOptions {
  readonly targets: string;
  readonly command: readonly string[];
  readonly max?: number | undefined;
  readonly column?: string | undefined;
  readonly envFile?: string | undefined;
  /** Files outside the repository that must not change either. */
  readonly freeze?: readonly string[] | undefined;
  /** Files, folders and globs of the repository that may change. */
  readonly unfreeze?: readonly string[] | undefined;
}

export interface Proposal {
  readonly job: string;
  readonly targets: number;
  readonly examples: readonly string[];
  readonly max: number;
  /** What the job's ledger counts already. */
  readonly used: number;
  readonly command: string;
  readonly envFile: string | undefined;
  readonly frozen: readonly string[];
  /** How many more files of the repository are frozen. */
  readonly othersFrozen: number;
  readonly unfrozen: readonly string[];
  readonly warnings: readonly string[];
}

/** The program's own file, if it is in the repository and so can be edited. */
function ownProgram({ cwd, context }: Workspace, program: string, folders: readonly string[]): string[] {
  const places = /[/\\]/.test(program) ? [resolve(cwd, program)] : folders.map((folder) => resolve(folder, program));
  const found = places
    .flatMap((place) => [place, `${place}.exe`])
    .find(process.platform === 'win32' ? isFile : isExecutable);
  if (!found)
    throw new PermsError(
      `${program} is not a program that can be run`,
      'check its name and that it is executable, or put its interpreter first',
    );
  return relativeInside(context.root, found) === undefined ? [] : [found];
}

/** The ways in which an agent could get round the limit. */
async function bypassWarnings({ snapshot, context }: Workspace, envFile: string | undefined): Promise<string[]> {
  const warnings: string[] = [];
  for (const agent of chooseAgents(undefined, snapshot)) {
    const session = await Session.open(agent, snapshot, context, SCOPES);
    if (session.decide({ kind: 'bash', target: 'perms cap approve job list' }).verdict !== 'deny')
      warnings.push(`No rule denies \`perms cap approve\` to ${agent.title}. \`perms init\` adds one.`);
    else if (session.decide({ kind: 'bash', target: 'perms cap run job list' }).verdict === 'ask')
      warnings.push(`${agent.title} will ask before \`perms cap run\`. Run \`perms init\` again to allow it.`);
    if (envFile && session.decide({ kind: 'read', target: envFile }).verdict === 'allow')
      warnings.push(
        `${agent.title} can read ${envFile}, and with the key it needs no \`cap run\`. Deny it under "readPins".`,
      );
  }
  return warnings;
}

/** Nothing is written until `save` is called. */
export async function prepareApproval(options: ApproveOptions): Promise<{ proposal: Proposal; save(): void }> {
  const { command, column } = options;
  if (command.length === 0)
    throw new PermsError(
      'there is no command to approve',
      'end with it, as in: perms cap approve mail list.txt -- ./send-mail {}',
    );
  const workspace = await openWorkspace(options);
  const { snapshot, cwd } = workspace;
  const { root } = snapshot;
  refuseNested(root, cwd);
  const job = await Job.open(root, options.job);
  const { targets, warnings: ofList } = readTargets(readUserFile(options.targets, cwd), column);
  const max = options.max ?? targets.length;
  if (!Number.isSafeInteger(max) || max < 0) throw new PermsError('--max takes a whole number');

  const folder = relativeInside(root, cwd) ?? '';
  const scripts = await scriptsOf(snapshot, folder, command);
  refuseUnsafeCommand(
    command,
    targets,
    (word) => (word !== command[0] || !isAbsolute(word)) && isScript(resolvePath(cwd, word)),
  );
  // A relative folder on the PATH would let a new file in the repository replace a program.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((each) => each === resolve(each));
  const envFile = options.envFile && userPath(workspace, options.envFile);
  const given = [...(options.freeze ?? []), ...(options.envFile ? [options.envFile] : [])].map((path) =>
    resolvePath(root, userPath(workspace, path)),
  );
  const missing = given.find((location) => !isFile(location));
  if (missing) throw new PermsError(`there is no file ${missing}`);
  const frozen = freeze(root, [...ownProgram(workspace, command[0] ?? '', folders), ...scripts, ...given]);
  const unfrozen = (options.unfreeze ?? []).map((path) => userPath(workspace, path) || '**');
  const [tree, list] = [freezeTree(root, unfrozen), listPath(root, options)];
  const treeText = JSON.stringify(tree);
  const approval: Approval = {
    version: 1,
    max,
    command,
    folder,
    path: folders.join(delimiter),
    frozen,
    tree: { digest: sha256(treeText), list, unfrozen },
    envFile,
    column,
    targets,
  };

  const outside = command.slice(1).filter((word) => {
    const path = userPath(workspace, word);
    return isAbsolute(path) && isFile(path) && !Object.hasOwn(frozen, path);
  });
  const clash = [...groupBy(targets, (target) => target.toLowerCase()).values()].find(({ length }) => length > 1);
  const warnings = [
    ...ofList,
    clash && `${sample(clash)} differ only in letter case, and count as different targets.`,
    outside.length > 0 &&
      `${sample(outside)} lies outside the repository, and can still change. If the command reads it, add --freeze.`,
    envFile &&
      hasFile(snapshot.files, envFile) &&
      `Git does not ignore ${envFile}, so its keys could be committed. Add it to .gitignore.`,
    ...(await bypassWarnings(workspace, envFile)),
  ].filter((each): each is string => Boolean(each));
  // If an approved job's ledger is missing, this throws. An empty new one would let done targets be repeated.
  const used =
    job.hasLedger || jobNames(root).includes(job.name)
      ? await job.withLedger('read', ({ attempts }) => attempts.size)
      : 0;
  const proposal = {
    job: job.name,
    targets: targets.length,
    examples: targets.slice(0, SHOWN_TARGETS),
    max,
    used,
    command: commandLine(command),
    envFile,
    frozen: Object.keys(frozen),
    othersFrozen: Object.keys(tree).filter((path) => path !== list && !Object.hasOwn(frozen, path)).length,
    unfrozen,
    warnings,
  };
  return { proposal: withoutSecrets(proposal), save: () => job.approve(approval, treeText) };
}
