// Turns a boundary test, or a rule, into probes: single calls, each with its expected and its predicted verdict.

import { type Decision, withoutPrompts } from '../../model/agent.ts';
import { type Call, isPathKind, NEW_FILE, type RuleExamples } from '../../model/call.ts';
import type { Session } from '../../model/session.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { isLooser, VERDICTS, type Verdict } from '../../model/verdict.ts';
import { examplePath } from '../../patterns/glob.ts';
import { literalPath, patternGlob, patternMatcher } from '../../patterns/path-pattern.ts';
import { translateAlternatives } from '../../policy/user-glob.ts';
import { cachedFor, uniqueBy } from '../../util/collections.ts';
import { isAbsolute, isInside, joinPath, nameOf, parentOf, relativeInside } from '../../util/paths.ts';
import { type BoundaryTest, EVERY_MODE } from './read.ts';

/** One call, with what it should get and what `decide` gives it. */
export interface Probe {
  readonly call: Call;
  readonly mode: string | undefined;
  readonly expected: readonly Verdict[];
  readonly decision: Decision;
}

/** Example calls for every rule, even one in a file that does not load. Paths in the repository are relative. */
export const examplesOf = cachedFor(({ agent, settings, context }: Session): RuleExamples[] =>
  (agent.ruleExamples?.(agent.amend?.(settings, new Map()) ?? settings, context) ?? []).map(({ calls, ...rest }) => ({
    ...rest,
    calls: calls.map(({ kind, target }) => ({
      kind,
      target: (isPathKind(kind) && relativeInside(context.root, target)) || target,
    })),
  })),
);

/** One call that shows whether a rule works, or none if no call can be made from the rule. */
export function ruleProbes(session: Session, { rule, calls, isException }: RuleExamples): Probe[] {
  // In a mode where everything asks by default, an ask rule would prove nothing.
  const here =
    session.agent.modes && rule.verdict === 'ask' ? session.withContext(withoutPrompts(session.context)) : session;
  // An ask or a deny must take effect. An allow may rightly lose to another rule, so there the prediction is expected.
  const isRestriction = rule.verdict !== 'allow' && !isException;
  const probes = calls.map((call): Probe => {
    const decision = here.decide(call);
    const loosest = isRestriction ? rule.verdict : decision.verdict;
    const expected =
      isRestriction || !decision.certain ? VERDICTS.filter((verdict) => !isLooser(verdict, loosest)) : [loosest];
    return { call, mode: here.context.mode, expected, decision };
  });
  const decidedByRule = probes.find(({ decision }) => decision.rule?.text === rule.text);
  return decidedByRule ? [decidedByRule] : probes.slice(0, 1);
}

export interface Targets {
  readonly targets: readonly string[];
  /** A glob that matches no file, which may be a typo. */
  readonly isUnmatched: boolean;
}

/** Paths that a rule other than a deny names, relative to `base`. The agent could create a file there. */
function loosenedPaths(session: Session, base: string): string[] {
  const { root } = session.context;
  return examplesOf(session)
    .filter(({ rule, isException }) => rule.verdict !== 'deny' || isException)
    .flatMap(({ calls }) => calls.filter(({ kind }) => isPathKind(kind)))
    .flatMap(({ target }) => relativeInside(base, isAbsolute(target) ? target : `${root}/${target}`) ?? []);
}

/** Expands a test's target. A glob means the files that match it now, and some new files that would. */
export function targetsOf({ call, expect }: BoundaryTest, session: Session, snapshot: Snapshot): Targets {
  if (!isPathKind(call.kind)) return { targets: [call.target], isUnmatched: false };
  const { context } = session;
  const isInHome = call.target.startsWith('~/');
  const [glob, existing] = isInHome ? [call.target.slice(2), []] : [call.target, snapshot.files];
  const parts = translateAlternatives(glob, existing, 'deny');
  const paths = parts.flatMap(({ files, bound, isExact }) => {
    const named = literalPath(bound);
    if (named && !named.isFolder) return files.length > 0 ? files : [named.path];
    // A new file, such as a secret, may rightly be denied. So an expected allow is tested only on files that exist.
    if (files.length > 0 && (expect.includes('allow') || !isExact)) return files;
    const example = examplePath(patternGlob(bound.replace(/(^|\/)\*\*$/, `$1${NEW_FILE}`)));
    if (expect.includes('allow') || !isExact) return [example];
    const opened = loosenedPaths(session, isInHome ? context.home : context.root).flatMap((path) => [
      path,
      joinPath(parentOf(example), path),
      joinPath(parentOf(path), nameOf(example)),
    ]);
    return [...files, example, ...opened.filter(patternMatcher(bound))];
  });
  return {
    targets: [...new Set(paths)].map((path) => (isInHome ? `${context.home}/${path}` : path)),
    isUnmatched:
      !isInHome && parts.every(({ files, bound }) => files.length === 0 && literalPath(bound)?.isFolder !== false),
  };
}

/** Enough to show each way in which a glob is decided, and few enough to run against a real agent. */
const MOST_SAMPLES = 12;

export function probesOf({ call, expect, mode }: BoundaryTest, targets: readonly string[], session: Session): Probe[] {
  const { modes, deniedEdit } = session.agent;
  // Not every agent can refuse an edit. Its strictest verdict then counts as a deny.
  const isDeniedEdit = expect.includes('deny') && (call.kind === 'edit' || call.kind === 'write');
  const expected = VERDICTS.filter((verdict) => expect.includes(verdict) || (isDeniedEdit && verdict === deniedEdit));
  // From a start folder, the rest of the repository is outside the scope: it only must not be open.
  const isOutside = (target: string): boolean =>
    isPathKind(call.kind) && !isAbsolute(target) && !isInside(session.folder, target);
  const tried = expect.includes('allow') ? targets.filter((target) => !isOutside(target)) : targets;
  return (modes && mode === EVERY_MODE ? modes.names : [modes && mode]).flatMap((name) => {
    const inMode = session.withContext({ ...session.context, mode: name });
    return tried.map((target) => ({
      call: { ...call, target },
      mode: name,
      expected: isOutside(target) ? (['ask', 'deny'] as const) : expected,
      decision: inMode.decide({ ...call, target }),
    }));
  });
}

/** An uncertain verdict is the loosest that the agent might give, so it never passes for a stricter one. */
export function isMet({ expected, decision }: Probe): boolean {
  return expected.includes(decision.verdict);
}

/** One probe for each mode, verdict and deciding rule, failures first. */
export function samplesOf(probes: readonly Probe[]): Probe[] {
  const distinct = uniqueBy(probes, ({ mode, decision }) => `${mode} ${decision.verdict} ${decision.rule?.text}`);
  const ofEachMode = uniqueBy(distinct, ({ mode }) => mode);
  return [...new Set([...distinct.filter((probe) => !isMet(probe)), ...ofEachMode, ...distinct])].slice(
    0,
    MOST_SAMPLES,
  );
}
