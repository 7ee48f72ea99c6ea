// `perms test`: runs the config's boundary tests against `decide`, and with `live` against the installed agents too.

import { AGENTS, type AgentChoice, chooseAgents } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { type Agent, startedIn } from '../../model/agent.ts';
import type { AgentId, CommonOptions } from '../../model/api.d.ts';
import { callToJson } from '../../model/call.ts';
import type { Session } from '../../model/session.ts';
import { locationOf, positionOf } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { expandStartFolders } from '../../policy/start-folders.ts';
import { CONFIG_FILE, type Config } from '../../project/config.ts';
import { readTeamPolicy } from '../../project/extends.ts';
import { readLock } from '../../project/lock.ts';
import { withoutIgnored } from '../../repo/working-tree.ts';
import { teamSession } from '../../review/side.ts';
import { askRealAgent, type LiveOptions, markTestedLive } from '../../review/tests/live.ts';
import { type Outcome, outcomeOf, type Status, type TestCase } from '../../review/tests/outcome.ts';
import { examplesOf, probesOf, ruleProbes, samplesOf, targetsOf } from '../../review/tests/probes.ts';
import { atTest, type PlacedTest, readTests } from '../../review/tests/read.ts';
import { PermsError } from '../../util/errors.ts';
import { requireStart } from '../shared/decisions.ts';
import { openWorkspace } from '../shared/workspace.ts';

interface TestOptions extends CommonOptions {
  readonly agent?: AgentChoice | undefined;
  readonly live?: LiveOptions | undefined;
}

export interface TestResult {
  readonly version: 1;
  readonly isLive: boolean;
  readonly agents: readonly { readonly agent: AgentId; readonly version?: string | undefined }[];
  readonly results: readonly Outcome[];
  readonly summary: Readonly<Record<Status, number>>;
  readonly notes: readonly string[];
}

function testCaseOf(test: PlacedTest, session: Session, snapshot: Snapshot): TestCase & { readonly notes: string[] } {
  const { call, expect, mode, reason, place } = test;
  return atTest(place, () => {
    const { targets, isUnmatched } = targetsOf(test, session, snapshot);
    const json = { call: callToJson(call), expect, mode, reason, file: place.file.path, line: positionOf(place).line };
    // A shared policy also tests what only other repositories have.
    const notes =
      isUnmatched && place.file.path === CONFIG_FILE
        ? [`${locationOf(place)}: no file matches ${call.target}, so only new ones were tried.`]
        : [];
    return { subject: { test: json }, probes: probesOf(test, targets, session), notes };
  });
}

/** The agents to test where a test does not name one. */
function defaultAgents({ agent }: TestOptions, agents: Config['agents'], snapshot: Snapshot): readonly Agent[] {
  return agents && !agent ? AGENTS.filter(({ id }) => agents.includes(id)) : chooseAgents(agent, snapshot);
}

async function ignoredNotes({ agent, settings, context }: Session, tree: Snapshot): Promise<string[]> {
  return (await agent.read(tree, context, ['project'])).files
    .filter(({ path }) => !settings.files.some((file) => file.path === path))
    .map(({ path }) => `Git ignores ${path}, so the team does not have it and it was left out.`);
}

export async function test(options: TestOptions = {}): Promise<TestResult> {
  const { live } = options;
  const workspace = await openWorkspace(options);
  const snapshot = withoutIgnored(workspace.snapshot);
  const context = { ...workspace.context, disk: snapshot, tmp: undefined, userFolders: undefined };
  const team = await readTeamPolicy(snapshot, AGENTS);
  if (team?.missing[0])
    throw new PermsError(team.missing[0].message, 'run `perms init`, which copies it into the lock');
  const tests = team?.layers.flatMap(readTests) ?? [];
  const entries = (await readLock(snapshot, AGENTS))?.entries ?? [];
  const usual = defaultAgents(options, team?.config.agents, snapshot);
  const { folders, warnings: notes } = expandStartFolders(team?.config.startFolders ?? [], snapshot.files);
  const results: Outcome[] = [];
  const agents: TestResult['agents'][number][] = [];

  for (const agent of options.agent ? usual : AGENTS) {
    const own = tests.filter((each) => (each.agent ? each.agent === agent.id : usual.includes(agent)));
    if (own.length === 0 && !(live && usual.includes(agent))) continue;
    let version: string | undefined;
    const outcomes: Outcome[] = [];
    const probed = new Set<string>();
    for (const folder of ['', ...(usual.includes(agent) ? folders : [])]) {
      const session = await teamSession(agent, snapshot, startedIn(context, folder));
      requireStart(session);
      options.onProgress?.(`Testing the rules of ${agent.title}${folder && ` in ${folder}`}`);
      const ofTests = own.map((each) => testCaseOf(each, session, snapshot)).filter(({ probes }) => probes.length > 0);
      // A start folder repeats most of the root's rules, and a probe of each would only take time.
      const examples = (live ? examplesOf(session) : []).filter(({ rule }) => !probed.has(rule.text));
      for (const { rule } of examples) probed.add(rule.text);
      const ofRules = examples.map((each) => ({ subject: { rule: each.rule }, probes: ruleProbes(session, each) }));
      notes.push(
        ...(await ignoredNotes(session, workspace.snapshot)),
        // A test says which mode it is for, so the mode that a plan starts in needs no note.
        ...session.caveats([]),
        ...ofTests.flatMap((each) => each.notes),
      );
      const cases = [...ofTests, ...ofRules];
      if (cases.length === 0) continue;
      const samples = cases.flatMap(({ probes }) => samplesOf(probes));
      const real = live && (await askRealAgent(session, snapshot, samples, live, options.onProgress));
      version = real?.version;
      outcomes.push(...cases.map((each) => outcomeOf(each, session, entries, real?.answers)));
    }
    if (outcomes.length === 0) continue;
    agents.push({ agent: agent.id, version });
    const statuses = new Set(outcomes.map(({ status }) => status));
    const isPassed = statuses.has('pass') && !statuses.has('fail') && !statuses.has('differs');
    if (version && version !== agent.manifest.recordedVersion && isPassed) markTestedLive(agent.id, version);
    results.push(...outcomes);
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
