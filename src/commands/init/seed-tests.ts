// Gives a new config a few boundary tests for `perms test`, as examples for the team to build on.
import type { Policy } from '../../model/policy.ts';
import { Session } from '../../model/session.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { CONFIG_FILE, type TestConfig } from '../../project/config.ts';
import { EMPTY_LOCK } from '../../project/lock.ts';
import { isMet, probesOf, targetsOf } from '../../review/tests/probes.ts';
import { EVERY_MODE, testOf } from '../../review/tests/read.ts';
import { commandLine } from '../../shell/word.ts';
import { lineEndOf } from '../../util/source-file.ts';
import type { Run } from './run.ts';

const NEVER_UNASKED = ['ask', 'deny'] as const;

/** Groups of tests, from each of which the first that passes is taken. */
function candidateTests({ paths, commands }: Policy): TestConfig[][] {
  const deployed = paths
    .filter(({ reason, access, pattern }) => reason.origin === 'deploy' && access === 'edit' && !/[\\{]/.test(pattern))
    .map(({ pattern }): TestConfig => ({ edit: pattern, expect: 'deny' }));
  const gated = (category: string): TestConfig[] =>
    commands
      .filter((entry) => entry.category === category && !entry.words.some((word) => word.includes('*')))
      .map(({ words }) => ({ bash: commandLine(words), expect: NEVER_UNASKED, mode: EVERY_MODE }));
  return [
    deployed.filter(({ edit }) => !edit?.startsWith('.')),
    deployed.filter(({ edit }) => edit?.startsWith('.')),
    [{ read: '.env', expect: 'deny' }],
    [{ edit: CONFIG_FILE, expect: NEVER_UNASKED, mode: EVERY_MODE }],
    gated('deploy'),
    [{ bash: 'git push', expect: NEVER_UNASKED, mode: EVERY_MODE }],
  ];
}

function passes(written: TestConfig, session: Session, snapshot: Snapshot): boolean {
  const test = testOf(written);
  const { targets, isUnmatched } = targetsOf(test, session, snapshot);
  return !isUnmatched && probesOf(test, targets, session).every(isMet);
}

function lineOf(test: TestConfig): string {
  const valueText = (value: unknown): string =>
    Array.isArray(value) ? `[${value.map(valueText).join(', ')}]` : JSON.stringify(value);
  const pairs = Object.entries(test).map(([key, value]) => `"${key}": ${valueText(value)}`);
  return `{ ${pairs.join(', ')} }`;
}

/** `snapshot` has the new settings. Only the first run adds tests, so one that a person deletes stays deleted. */
export async function seedTests(run: Run, policy: Policy, snapshot: Snapshot): Promise<void> {
  const { isLocal, lock, draft, agents } = run;
  const isFirstRun = lock === EMPTY_LOCK || (lock.pending && lock.made.some(({ at }) => at === 'tests'));
  if (isLocal || !isFirstRun || draft.node('tests')) return;
  const context = { ...run.context, disk: snapshot };
  const sessions = await Promise.all(agents.map((agent) => Session.open(agent, snapshot, context, ['project'])));
  const seeds = candidateTests(policy).flatMap(
    (group) => group.find((test) => sessions.every((session) => passes(test, session, snapshot))) ?? [],
  );
  const margin = `${lineEndOf(draft.text ?? '')}  `;
  if (seeds.length > 0)
    draft.override('tests', `[${seeds.map((test) => `${margin}  ${lineOf(test)}`).join(',')}${margin}]`);
}
