// Runs probes against the installed agent, in a throwaway copy of the repository. The copy's folder stands for `/`,
// so the repository, the home folder and absolute paths in rules stay in the same places relative to each other.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { AGENTS } from '../../agents/index.ts';
import { storedPolicy, withPolicy } from '../../agents/shared/enforced.ts';
import { put } from '../../agents/shared/live/stage.ts';
import { stateFolder } from '../../enforce/run.ts';
import type { Agent } from '../../model/agent.ts';
import { type Call, isPathKind } from '../../model/call.ts';
import type { Answer, Driver, LiveRun, Stage } from '../../model/live.ts';
import { POLICY_FILE } from '../../model/policy.ts';
import { Session } from '../../model/session.ts';
import type { AgentId, SourceFile } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { diskKind, diskLink, realFolder } from '../../repo/disk.ts';
import { workingTree } from '../../repo/working-tree.ts';
import { groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, parentOf, resolvePath } from '../../util/paths.ts';
import { count } from '../../util/words.ts';
import { TEAM_SCOPES } from '../side.ts';
import { examplesOf, type Probe } from './probes.ts';

const AGENT_PATHS = AGENTS.flatMap(({ manifest }) => [manifest.folder, manifest.serversFile ?? []].flat());

/** Even an empty file of an agent's could change how it starts. So these are not copied, and the driver supplies its own. */
function isAgentPath(path: string): boolean {
  return AGENT_PATHS.some((own) => `/${path}/`.toLowerCase().includes(`/${own.toLowerCase()}/`));
}

export interface Copy extends Stage {
  /** Where a real absolute path is in the copy. No path leads out of it, even with `..`. */
  relocate(path: string): string;
}

/** Runs work in a new, empty copy, which is removed however the work ends. */
export async function inCopy<Result>(
  real: Pick<Stage, 'root' | 'home'> & Partial<Pick<Stage, 'cwd'>>,
  work: (copy: Copy) => Promise<Result>,
): Promise<Result> {
  const folder = realFolder(mkdtempSync(join(tmpdir(), 'perms-live-')));
  const relocate = (path: string): string =>
    resolvePath(`${folder}/disk`, `.${resolvePath('/', `/${path.replace(/^([a-z]):/i, '$1')}`)}`);
  try {
    const [root, cwd, home] = [relocate(real.root), relocate(real.cwd ?? real.root), relocate(real.home)];
    for (const path of [cwd, home]) mkdirSync(path, { recursive: true });
    const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
    execFileSync('git', ['init', '--quiet', '--template=', root], { env, stdio: 'pipe' });
    return await work({ folder, root, cwd, home, relocate });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Fills the copy with the tree's files, left empty, and with these settings. Links point into the copy. */
export function fillCopy(copy: Copy, tree: Snapshot, settings: readonly SourceFile[]): void {
  const [folders, files, links] = [new Set<string>(), new Set<string>(), new Map<string, string>()];
  for (const path of tree.files.filter((each) => !isAgentPath(each))) {
    const written = `${tree.root}/${path}`;
    const real = tree.realPath(written);
    const kind = diskKind(real);
    if (diskLink(written)) links.set(copy.relocate(written), copy.relocate(real));
    if (kind && !isAgentPath(real.replace(tree.root, '')))
      (kind === 'folder' ? folders : files).add(copy.relocate(real));
  }
  for (const path of [...files, ...links.keys()]) folders.add(parentOf(path));
  for (const path of folders) mkdirSync(path, { recursive: true });
  for (const path of files) writeFileSync(path, '');
  for (const { path, text } of settings) put(copy.relocate(resolvePath(tree.root, path)), text);
  for (const [path, target] of links) symlinkSync(target, path);
}

const DEFAULT_TIMEOUT_SECONDS = 300;

export interface LiveOptions {
  /** By default each agent's usual name, on `PATH`. */
  readonly binaries?: Partial<Record<AgentId, string | undefined>>;
  /** For each start of an agent. */
  readonly timeoutSeconds?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface RealAnswers {
  readonly version: string;
  readonly answers: ReadonlyMap<Probe, Answer>;
}

export function driverOf(agent: Agent): Promise<Driver> {
  if (!agent.driver) throw new PermsError(`${agent.title} cannot be tested live`, 'choose another with --agent');
  return agent.driver();
}

function callInCopy({ kind, target }: Call, copy: Copy): Call {
  return { kind, target: isPathKind(kind) && isAbsolute(target) ? copy.relocate(target) : target };
}

/** Puts the hook's policy in the copy, without the budget that the probes would spend. Returns the hook's command. */
async function installPolicy(
  { id, enforcedFile }: Agent,
  snapshot: Snapshot,
  copy: Copy,
): Promise<string[] | undefined> {
  const { policy } = (enforcedFile && (await storedPolicy(snapshot))) || {};
  if (!enforcedFile || typeof policy !== 'object') return undefined;
  put(`${copy.root}/${POLICY_FILE}`, enforcedFile.text.replace(/,"budget":\{[^}]*\}/, ''));
  return [process.execPath, resolve(process.argv[1] ?? ''), 'enforce', '--agent', id];
}

function testedMark(id: AgentId, version: string): string {
  return `${stateFolder()}/tested/${id}-${encodeURIComponent(version)}`;
}

/** `perms doctor` accepts a release that has passed a live test on this machine. */
export function markTestedLive(id: AgentId, version: string): void {
  put(testedMark(id, version), '');
}

export function wasTestedLive(id: AgentId, version: string): boolean {
  return diskKind(testedMark(id, version)) === 'file';
}

/** Asks about probes that share a mode. A probe is skipped if `decide` gives another verdict in the copy. */
async function askInCopy(
  session: Session,
  snapshot: Snapshot,
  driver: Driver,
  probes: readonly Probe[],
  run: LiveRun & { readonly stage: Copy },
): Promise<[Probe, Answer][]> {
  const { agent, settings } = session;
  const copy = run.stage;
  fillCopy(copy, snapshot, driver.harmlessFiles(settings, copy.relocate));
  // A sandbox (Codex's, for one) cannot hide two paths in a folder that is missing and writable, as all of /tmp is.
  // Codex also races with itself over the placeholders that it makes for them, so each gets a real file.
  const hidden = [...examplesOf(session).flatMap(({ calls }) => calls), ...probes.map(({ call }) => call)]
    .filter(({ kind, target }) => kind === 'read' && isAbsolute(target))
    .map(({ target }) => copy.relocate(target));
  for (const path of hidden) if (!diskKind(path)) mkdirSync(parentOf(path), { recursive: true });
  for (const path of hidden) if (!diskKind(path) && !diskLink(path)) writeFileSync(path, '');
  const disk = await workingTree(copy.root);
  const context = { root: copy.root, cwd: copy.cwd, home: copy.home, disk, mode: run.mode };
  const copied = await agent.read(disk, context, TEAM_SCOPES);
  const hook = await installPolicy(agent, snapshot, copy);
  const staged = hook
    ? await withPolicy(
        new Session(AGENTS.find(({ id }) => id === agent.id) as Agent, copied, context),
        await workingTree(copy.root),
      )
    : new Session(agent, copied, context);
  const sameInCopy = probes.filter(
    ({ call, decision }) => staged.decide(callInCopy(call, copy)).verdict === decision.verdict,
  );
  const keyOf = ({ call }: Probe): string => `${call.kind} ${call.target}`;
  const alike = [...groupBy(sameInCopy, keyOf).values()] as [Probe, ...Probe[]][];
  const calls = alike.map(([{ call }]) => callInCopy(call, copy));
  const answers = calls.length > 0 ? await driver.ask(calls, { ...run, hook }) : [];
  return [
    ...probes.map((probe): [Probe, Answer] => [probe, { unprobed: 'a harmless copy would be decided differently' }]),
    ...alike.flatMap((same, index) => same.map((probe): [Probe, Answer] => [probe, answers[index] as Answer])),
  ];
}

/** Each mode gets a fresh copy and one start of the agent. */
export async function askRealAgent(
  session: Session,
  snapshot: Snapshot,
  samples: readonly Probe[],
  { binaries, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, signal }: LiveOptions,
  onProgress?: (text: string) => void,
): Promise<RealAnswers> {
  const { agent, context } = session;
  const driver = await driverOf(agent);
  const given = binaries?.[agent.id] ?? agent.id;
  const binary = /[\\/]/.test(given) ? resolve(given) : given;

  async function withTimeLimit<Result>(
    work: (run: LiveRun & { readonly stage: Copy }) => Promise<Result>,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    const either = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
    try {
      return await inCopy(context, (stage) => work({ agent, binary, stage, signal: either }));
    } catch (error) {
      if (signal?.aborted || !timeout.aborted) throw error;
      throw new PermsError(`${agent.title} did not finish in ${count(timeoutSeconds, 'second')}`, 'raise --timeout');
    }
  }

  const version = await withTimeLimit((run) => driver.version(run));
  const answers = new Map<Probe, Answer>();
  for (const [mode, probes] of groupBy(samples, (probe) => probe.mode)) {
    onProgress?.(`Asking ${agent.title} ${version} about ${count(probes.length, 'call')}${mode ? ` in ${mode}` : ''}`);
    const answered = await withTimeLimit((run) => askInCopy(session, snapshot, driver, probes, { ...run, mode }));
    for (const [probe, answer] of answered) answers.set(probe, answer);
  }
  return { version, answers };
}
