// Runs a recorded scenario from fixtures/verdicts against a real agent again. scripts/record-verdicts.js calls it.
import { mkdirSync, symlinkSync } from 'node:fs';
import { AGENTS } from '../../agents/index.ts';
import { put } from '../../agents/shared/live/stage.ts';
import type { Agent } from '../../model/agent.ts';
import { type Call, type CallJson, isPathKind } from '../../model/call.ts';
import type { Answer } from '../../model/live.ts';
import type { AgentId } from '../../model/settings.ts';
import type { Verdict } from '../../model/verdict.ts';
import { workingTree } from '../../repo/working-tree.ts';
import { type Copy, driverOf, inCopy } from '../../review/tests/live.ts';
import { PermsError } from '../../util/errors.ts';
import { isInside, parentOf, resolvePath } from '../../util/paths.ts';
import { callOf } from '../shared/decisions.ts';

/** The folders that the scenarios were recorded in. */
const RECORDED = { home: '/home/dev', root: '/home/dev/project' } as const;
/** Settings that match are made harmless. Others go in as written, so that the agent decides whether they load. */
const MAY_RUN_A_PROGRAM = /"command"|command\s*=|helper|refresh|"env"|notify|url|provider/i;
const TIMEOUT = 600_000;

interface Scenario {
  readonly files?: Readonly<Record<string, unknown>>;
  readonly symlinks?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly mode?: string;
  readonly refused?: unknown;
  readonly probes: readonly (CallJson & { readonly verdict: Verdict })[];
}

interface Run {
  readonly agent: AgentId;
  readonly binary: string;
  readonly signal: AbortSignal;
}

const agentOf = (id: AgentId): Agent => AGENTS.find((agent) => agent.id === id) as Agent;

export async function versionOf({ agent: id, binary, signal }: Run): Promise<string> {
  const agent = agentOf(id);
  const driver = await driverOf(agent);
  return inCopy(RECORDED, (stage) => driver.version({ agent, binary, stage, signal }));
}

async function replayIn(copy: Copy, scenario: Scenario, run: Run): Promise<Answer[]> {
  const agent = agentOf(run.agent);
  const driver = await driverOf(agent);
  const locate = (path: string): string =>
    copy.relocate(resolvePath(RECORDED.root, path.replace(/^~(?=\/|$)/, RECORDED.home)));
  const moved = (text: string): string => text.replaceAll(RECORDED.home, copy.home);
  for (const [path, content] of Object.entries(scenario.files ?? {}))
    put(locate(path), moved(typeof content === 'string' ? content : JSON.stringify(content, null, 2)));
  for (const [path, target] of Object.entries(scenario.symlinks ?? {})) {
    mkdirSync(parentOf(locate(path)), { recursive: true });
    symlinkSync(locate(target), locate(path));
  }
  const stage = { ...copy, cwd: locate(scenario.cwd ?? '.') };
  mkdirSync(stage.cwd, { recursive: true });

  const disk = await workingTree(copy.root);
  const context = { ...stage, disk, mode: scenario.mode };
  const settings = await agent.read(disk, context, ['user', 'project', 'local']);
  const risky = new Set(settings.files.filter(({ text }) => MAY_RUN_A_PROGRAM.test(text)).map(({ path }) => path));
  const keepInCopy = (path: string): string => (path.startsWith(copy.folder) ? path : copy.relocate(path));
  for (const { path, text } of driver.harmlessFiles(settings, keepInCopy))
    if (risky.has(path)) put(resolvePath(copy.root, path), text);

  const calls = scenario.probes
    .map(callOf)
    .map(({ kind, target }): Call => ({ kind, target: isPathKind(kind) ? locate(target) : moved(target) }));
  // `decide` agrees with every recording. If it does not here, the copy's place is the cause: a sandbox may write in /tmp.
  const isSameInCopy = calls.map((call, index) => {
    if (isPathKind(call.kind) && isInside(stage.cwd, disk.realPath(call.target))) return true;
    const { verdict, certain } = agent.decide(settings, call, context);
    return !certain || 'refused' in scenario || verdict === scenario.probes[index]?.verdict;
  });
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(TIMEOUT)]);
  const answers = await driver.ask(calls, { agent, binary: run.binary, stage, mode: scenario.mode, signal });
  return answers.map((answer, index) =>
    isSameInCopy[index] ? answer : { unprobed: 'the verdict depends on where the folder lies' },
  );
}

export async function replay(scenario: Scenario, run: Run): Promise<{ answers?: Answer[]; refusal?: string }> {
  try {
    return { answers: await inCopy(RECORDED, (copy) => replayIn(copy, scenario, run)) };
  } catch (error) {
    if (error instanceof PermsError) return { refusal: error.message };
    throw error;
  }
}
