// What a change does to `.perms/`. It counts even before `init` runs again, since the next run obeys it.
import { AGENTS } from '../agents/index.ts';
import type { Cause, Change } from '../model/api.d.ts';
import { positionOf, type SourceFile } from '../model/settings.ts';
import { thresholdsOf } from '../policy/grades.ts';
import { CONFIG_FILE, type Config, parseConfig } from '../project/config.ts';
import { PermsError } from '../util/errors.ts';
import { type JsonNode, nodeAt, parseJson } from '../util/json-tree.ts';
import { codeSpan } from '../util/words.ts';
import { alarmShifts } from './policy/alarms.ts';
import { limitShifts } from './policy/limits.ts';
import { lockChanges } from './policy/lock.ts';
import { scopeShifts } from './policy/scope.ts';
import type { Shift } from './policy/shift.ts';
import type { Effect, Side } from './types.ts';

const NO_CONFIG: Config = { version: 1 };

interface Stored {
  readonly file?: SourceFile;
  readonly tree?: JsonNode | undefined;
  readonly config?: Config;
  readonly fault?: string;
}

function faultOf(error: unknown): string {
  if (error instanceof PermsError) return error.message;
  throw error;
}

async function storedConfig({ snapshot }: Side): Promise<Stored> {
  let file: SourceFile | undefined;
  try {
    const text = await snapshot.read(CONFIG_FILE);
    if (text === undefined) return {};
    file = { path: CONFIG_FILE, text };
    const config = parseConfig(file, AGENTS);
    thresholdsOf(config.byCoverage ?? {});
    return { file, config, tree: parseJson(file, 'jsonc').tree };
  } catch (error) {
    return { file, fault: faultOf(error) };
  }
}

function causeIn({ file, tree }: Stored, at: Shift['at'], side: Cause['side']): Cause | undefined {
  const range = nodeAt(tree, at);
  const text = at.map((step) =>
    typeof step === 'number' ? `[${step}]` : /^\w+$/.test(step) ? `.${step}` : `["${step}"]`,
  );
  return (
    file && range && { text: text.join('').slice(1), file: file.path, line: positionOf({ file, range }).line, side }
  );
}

function configChanges(old: Stored, now: Stored, base: Side): Change[] {
  const whole = (effect: Effect, summary: string): Change[] => [{ effect, kind: 'policy', summary }];
  const unreadable = (fault: string): Change[] =>
    whole('may-widen', `The config cannot be read, so its thresholds and tests do not hold: ${codeSpan(fault)}`);
  if (old.file?.text === now.file?.text && old.fault === now.fault) return [];
  if (now.fault) return unreadable(now.fault);
  if (!now.config) return whole('widens', `${codeSpan(CONFIG_FILE)} is deleted, with its thresholds, pins and tests`);
  if (old.fault)
    return whole('may-widen', `The base's config cannot be read, so there is no comparing: ${codeSpan(old.fault)}`);
  const before = old.config ?? NO_CONFIG;
  try {
    return [
      // A first config weakens no earlier scope. What it allows shows in the verdicts.
      ...(old.config ? scopeShifts(before, now.config) : []),
      ...limitShifts(before, now.config, base),
      ...alarmShifts(before, now.config),
    ].map(({ effect, summary, at, isGone }) => ({
      effect,
      kind: 'policy',
      summary,
      cause: (isGone ? undefined : causeIn(now, at, 'head')) ?? causeIn(old, at, 'base'),
    }));
  } catch (error) {
    return unreadable(faultOf(error));
  }
}

export async function policyChanges(base: Side, head: Side): Promise<Change[]> {
  const [old, now] = await Promise.all([storedConfig(base), storedConfig(head)]);
  const thresholds = thresholdsOf((now.config ?? old.config)?.byCoverage ?? {});
  return [...configChanges(old, now, base), ...lockChanges(base, head, thresholds)];
}
