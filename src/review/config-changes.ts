// Compares two versions of `.perms/config.jsonc` key by key, and says of each difference whether it widens or narrows.

import { agentWithModes, chooseAgents, titleOf } from '../agents/index.ts';
import type { Effect } from '../model/api.d.ts';
import { CALL_KINDS } from '../model/call.ts';
import { verdictOf } from '../model/entry.ts';
import { JOBS_FOLDER } from '../model/policy.ts';
import type { AgentId } from '../model/settings.ts';
import { isLooser, stricter, VERDICTS, type Verdict } from '../model/verdict.ts';
import { patternMatcher } from '../patterns/path-pattern.ts';
import { thresholdsOf } from '../policy/grades.ts';
import { translateGlob } from '../policy/user-glob.ts';
import { type Config, configuredFeatures, DEFAULTS, type LintException, type TestConfig } from '../project/config.ts';
import { groupBy } from '../util/collections.ts';
import type { JsonPath } from '../util/json-tree.ts';
import { codeSpan, sample } from '../util/words.ts';
import { raisedLimits } from './hook-policy.ts';
import type { Side } from './side.ts';

interface ConfigChange {
  readonly effect: Effect;
  readonly summary: string;
  /** Its place in the new config, or else in the old. */
  readonly at: JsonPath;
  /** It was removed, so its place is in the old config, even if the new one has something else there. */
  readonly isGone?: boolean;
}

function effectOf(isLooser: boolean): Effect {
  return isLooser ? 'widens' : 'narrows';
}

function missingFrom<Item>(items: readonly Item[] = [], from: readonly Item[] = []): Item[] {
  const known = new Set(from);
  return [...new Set(items)].filter((item) => !known.has(item));
}

function quoted(texts: readonly string[]): string {
  return sample(texts.map(codeSpan));
}

/** `billing`, `./billing/` and `billing/**` are one path in the config. */
function normalGlob(glob: string): string {
  return glob
    .trim()
    .replace(/^\.?\//, '')
    .replace(/^([^*]+)\/(?:\*\*)?$/, '$1');
}

const THRESHOLDS = { allowAt: 'earns an allow', denyBelow: 'escapes a deny' } as const;

function* coverageChanges({ byCoverage: old }: Config, { byCoverage: now }: Config): Generator<ConfigChange> {
  const at = ['byCoverage'];
  if (old && !now)
    yield { effect: 'widens', at, summary: 'Rules no longer follow coverage, so weak files lose their deny' };
  if (!old && now)
    yield { effect: 'may-widen', at, summary: 'Rules now follow coverage, so tested files earn an allow' };
  if (!old || !now) return;
  const [before, after] = [thresholdsOf(old), thresholdsOf(now)];
  for (const key of ['allowAt', 'denyBelow'] as const) {
    if (before[key] === after[key]) continue;
    const isLower = after[key] < before[key];
    const summary = `The coverage that ${THRESHOLDS[key]} ${isLower ? 'falls' : 'rises'} from ${before[key]}% to ${after[key]}%`;
    yield { effect: effectOf(isLower), at: [...at, key], summary };
  }
  const allowProse = now.allowProse ?? DEFAULTS.allowProse;
  if (allowProse !== (old.allowProse ?? DEFAULTS.allowProse))
    yield {
      effect: effectOf(allowProse),
      at: [...at, 'allowProse'],
      summary: `Prose is ${allowProse ? 'now' : 'no longer'} free to edit`,
    };
  if (missingFrom(now.reports, old.reports).length + missingFrom(old.reports, now.reports).length > 0) {
    const source = now.reports?.length ? quoted(now.reports) : 'any report that is found';
    yield { effect: 'may-widen', at: [...at, 'reports'], summary: `Coverage is now read from ${source}` };
  }
}

/** What a list gains and loses. An entry that starts with `!` works the other way round. */
function* listChanges(
  name: string,
  at: ConfigChange['at'],
  old: readonly string[] = [],
  now: readonly string[] = [],
): Generator<ConfigChange> {
  const [before, after] = [old.map(normalGlob), now.map(normalGlob)];
  const written = new Map([...old, ...now].map((item) => [normalGlob(item), item]));
  for (const [verb, items] of [
    ['gains', missingFrom(after, before)],
    ['loses', missingFrom(before, after)],
  ] as const) {
    for (const [excludes, group] of groupBy(items, (item) => item.startsWith('!'))) {
      const summary = `${name} ${verb} ${quoted(group.map((item) => written.get(item) ?? item))}`;
      yield { effect: effectOf((verb === 'gains') !== excludes), at, summary };
    }
  }
}

function* featureScopeChanges(old: Config, now: Config): Generator<ConfigChange> {
  if ((old.byFeature || old.byCommits) && !now.byFeature && !now.byCommits) {
    const summary = 'The agent is no longer scoped to a feature or a task';
    yield { effect: now.byCoverage ? 'widens' : 'may-widen', at: [old.byFeature ? 'byFeature' : 'byCommits'], summary };
    return;
  }
  // Where coverage already sets the scope, a first feature scope only takes files away.
  if (!old.byFeature && !old.byCommits && old.byCoverage && (now.byFeature || now.byCommits)) {
    const summary = 'The agent is now scoped to a feature or a task';
    yield { effect: 'narrows', at: [now.byFeature ? 'byFeature' : 'byCommits'], summary };
    return;
  }
  yield* listChanges(
    'The list of allowed features',
    ['byFeature', 'names'],
    old.byFeature?.names,
    now.byFeature?.names,
  );
  yield* listChanges("The task's scope", ['byCommits', 'paths'], old.byCommits?.paths, now.byCommits?.paths);
  const withRelated = now.byFeature?.withRelated ?? false;
  if (withRelated !== (old.byFeature?.withRelated ?? false)) {
    const summary = `Files related to the features are ${withRelated ? 'now' : 'no longer'} allowed`;
    yield { effect: effectOf(withRelated), at: ['byFeature', 'withRelated'], summary };
  }
}

function* featureChanges(old: Config, now: Config): Generator<ConfigChange> {
  const [before, after] = [new Map(configuredFeatures(old)), new Map(configuredFeatures(now))];
  const uses = ({ byFeature }: Config, name: string): boolean =>
    byFeature?.names.some((each) => each.toLowerCase() === name.toLowerCase()) ?? false;
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(name), after.get(name)];
    // One that is not in use still counts, since `perms init --local` can choose it.
    if (!(was && is) && !(uses(old, name) && uses(now, name))) continue;
    const [title, at] = [`The feature ${codeSpan(name)}`, ['features', name]];
    if (Boolean(was?.globs) === Boolean(is?.globs)) yield* listChanges(title, at, was?.globs, is?.globs);
    else
      yield {
        effect: 'may-widen',
        at,
        summary: `${title} is now ${is?.globs ? quoted(is.globs) : 'whatever is discovered'}`,
      };
    if (!is?.globs) yield* listChanges(`${title}, among its aliases,`, at, was?.aliases, is?.aliases);
    if (old.byFeature?.withRelated && now.byFeature?.withRelated)
      yield* listChanges(`${title}, among its related files,`, at, was?.related, is?.related);
  }
}

function* scopeChanges(old: Config, now: Config): Generator<ConfigChange> {
  yield* coverageChanges(old, now);
  yield* featureScopeChanges(old, now);
  yield* featureChanges(old, now);
  const [before, after] = [old.maxRules ?? DEFAULTS.maxRules, now.maxRules ?? DEFAULTS.maxRules];
  // A larger budget makes room for more allows, and a smaller one may drop denies.
  if (before !== after)
    yield { effect: 'may-widen', at: ['maxRules'], summary: `The rule budget goes from ${before} to ${after}` };
}

const PINS = { pins: 'edit', readPins: 'read' } as const;
const GATES = ['off', 'ask', 'deny'];
const SWITCHES = { sandbox: 'The sandbox', unattended: 'The scope for unattended runs', enforce: 'The hook' } as const;

/** By normalised glob. If a path is pinned twice, the stricter pin wins. */
function pinsOf(pins: Config['pins'] = {}): Map<string, { glob: string; verdict: Verdict }> {
  const byPath = new Map<string, { glob: string; verdict: Verdict }>();
  for (const [glob, verdict] of Object.entries(pins)) {
    const other = byPath.get(normalGlob(glob));
    if (!other || isLooser(other.verdict, verdict)) byPath.set(normalGlob(glob), { glob, verdict });
  }
  return byPath;
}

/** A new pin to `ask` is a loosening where `init` had written a deny. */
function liftsDeny({ snapshot, lock }: Side, access: 'edit' | 'read', glob: string): boolean {
  const paths = [normalGlob(glob), ...translateGlob(glob, snapshot.files, 'ask').files];
  return (lock?.entries ?? []).some((entry) => {
    const pattern = entry.kind === 'rule' && verdictOf(entry) === 'deny' ? entry[access] : undefined;
    if (pattern === undefined) return false;
    // A pin lifts a coverage deny on any file inside it, but another deny only by naming its path.
    const matches = patternMatcher(pattern);
    return entry.origin === 'coverage'
      ? paths.some(matches)
      : normalGlob(pattern) === paths[0] || matches(paths[0] ?? '');
  });
}

function* pinChanges(old: Config, now: Config, base: Side): Generator<ConfigChange> {
  for (const key of ['pins', 'readPins'] as const) {
    const [before, after] = [pinsOf(old[key]), pinsOf(now[key])];
    for (const [path, { glob }] of new Map([...before, ...after])) {
      const [was, is] = [before.get(path)?.verdict, after.get(path)?.verdict];
      const [title, at] = [`${key === 'pins' ? 'Editing' : 'Reading'} ${codeSpan(glob)}`, [key, glob]];
      if (was && is) {
        if (was !== is)
          yield { effect: effectOf(isLooser(is, was)), at, summary: `${title} is pinned to ${is} instead of ${was}` };
      } else if (is) {
        const loosens = is === 'allow' || (is === 'ask' && liftsDeny(base, PINS[key], glob));
        yield { effect: effectOf(loosens), at, summary: `${title} is now pinned to ${is}` };
      } else yield { effect: effectOf(was !== 'allow'), at, summary: `${title} is no longer pinned to ${was}` };
    }
  }
}

/** Gates, the on-or-off keys, and the list of agents. */
function* switchChanges(old: Config, now: Config, base: Side): Generator<ConfigChange> {
  for (const name of Object.keys({ ...old.gates, ...now.gates })) {
    const [was, is] = [old.gates?.[name] ?? 'ask', now.gates?.[name] ?? 'ask'];
    const summary = `The gate on ${name} commands goes from ${was} to ${is}`;
    if (was !== is) yield { effect: effectOf(GATES.indexOf(is) < GATES.indexOf(was)), at: ['gates', name], summary };
  }
  for (const key of ['sandbox', 'unattended', 'enforce'] as const) {
    const summary = `${SWITCHES[key]} is turned ${now[key] ? 'on' : 'off'} in the config`;
    if (Boolean(old[key]) !== Boolean(now[key])) yield { effect: effectOf(!now[key]), at: [key], summary };
  }
  const raised = raisedLimits(old.budget, now.budget);
  if (raised.length > 0)
    yield { effect: 'widens', at: ['budget'], summary: `The config's budget rises: ${sample(raised, 4)}` };
  if (old.capFolder !== now.capFolder) {
    const summary = `Approvals of capped jobs are now read from ${codeSpan(now.capFolder ?? JOBS_FOLDER)}`;
    yield { effect: 'may-widen', at: ['capFolder'], summary };
  }
  if (Boolean(old.openGit) !== Boolean(now.openGit)) {
    const summary = `\`.git\` is ${now.openGit ? 'opened' : 'closed'} to sandboxed commands in the config`;
    yield { effect: effectOf(Boolean(now.openGit)), at: ['openGit'], summary };
  }
  if (Boolean(old.cap) !== Boolean(now.cap)) {
    const summary = `\`perms cap run\` is ${now.cap ? 'now' : 'no longer'} allowed by the config`;
    yield { effect: effectOf(Boolean(now.cap)), at: ['cap'], summary };
  }
  const dropped = missingFrom(old.startFolders?.map(normalGlob), now.startFolders?.map(normalGlob));
  if (dropped.length > 0) {
    const summary = `\`startFolders\` loses ${quoted(dropped)}, and a folder that it does not name gets no rules`;
    yield { effect: 'may-widen', at: ['startFolders'], summary };
  }
  const kept = ({ agents }: Config): readonly AgentId[] =>
    agents ?? chooseAgents(undefined, base.snapshot).map(({ id }) => id);
  for (const id of missingFrom(kept(old), kept(now))) {
    const summary = `\`perms init\` no longer writes the rules of ${titleOf(id)}`;
    yield { effect: 'may-widen', at: ['agents'], summary };
  }
}

/** An added allow widens, and so does an ask or deny that is gone. A wrapper repeats the allows as well as the gates. */
function* commandChanges({ commands: old = {} }: Config, { commands: now = {} }: Config): Generator<ConfigChange> {
  for (const list of [...VERDICTS, 'wrappers'] as const) {
    const [gained, lost] = [missingFrom(now[list], old[list]), missingFrom(old[list], now[list])];
    const change = (effect: Effect, verb: string, texts: readonly string[]): ConfigChange => ({
      effect,
      at: ['commands', list],
      summary: `The config's \`commands.${list}\` ${verb} ${quoted(texts)}`,
    });
    // One that moves from `ask` to `deny` is only stricter.
    const freed = list === 'ask' ? missingFrom(lost, now.deny) : lost;
    if (gained.length > 0)
      yield change(list === 'wrappers' ? 'may-widen' : effectOf(list === 'allow'), 'gains', gained);
    if (freed.length > 0) yield change(effectOf(list !== 'allow'), 'loses', freed);
  }
}

const SEVERITIES = ['off', 'info', 'warning', 'error'];

function callOf(test: TestConfig): string {
  return CALL_KINDS.flatMap((kind) => (test[kind] === undefined ? [] : `${kind} ${codeSpan(test[kind])}`)).join(', ');
}

function loosestOf({ expect }: TestConfig): Verdict {
  return VERDICTS.find((verdict) => [expect].flat().includes(verdict)) ?? 'allow';
}

/** Whether a test runs for every agent and mode that another does. */
function runsWherever(test: TestConfig, other: TestConfig): boolean {
  const agentOf = ({ agent, mode }: TestConfig): string | undefined =>
    mode && mode !== 'all' ? agentWithModes(agent)?.id : agent;
  return (agentOf(test) ?? agentOf(other)) === agentOf(other) && (test.mode === other.mode || test.mode === 'all');
}

function* testChanges({ tests: old = [] }: Config, { tests: now = [] }: Config): Generator<ConfigChange> {
  const byCall = groupBy(now, callOf);
  for (const [index, test] of old.entries()) {
    const same = byCall.get(callOf(test)) ?? [];
    const covering = same.filter((other) => runsWherever(other, test));
    const [was, is] = [loosestOf(test), covering.map(loosestOf).reduce(stricter, 'allow')];
    if (!isLooser(is, was)) continue;
    const fate =
      covering.length > 0
        ? `now accepts ${is}`
        : same.length > 0
          ? 'no longer runs for the same agents and modes'
          : 'is removed';
    const successor = covering[0] ?? same[0];
    yield {
      effect: 'widens',
      at: ['tests', successor ? now.indexOf(successor) : index],
      isGone: !successor,
      summary: `The test that ${callOf(test)} gets ${was} ${fate}`,
    };
  }
}

function includes(wide: LintException, { check, file, rule }: LintException): boolean {
  return wide.check === check && (wide.file ?? file) === file && (wide.rule ?? rule) === rule;
}

function* lintChanges({ lint: old = {} }: Config, { lint: now = {} }: Config): Generator<ConfigChange> {
  const byCheck = groupBy(old.exceptions ?? [], ({ check }) => check);
  for (const [index, exception] of (now.exceptions ?? []).entries()) {
    const { check, file, rule, reason } = exception;
    if (byCheck.get(check)?.some((known) => includes(known, exception))) continue;
    const where = `${rule ? ` for ${codeSpan(rule)}` : ''}${file ? ` in ${codeSpan(file)}` : ''}` || ' everywhere';
    const summary = `Lint now accepts ${codeSpan(check)}${where}, because ${codeSpan(reason)}`;
    yield { effect: 'widens', at: ['lint', 'exceptions', index], summary };
  }
  const [before, after] = [new Map(Object.entries(old.severity ?? {})), new Map(Object.entries(now.severity ?? {}))];
  for (const check of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(check), after.get(check)];
    if (was === is) continue;
    // A check's default severity varies by finding, so assume the worst: `error` before, and `info` after.
    const isLower = SEVERITIES.indexOf(is ?? 'info') < SEVERITIES.indexOf(was ?? 'error');
    const isSure = (was !== undefined && is !== undefined) || is === 'off' || is === 'info';
    yield {
      effect: isLower && !isSure ? 'may-widen' : effectOf(isLower),
      at: ['lint', 'severity', check],
      summary: `The check ${codeSpan(check)} goes from ${was ?? 'its own severity'} to ${is ?? 'its own severity'}`,
    };
  }
}

export function* configChanges(old: Config | undefined, now: Config, base: Side): Generator<ConfigChange> {
  // A first config weakens no earlier scope. What it allows shows in the verdicts.
  if (old) yield* scopeChanges(old, now);
  const before = old ?? { version: 1 };
  yield* pinChanges(before, now, base);
  yield* switchChanges(before, now, base);
  yield* commandChanges(before, now);
  yield* testChanges(before, now);
  yield* lintChanges(before, now);
}
