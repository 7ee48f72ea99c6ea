import { parseMode } from '../../agents/claude/settings/mode.ts';
import { AGENTS } from '../../agents/index.ts';
import { CALL_KINDS, type Call } from '../../model/call.ts';
import { type AgentId, locationOf, type Place, type SourceFile } from '../../model/settings.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import { parseConfig, type TestConfig } from '../../project/config.ts';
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
  const hasOneMode = written.mode !== undefined && written.mode !== EVERY_MODE;
  if (hasOneMode && written.agent === 'codex')
    throw new PermsError('Codex has no modes', 'leave out "mode", or "agent"');
  return {
    call,
    expect,
    mode: hasOneMode ? parseMode(written.mode as string) : written.mode,
    agent: hasOneMode ? 'claude' : written.agent,
    reason: written.reason,
  };
}

/** Runs work, and names the test's place in an error. */
export function atTest<Result>(place: Place, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof PermsError ? new PermsError(`${locationOf(place)}: ${error.message}`, error.help) : error;
  }
}

export function readTests(file: SourceFile): (BoundaryTest & { readonly place: Place })[] {
  const { tests = [] } = parseConfig(file, AGENTS);
  return itemsOf(nodeAt(parseJson(file, 'jsonc').tree, ['tests'])).map((range, index) => {
    const place = { file, range };
    return { ...atTest(place, () => testOf(tests[index] as TestConfig)), place };
  });
}
