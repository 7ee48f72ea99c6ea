// The keys that hold the agent back: pins, gates and switches.
import { chooseAgents, titleOf } from '../../agents/index.ts';
import { verdictOf } from '../../model/entry.ts';
import type { AgentId } from '../../model/settings.ts';
import { isLooser, type Verdict } from '../../model/verdict.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { translateGlob } from '../../policy/user-glob.ts';
import type { Config } from '../../project/config.ts';
import { codeSpan } from '../../util/words.ts';
import type { Side } from '../types.ts';
import { direction, lacking, plainGlob, type Shift } from './shift.ts';

const PINS = { pins: 'edit', readPins: 'read' } as const;
const GATES = ['off', 'ask', 'deny'];
const SWITCHES = { sandbox: 'The sandbox', unattended: 'The scope for unattended runs' } as const;

/** Of one path that is pinned twice, the stricter holds. */
function pinsOf(pins: Config['pins'] = {}): Map<string, { glob: string; verdict: Verdict }> {
  const byPath = new Map<string, { glob: string; verdict: Verdict }>();
  for (const [glob, verdict] of Object.entries(pins)) {
    const other = byPath.get(plainGlob(glob));
    if (!other || isLooser(other.verdict, verdict)) byPath.set(plainGlob(glob), { glob, verdict });
  }
  return byPath;
}

/** A new pin to `ask` is a loosening where `init` had written a deny. */
function meetsDeny({ snapshot, lock }: Side, access: 'edit' | 'read', glob: string): boolean {
  const paths = [plainGlob(glob), ...translateGlob(glob, snapshot.files, 'ask').files];
  return (lock?.entries ?? []).some((entry) => {
    const pattern = entry.kind === 'rule' && verdictOf(entry) === 'deny' ? entry[access] : undefined;
    if (pattern === undefined) return false;
    // Only coverage gives way to a pin that is wider than its deny.
    const matches = patternMatcher(pattern);
    return entry.origin === 'coverage'
      ? paths.some(matches)
      : plainGlob(pattern) === paths[0] || matches(paths[0] ?? '');
  });
}

function* pinShifts(old: Config, now: Config, base: Side): Generator<Shift> {
  for (const key of ['pins', 'readPins'] as const) {
    const [before, after] = [pinsOf(old[key]), pinsOf(now[key])];
    for (const [path, { glob }] of new Map([...before, ...after])) {
      const [was, is] = [before.get(path)?.verdict, after.get(path)?.verdict];
      const [title, at] = [`${key === 'pins' ? 'Editing' : 'Reading'} ${codeSpan(glob)}`, [key, glob]];
      if (was && is) {
        if (was !== is)
          yield { effect: direction(isLooser(is, was)), at, summary: `${title} is pinned to ${is} instead of ${was}` };
      } else if (is) {
        const loosens = is === 'allow' || (is === 'ask' && meetsDeny(base, PINS[key], glob));
        yield { effect: direction(loosens), at, summary: `${title} is now pinned to ${is}` };
      } else yield { effect: direction(was !== 'allow'), at, summary: `${title} is no longer pinned to ${was}` };
    }
  }
}

export function* limitShifts(old: Config, now: Config, base: Side): Generator<Shift> {
  yield* pinShifts(old, now, base);
  for (const name of Object.keys({ ...old.gates, ...now.gates })) {
    const [was, is] = [old.gates?.[name] ?? 'ask', now.gates?.[name] ?? 'ask'];
    const summary = `The gate on ${name} commands goes from ${was} to ${is}`;
    if (was !== is) yield { effect: direction(GATES.indexOf(is) < GATES.indexOf(was)), at: ['gates', name], summary };
  }
  for (const key of ['sandbox', 'unattended'] as const) {
    const summary = `${SWITCHES[key]} is turned ${now[key] ? 'on' : 'off'} in the config`;
    if (Boolean(old[key]) !== Boolean(now[key])) yield { effect: direction(!now[key]), at: [key], summary };
  }
  if (Boolean(old.openGit) !== Boolean(now.openGit)) {
    const summary = `\`.git\` is ${now.openGit ? 'opened' : 'closed'} to sandboxed commands in the config`;
    yield { effect: direction(Boolean(now.openGit)), at: ['openGit'], summary };
  }
  const kept = ({ agents }: Config): readonly AgentId[] =>
    agents ?? chooseAgents(undefined, base.snapshot).map(({ id }) => id);
  for (const id of lacking(kept(old), kept(now))) {
    yield {
      effect: 'may-widen',
      at: ['agents'],
      summary: `\`perms init\` no longer writes the rules of ${titleOf(id)}`,
    };
  }
}
