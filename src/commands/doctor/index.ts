// `perms doctor`: whether the rules will be in force for an agent that starts in this folder, on this machine, now.
import { AGENTS, type AgentChoice, chooseAgents } from '../../agents/index.ts';
import { onPath } from '../../agents/shared/doctor.ts';
import { enforcingHook, storedPolicy } from '../../agents/shared/enforced.ts';
import { ownFiles } from '../../agents/shared/linting.ts';
import { firstFaults } from '../../agents/shared/settings.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { type Agent, type Diagnosis, startedIn, withoutLinks } from '../../model/agent.ts';
import type { AgentId, CommonOptions } from '../../model/api.d.ts';
import { NEW_FILE } from '../../model/call.ts';
import { hooksOffSentence } from '../../model/hook.ts';
import type { LiveRun } from '../../model/live.ts';
import { POLICY_FILE } from '../../model/policy.ts';
import { Session } from '../../model/session.ts';
import { locationOf, type Rule, SCOPES } from '../../model/settings.ts';
import { expandStartFolders } from '../../policy/start-folders.ts';
import type { Config } from '../../project/config.ts';
import { teamConfig } from '../../project/extends.ts';
import { writeWhole } from '../../project/write-whole.ts';
import { diskRealPath, readDiskFile } from '../../repo/disk.ts';
import { inCopy, wasTestedLive } from '../../review/tests/live.ts';
import { PermsError } from '../../util/errors.ts';
import { joinPath } from '../../util/paths.ts';
import { count } from '../../util/words.ts';
import { openWorkspace, type Workspace } from '../shared/workspace.ts';

interface DoctorOptions extends CommonOptions {
  readonly agent?: AgentChoice | undefined;
  /** Record this project, and the hooks that perms wrote, as trusted in the user's own settings. */
  readonly trust?: boolean | undefined;
}

export interface DoctorResult {
  readonly version: 1;
  readonly checks: readonly (Omit<Diagnosis, 'trust'> & { readonly agent: AgentId })[];
  /** The user's files that `trust` changed. */
  readonly trusted: readonly string[];
}

const TIMEOUT_MS = 30_000;

function settingsDiagnosis({ settings }: Session): Diagnosis {
  const check = 'settings';
  const fault = settings.refusal ?? firstFaults(settings.files)[0];
  if (fault) {
    const message = `${settings.refusal ? 'It refuses to start' : 'It drops a whole file'}. At ${locationOf(fault)}: ${fault.message}.`;
    return { check, status: 'fail', message, remedy: '`perms lint --user` shows each fault.' };
  }
  const own = settings.rules.filter(({ file }) => file.scope === 'project' || file.scope === 'local');
  return own.length > 0
    ? { check, status: 'ok', message: `It loads ${count(own.length, 'rule')} from this repository.` }
    : { check, status: 'fail', message: 'It loads no rule from this repository.', remedy: '`perms init` writes them.' };
}

function whyNoHook({ agent, settings }: Session): [message: string, remedy: string] {
  const hookSwitch = agent.hooksOffBy?.(settings);
  return hookSwitch
    ? [`${hooksOffSentence(hookSwitch)}.`, 'Take that setting out.']
    : ['The config asks for the hook, but it is missing.', '`perms init` installs it.'];
}

async function hookDiagnosis(session: Session, { snapshot }: Workspace, isWanted: boolean): Promise<Diagnosis[]> {
  const fail = (message: string, remedy: string): Diagnosis[] => [{ check: 'hook', status: 'fail', message, remedy }];
  if (!enforcingHook(session)) return isWanted ? fail(...whyNoHook(session)) : [];
  const policy = (await storedPolicy(snapshot))?.policy ?? `${POLICY_FILE} is missing`;
  if (typeof policy === 'string') return fail(`${policy}, so the hook refuses every call.`, 'Run `perms init`.');
  // `npx` and `npm run` put these on the PATH for this command alone.
  const program = onPath('perms', (folder) => !/node_modules[\\/]\.bin/.test(folder));
  return program
    ? [{ check: 'hook', status: 'ok', message: `The hook runs ${program}.` }]
    : fail(
        `\`perms\` is not on the PATH, so ${policy.isUnattended ? 'every call is refused' : 'neither the scope nor the budget holds'}.`,
        'Install it with `npm install -g`.',
      );
}

/** A start folder's rules match from the disk's root, so a folder above the repository may match one. */
function ruleOnCheckout(session: Session): Rule | undefined {
  const { context, folder } = session;
  const call = { kind: 'edit', target: joinPath(folder, NEW_FILE) } as const;
  const elsewhere = startedIn({ ...withoutLinks(context), root: '/elsewhere' }, folder);
  const { rule } = session.decide(call);
  const isOwn = rule?.file.scope === 'project' && rule.verdict !== 'allow';
  return isOwn && session.withContext(elsewhere).decide(call).rule !== rule ? rule : undefined;
}

async function startFoldersDiagnosis(agent: Agent, workspace: Workspace, config: Config): Promise<Diagnosis[]> {
  const { snapshot, context } = workspace;
  const { folders } = expandStartFolders(config.startFolders ?? [], snapshot.files);
  const failures: Diagnosis[] = [];
  for (const folder of folders) {
    const session = await Session.open(agent, snapshot, startedIn(context, folder), SCOPES);
    const fail = (message: string, remedy?: string): number =>
      failures.push({ check: 'start-folders', status: 'fail', message: `Started in ${folder}: ${message}`, remedy });
    const [settings, rule] = [settingsDiagnosis(session), ruleOnCheckout(session)];
    const noHook = config.enforce && !enforcingHook(session) && whyNoHook(session);
    if (ownFiles(session).length === 0) fail('It has no settings there.', '`perms init` writes them.');
    else if (settings.status === 'fail') fail(settings.message, settings.remedy);
    else if (noHook) fail(...noHook);
    else if (rule)
      fail(`${rule.text} matches a folder above the repository, and so every file.`, 'Move the checkout out of it.');
  }
  const message = `It has its rules in ${count(folders.length, 'start folder')} too.`;
  return failures.length > 0 || folders.length === 0 ? failures : [{ check: 'start-folders', status: 'ok', message }];
}

async function releaseDiagnosis(agent: Agent, run: LiveRun): Promise<Diagnosis[]> {
  const [check, { recordedVersion }] = ['release', agent.manifest];
  if (!agent.driver || !recordedVersion) return [];
  try {
    const version = await (await agent.driver()).version(run);
    if (version === recordedVersion || wasTestedLive(agent.id, version))
      return [{ check, status: 'ok', message: `Release ${version} is known to decide as perms expects.` }];
    const message = `Release ${version} was never recorded; perms knows ${recordedVersion}.`;
    return [
      {
        check,
        status: 'fail',
        message,
        remedy: `Run \`perms test --live --agent ${agent.id}\`. Once it passes, this does too.`,
      },
    ];
  } catch (error) {
    if (!(error instanceof PermsError)) throw error;
    return [{ check, status: 'warn', message: `Its release is not known: ${error.message}.` }];
  }
}

async function examine(options: DoctorOptions): Promise<(Diagnosis & { agent: AgentId })[]> {
  const workspace = await openWorkspace(options);
  const { snapshot } = workspace;
  const config = await teamConfig(snapshot, AGENTS);
  const configured = options.agent ? undefined : config.agents;
  const agents = configured
    ? AGENTS.filter(({ id }) => configured.includes(id))
    : chooseAgents(options.agent, snapshot);
  const context = { ...workspace.context, cwd: workspace.cwd };
  const found = agents.map((agent) =>
    inCopy(context, async (stage) => {
      const session = await Session.open(agent, snapshot, context, SCOPES);
      const run = { agent, binary: agent.id, stage, signal: AbortSignal.timeout(TIMEOUT_MS) };
      const own = (await agent.diagnose?.({ session, run })) ?? [];
      // From the wrong folder nothing else loads, and that is one fault.
      const isMisplaced = own.some(({ check, status }) => check === 'start' && status === 'fail');
      const isHookWanted = Boolean(config.enforce && agent.manifest.hooksFile);
      return [
        ...own,
        ...(isMisplaced
          ? []
          : [settingsDiagnosis(session), ...(await hookDiagnosis(session, workspace, isHookWanted))]),
        ...(await startFoldersDiagnosis(agent, workspace, config)),
        ...(await releaseDiagnosis(agent, run)),
      ].map((each) => ({ agent: agent.id, ...each }));
    }),
  );
  return (await Promise.all(found)).flat();
}

export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const first = await examine(options);
  const changes = options.trust ? first.flatMap(({ trust }) => trust ?? []) : [];
  for (const { path, change } of changes) writeWhole(diskRealPath(path), change(readDiskFile(path)));
  const checks = (changes.length > 0 ? await examine(options) : first).map(({ trust: _, ...check }) => check);
  return withoutSecrets({ version: 1, checks, trusted: [...new Set(changes.map(({ path }) => path))] });
}
