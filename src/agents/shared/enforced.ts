// The hook as the other commands see it: its entries in an agent's settings, and a session whose verdicts include its answers.
import type { Court } from '../../enforce/judge.ts';
import type { Agent, Context, Decision, Hook } from '../../model/agent.ts';
import type { Call } from '../../model/call.ts';
import type { RuleEntry } from '../../model/entry.ts';
import { hookGroup, isOwnCommand } from '../../model/hook.ts';
import { POLICY_FILES, type Policy } from '../../model/policy.ts';
import { Session } from '../../model/session.ts';
import type { Settings } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { parsePolicy } from '../../policy/stored.ts';
import { filesIn, filesNamed } from '../../repo/listing.ts';
import { cachedFor } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { joinPath, relativeInside, resolvePath } from '../../util/paths.ts';
import { hookDialect } from './hook-dialect.ts';

export async function hookEntries(
  { id, manifest }: Agent,
  policy: Policy,
  isLocal: boolean,
  folder: string,
): Promise<RuleEntry[]> {
  if (folder !== '' && manifest.inheritsFromRoot) return [];
  const file = isLocal ? manifest.localFile : manifest.hooksFile;
  if (!policy.isEnforced || !manifest.hooksFile || !file) return [];
  return (await hookDialect(id)).events.map((event) => ({
    kind: 'rule',
    file: joinPath(folder, file),
    at: `hooks.${event.name}`,
    text: JSON.stringify(hookGroup(id, event, policy.isUnattended)),
    origin: 'hook',
    evidence: 'enforces the policy at run time',
  }));
}

/** What is left to static rules beside the hook: the baseline and the pins, which hold where the hook is absent. */
export function floorOf(policy: Policy, { manifest }: Agent): Policy {
  if (!policy.isEnforced || !manifest.hooksFile) return policy;
  // A grant on one file would open its whole folder to a sandbox.
  const paths = policy.paths.filter(
    ({ verdict, reason, pattern }) =>
      verdict !== 'allow' || (reason.origin === 'pin' && (!manifest.isConfined || pattern.endsWith('/**'))),
  );
  return { ...policy, paths, scope: undefined, isScoped: false, isUnattended: false };
}

/** The hook that judges each call, if the agent loads it. */
export function enforcingHook({ agent, settings }: Session): Hook | undefined {
  return agent.hooks?.(settings).find((hook) => hook.event === 'PreToolUse' && isOwnCommand(agent.id, hook.command));
}

interface Stored {
  readonly file: { readonly path: string; readonly text: string };
  /** The message of the error, where the file cannot be read. */
  readonly policy: Policy | string;
}

export const storedPolicy = cachedFor(async (snapshot: Snapshot): Promise<Stored | undefined> => {
  for (const path of POLICY_FILES) {
    const text = await snapshot.read(path);
    if (text === undefined) continue;
    try {
      return { file: { path, text }, policy: parsePolicy(path, Buffer.from(text)) };
    } catch (error) {
      if (!(error instanceof PermsError)) throw error;
      return { file: { path, text }, policy: error.message };
    }
  }
  return undefined;
});

async function courtsIn(snapshot: Snapshot, policy: Policy): Promise<(context: Context) => Court> {
  const { root, files } = snapshot;
  const ignoreFiles = new Map<string, string | undefined>();
  for (const path of filesNamed(files, ['.gitignore']))
    ignoreFiles.set(resolvePath(root, path), await snapshot.read(path));
  const list = (folder: string): string[] => {
    const relative = relativeInside(root, resolvePath('', folder));
    if (relative === undefined) return [];
    return [...new Set(filesIn(files, relative).map((path) => relativeInside(relative, path)?.split('/')[0] ?? ''))];
  };
  return cachedFor(({ cwd, home, disk }: Context) => ({
    ...{ root, cwd, home, list, guarded: [], policyFor: () => policy },
    kindOf: (path) => disk.kindOf(resolvePath('', path)),
    realPath: (path) => resolvePath('', disk.realPath(path)),
    read: (path) => ignoreFiles.get(path),
  }));
}

/** The same session, with the hook's answers in its verdicts if the hook is on. */
export async function withHook(session: Session, snapshot: Snapshot): Promise<Session> {
  return enforcingHook(session) ? withPolicy(session, snapshot) : session;
}

export async function withPolicy(session: Session, snapshot: Snapshot): Promise<Session> {
  const { agent } = session;
  // Loaded on demand, since most repositories have no hook.
  const { answerFor, judge } = await import('../../enforce/judge.ts');
  const [dialect, stored] = await Promise.all([hookDialect(agent.id), storedPolicy(snapshot)]);
  const policy = stored?.policy ?? `${POLICY_FILES.at(-1)} is missing`;
  const courtOf = typeof policy === 'string' ? undefined : await courtsIn(snapshot, policy);

  function decide(settings: Settings, call: Call, context: Context): Decision {
    const alone = agent.decide(settings, call, context);
    if (call.kind === 'script' || alone.rule?.verdict === 'deny') return alone;
    if (!courtOf)
      return { verdict: 'deny', certain: true, reason: `the hook refuses every call: ${policy}`, isByHook: true };
    const isPath = call.kind !== 'bash' && call.kind !== 'tool';
    const ruling =
      call.kind === 'fetch'
        ? undefined
        : judge(courtOf(context), [isPath ? { ...call, target: resolvePath(context.root, call.target) } : call]);
    const given = ruling ? answerFor(ruling, dialect, agent.hookMode?.(settings, context)) : 'leave';
    // The agent prompts for every edit that the hook does not grant, so it is the hook that decides.
    const isWithheld = given === 'leave' && isPath && alone.verdict === 'ask' && ruling?.verdict === 'ask';
    const answer = isWithheld ? 'ask' : given;
    if (!ruling || answer === 'leave' || (answer === alone.verdict && alone.rule && !isWithheld)) return alone;
    if (answer === 'allow' && !agent.isGrantable?.(settings, call, context)) return alone;
    // The path is left out, so that files which are decided alike share one reason.
    const cause = isPath && ruling.decision ? ruling.decision.reason.evidence : ruling.reason;
    const reason = `the hook ${{ allow: 'allows it', ask: 'asks', deny: 'refuses it' }[answer]}: ${cause}`;
    return { verdict: answer, certain: true, reason, isByHook: true };
  }
  return new Session(
    { ...agent, decide, deniedEdit: 'deny', enforcedFile: stored?.file ?? { path: '', text: '' } },
    session.settings,
    session.context,
  );
}
