// The keys that choose which files the agent may edit.

import { thresholdsOf } from '../../policy/grades.ts';
import { type Config, DEFAULTS, type FeatureConfig } from '../../project/config.ts';
import { groupBy } from '../../util/collections.ts';
import { codeSpan } from '../../util/words.ts';
import { direction, lacking, plainGlob, quoted, type Shift } from './shift.ts';

const THRESHOLDS = { allowAt: 'earns an allow', denyBelow: 'escapes a deny' } as const;

function* coverageShifts({ byCoverage: old }: Config, { byCoverage: now }: Config): Generator<Shift> {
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
    yield { effect: direction(isLower), at: [...at, key], summary };
  }
  if (lacking(now.reports, old.reports).length + lacking(old.reports, now.reports).length > 0) {
    const source = now.reports?.length ? quoted(now.reports) : 'any report that is found';
    yield { effect: 'may-widen', at: [...at, 'reports'], summary: `Coverage is now read from ${source}` };
  }
}

/** What a list gains and loses. An entry that starts with `!` works the other way round. */
function* listShifts(
  name: string,
  at: Shift['at'],
  old: readonly string[] = [],
  now: readonly string[] = [],
): Generator<Shift> {
  const [before, after] = [old.map(plainGlob), now.map(plainGlob)];
  const written = new Map([...old, ...now].map((item) => [plainGlob(item), item]));
  for (const [verb, items] of [
    ['gains', lacking(after, before)],
    ['loses', lacking(before, after)],
  ] as const) {
    for (const [excludes, group] of groupBy(items, (item) => item.startsWith('!'))) {
      const summary = `${name} ${verb} ${quoted(group.map((item) => written.get(item) ?? item))}`;
      yield { effect: direction((verb === 'gains') !== excludes), at, summary };
    }
  }
}

function* taskShifts(old: Config, now: Config): Generator<Shift> {
  if ((old.byFeature || old.byCommits) && !now.byFeature && !now.byCommits) {
    const summary = 'The agent is no longer scoped to a feature or a task';
    yield { effect: now.byCoverage ? 'widens' : 'may-widen', at: [old.byFeature ? 'byFeature' : 'byCommits'], summary };
    return;
  }
  // Beside coverage, a first task only takes files away.
  if (!old.byFeature && !old.byCommits && old.byCoverage && (now.byFeature || now.byCommits)) {
    const summary = 'The agent is now scoped to a feature or a task';
    yield { effect: 'narrows', at: [now.byFeature ? 'byFeature' : 'byCommits'], summary };
    return;
  }
  yield* listShifts('The list of allowed features', ['byFeature', 'names'], old.byFeature?.names, now.byFeature?.names);
  yield* listShifts("The task's scope", ['byCommits', 'paths'], old.byCommits?.paths, now.byCommits?.paths);
  const withRelated = now.byFeature?.withRelated ?? false;
  if (withRelated !== (old.byFeature?.withRelated ?? false)) {
    const summary = `Files related to the features are ${withRelated ? 'now' : 'no longer'} allowed`;
    yield { effect: direction(withRelated), at: ['byFeature', 'withRelated'], summary };
  }
}

function featuresOf({ features = {} }: Config): Map<string, FeatureConfig> {
  return new Map(
    Object.entries(features).map(([name, value]) => [
      name,
      Array.isArray(value) ? { globs: value } : (value as FeatureConfig),
    ]),
  );
}

function* featureShifts(old: Config, now: Config): Generator<Shift> {
  const [before, after] = [featuresOf(old), featuresOf(now)];
  const uses = ({ byFeature }: Config, name: string): boolean =>
    byFeature?.names.some((each) => each.toLowerCase() === name.toLowerCase()) ?? false;
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(name), after.get(name)];
    // One that is not in use still counts, since `perms init --local` can choose it.
    if (!(was && is) && !(uses(old, name) && uses(now, name))) continue;
    const [title, at] = [`The feature ${codeSpan(name)}`, ['features', name]];
    if (Boolean(was?.globs) === Boolean(is?.globs)) yield* listShifts(title, at, was?.globs, is?.globs);
    else
      yield {
        effect: 'may-widen',
        at,
        summary: `${title} is now ${is?.globs ? quoted(is.globs) : 'whatever is discovered'}`,
      };
    if (!is?.globs) yield* listShifts(`${title}, among its aliases,`, at, was?.aliases, is?.aliases);
    if (old.byFeature?.withRelated && now.byFeature?.withRelated)
      yield* listShifts(`${title}, among its related files,`, at, was?.related, is?.related);
  }
}

export function* scopeShifts(old: Config, now: Config): Generator<Shift> {
  yield* coverageShifts(old, now);
  yield* taskShifts(old, now);
  yield* featureShifts(old, now);
  const [before, after] = [old.maxRules ?? DEFAULTS.maxRules, now.maxRules ?? DEFAULTS.maxRules];
  // More rules hold more allows, and fewer hold fewer denies.
  if (before !== after)
    yield { effect: 'may-widen', at: ['maxRules'], summary: `The rule budget goes from ${before} to ${after}` };
}
