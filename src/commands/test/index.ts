import { AGENTS, chooseAgents } from '../../agents/index.ts';
import type { Agent } from '../../model/agent.ts';
import { callToJson } from '../../model/call.ts';
import { locationOf, positionOf } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { CONFIG_FILE, teamConfig } from '../../project/config.ts';
import { readLock } from '../../project/lock.ts';
import { withoutIgnored } from '../../repo/working-tree.ts';
import { TEAM_SCOPES } from '../../review/side.ts';
import { PermsError } from '../../util/errors.ts';
import { requireStart } from '../shared/decisions.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openWorkspace } from '../shared/workspace.ts';
import { outcomeOf } from './outcome.ts';
import { probesOf } from './predict.ts';
import { atTest, readTests } from './read-tests.ts';
import { ruleTrials } from './rule-probes.ts';
import { targetsOf } from './targets.ts';
import type { Candidate, Outcome, Status, TestOptions, TestResult, Trial } from './types.ts';

type Tests = ReturnType<typeof readTests>;

function testTrials(tests: Tests, candidate: Candidate, notes: string[]): Trial[] {
  return tests.map((test) =>
    atTest(test.place, () => {
      const { call, expect, mode, reason, place } = test;
      const { targets, isUnmatched } = targetsOf(test, candidate);
      if (isUnmatched) notes.push(`${locationOf(place)}: no file matches ${call.target}, so only new ones were tried.`);
      const json = { call: callToJson(call), expect, mode, reason, file: CONFIG_FILE, line: positionOf(place).line };
      return { subject: { test: json }, probes: probesOf(test, targets, candidate) };
    }),
  );
}

/** The agents that a test which names none is for. */
async function usualAgents({ agent }: TestOptions, snapshot: Snapshot): Promise<readonly Agent[]> {
  const { agents } = await teamConfig(snapshot, AGENTS);
  return agents && !agent ? AGENTS.filter(({ id }) => agents.includes(id)) : chooseAgents(agent, snapshot);
}

async function ignoredNotes(agent: Agent, tree: Snapshot, { settings, context }: Candidate): Promise<string[]> {
  return (await agent.read(tree, context, ['project'])).files
    .filter(({ path }) => !settings.files.some((file) => file.path === path))
    .map(({ path }) => `Git ignores ${path}, so the team does not have it and it was left out.`);
}

export async function test(options: TestOptions = {}): Promise<TestResult> {
  const { live } = options;
  const workspace = await openWorkspace(options);
  const snapshot = withoutIgnored(workspace.snapshot);
  const context = { ...workspace.context, disk: snapshot, tmp: undefined, userFolders: undefined };
  const text = await snapshot.read(CONFIG_FILE);
  const tests = text === undefined ? [] : readTests({ path: CONFIG_FILE, text });
  const entries = (await readLock(snapshot, AGENTS))?.entries ?? [];
  const usual = await usualAgents(options, snapshot);
  const [results, notes] = [[] as Outcome[], [] as string[]];
  const agents: TestResult['agents'][number][] = [];

  for (const agent of options.agent ? usual : AGENTS) {
    const own = tests.filter((each) => (each.agent ? each.agent === agent.id : usual.includes(agent)));
    if (own.length === 0 && !(live && usual.includes(agent))) continue;
    const settings = await agent.read(snapshot, context, TEAM_SCOPES);
    requireStart(agent, settings);
    options.onProgress?.(`Testing the rules of ${agent.title}`);
    const candidate = { agent, settings, snapshot, context };
    notes.push(
      ...(await ignoredNotes(agent, workspace.snapshot, candidate)),
      ...(agent.caveats?.(settings, context) ?? []),
    );
    const trials = [...testTrials(own, candidate, notes), ...(live ? ruleTrials(candidate) : [])];
    if (trials.length === 0) continue;
    const real = live && (await (await import('./live.ts')).askRealAgent(candidate, trials, live, options.onProgress));
    agents.push({ agent: agent.id, version: real?.version });
    results.push(...trials.map((trial) => outcomeOf(trial, candidate, entries, real?.answers)));
  }

  if (results.length === 0)
    throw new PermsError(
      `there is nothing to test: git sees no ${CONFIG_FILE} with tests${options.agent ? ' for this agent' : ''}`,
      'add one such as "tests": [{"bash": "npm run deploy", "expect": "ask"}]. The first `perms init` writes a few',
    );
  const amount = (wanted: Status): number => results.filter(({ status }) => status === wanted).length;
  return withoutSecrets({
    version: 1,
    isLive: live !== undefined,
    agents,
    results,
    summary: { pass: amount('pass'), fail: amount('fail'), differs: amount('differs'), unprobed: amount('unprobed') },
    notes: [...new Set(notes)],
  });
}
