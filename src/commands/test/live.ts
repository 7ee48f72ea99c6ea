import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Agent } from '../../model/agent.ts';
import { type Call, isPathKind } from '../../model/call.ts';
import type { Answer, Driver, LiveRun } from '../../model/live.ts';
import { diskKind } from '../../repo/disk.ts';
import { workingTree } from '../../repo/working-tree.ts';
import { TEAM_SCOPES } from '../../review/side.ts';
import { groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { isAbsolute, parentOf } from '../../util/paths.ts';
import { count } from '../../util/words.ts';
import { samplesOf } from './predict.ts';
import { examplesOf } from './rule-probes.ts';
import { type Copy, inCopy, layOut } from './stage.ts';
import type { Candidate, LiveOptions, Probe, Trial } from './types.ts';

const DEFAULT_TIMEOUT_SECONDS = 300;

export interface RealAnswers {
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

/** Asks about probes that share a mode. An answer counts only where the copy is predicted as the repository is. */
async function askInCopy(
  candidate: Candidate,
  driver: Driver,
  probes: readonly Probe[],
  run: LiveRun & { readonly stage: Copy },
): Promise<[Probe, Answer][]> {
  const { agent, settings, snapshot } = candidate;
  const copy = run.stage;
  layOut(copy, snapshot, driver.harmlessFiles(settings, copy.relocate));
  // Codex's sandbox cannot hide two paths in a missing folder that it may write, as it may all of /tmp.
  for (const { kind, target } of examplesOf(candidate).flatMap(({ calls }) => calls))
    if (kind === 'read' && isAbsolute(target) && !diskKind(copy.relocate(target)))
      mkdirSync(parentOf(copy.relocate(target)), { recursive: true });
  const disk = await workingTree(copy.root);
  const context = { root: copy.root, cwd: copy.cwd, home: copy.home, disk, mode: run.mode };
  const copied = await agent.read(disk, context, TEAM_SCOPES);
  const faithful = probes.filter(
    ({ call, decision }) => agent.decide(copied, callInCopy(call, copy), context).verdict === decision.verdict,
  );
  const keyOf = ({ call }: Probe): string => `${call.kind} ${call.target}`;
  const alike = [...groupBy(faithful, keyOf).values()] as [Probe, ...Probe[]][];
  const calls = alike.map(([{ call }]) => callInCopy(call, copy));
  const answers = calls.length > 0 ? await driver.ask(calls, run) : [];
  return [
    ...probes.map((probe): [Probe, Answer] => [probe, { unprobed: 'a harmless copy would be decided differently' }]),
    ...alike.flatMap((same, index) => same.map((probe): [Probe, Answer] => [probe, answers[index] as Answer])),
  ];
}

/** Puts each trial's samples to the installed agent, with a fresh copy and one start for each mode. */
export async function askRealAgent(
  candidate: Candidate,
  trials: readonly Trial[],
  { binaries, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, signal }: LiveOptions,
  onProgress?: (text: string) => void,
): Promise<RealAnswers> {
  const { agent, context } = candidate;
  const driver = await driverOf(agent);
  const given = binaries?.[agent.id] ?? agent.id;
  const binary = /[\\/]/.test(given) ? resolve(given) : given;

  async function started<Result>(work: (run: LiveRun & { readonly stage: Copy }) => Promise<Result>): Promise<Result> {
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

  const version = await started((run) => driver.version(run));
  const samples = trials.flatMap(({ probes }) => samplesOf(probes));
  const answers = new Map<Probe, Answer>();
  for (const [mode, probes] of groupBy(samples, (probe) => probe.mode)) {
    onProgress?.(`Asking ${agent.title} ${version} about ${count(probes.length, 'call')}${mode ? ` in ${mode}` : ''}`);
    const answered = await started((run) => askInCopy(candidate, driver, probes, { ...run, mode }));
    for (const [probe, answer] of answered) answers.set(probe, answer);
  }
  return { version, answers };
}
