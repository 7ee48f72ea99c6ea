// Reads the boundary tests in the config, such as `{ "bash": "npm run deploy", "expect": "ask" }`.
import { agentWithModes, titleOf } from '../../agents/index.ts';
import { CALL_KINDS, type Call } from '../../model/call.ts';
import { type AgentId, locationOf, type Place } from '../../model/settings.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import type { TestConfig } from '../../project/config.ts';
import type { Layer } from '../../project/extends.ts';
import { PermsError } from '../../util/errors.ts';
import { itemsOf, nodeAt, parseJson } from '../../util/json-tree.ts';
import { listed } from '../../util/words.ts';

export const EVERY_MODE = 'all';

export interface BoundaryTest {
  /** Its target may be a glob. */
  readonly call: Call;
  readonly expect: readonly Verdict[];
  readonly mode: string | undefined;
  readonly agent: AgentId | undefined;
  readonly reason: string | undefined;
}

export type PlacedTest = BoundaryTest & { readonly place: Place };

export function testOf(written: TestConfig): BoundaryTest {
  const calls = CALL_KINDS.flatMap((kind) => (written[kind] === undefined ? [] : { kind, target: written[kind] }));
  const [call] = calls;
  if (!call || calls.length > 1 || call.target.trim() === '')
    throw new PermsError(
      `a test needs exactly one of ${listed(CALL_KINDS, 'or')}, with a text`,
      'write it like {"bash": "npm run deploy", "expect": "ask"}',
    );
  const expect = VERDICTS.filter((verdict) => [written.expect].flat().includes(verdict));
  if (expect.length === VERDICTS.length) throw new PermsError('a test that expects every verdict cannot fail');
  const { mode, agent, reason } = written;
  if (mode === undefined || mode === EVERY_MODE) return { call, expect, mode, agent, reason };
  const owner = agentWithModes(agent);
  if (agent && agent !== owner?.id)
    throw new PermsError(`${titleOf(agent)} has no modes`, 'leave out "mode", or "agent"');
  return { call, expect, mode: owner?.modes?.parse(mode), agent: owner?.id, reason };
}

/** Runs work, and names the test's place in an error. */
export function atTest<Result>(place: Place, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof PermsError ? new PermsError(`${locationOf(place)}: ${error.message}`, error.help) : error;
  }
}

export function readTests(file: Layer): PlacedTest[] {
  const { tests = [] } = file.config;
  return itemsOf(nodeAt(parseJson(file, 'jsonc').tree, ['tests'])).map((range, index) => {
    const place = { file, range };
    return { ...atTest(place, () => testOf(tests[index] as TestConfig)), place };
  });
}
