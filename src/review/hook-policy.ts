// What a change does to the policy that the hook answers from, beyond the verdicts on today's files.
import { storedPolicy } from '../agents/shared/enforced.ts';
import type { Effect } from '../model/api.d.ts';
import { bash, type Call, NEW_FILE } from '../model/call.ts';
import type { Difference, SettingChange } from '../model/changes.ts';
import { type Budget, type CommandEntry, POLICY_FILE, type Policy } from '../model/policy.ts';
import { isLooser } from '../model/verdict.ts';
import { examplePath } from '../patterns/glob.ts';
import { patternGlob } from '../patterns/path-pattern.ts';
import { commandLine } from '../shell/word.ts';
import { codeSpan, digits, sample } from '../util/words.ts';
import type { Review } from './side.ts';

export function isHookChanged({ before, after }: Review): boolean {
  return before.agent.enforcedFile?.text !== after.agent.enforcedFile?.text;
}

async function policiesOf(review: Review): Promise<(Policy | undefined)[]> {
  const sides = [
    [review.before, review.base],
    [review.after, review.head],
  ] as const;
  return Promise.all(
    sides.map(async ([session, side]) => {
      const policy = session.agent.enforcedFile && (await storedPolicy(side.snapshot))?.policy;
      return typeof policy === 'object' ? policy : undefined;
    }),
  );
}

/** A new file for each pattern and folder that only one side has. */
export async function newFileCalls(review: Review): Promise<Call[]> {
  const [before = [], after = []] = (await policiesOf(review)).map((policy) => {
    const {
      instructions = [],
      newTests = [],
      features = [],
      prose = [],
      folders = [],
      files = [],
    } = policy?.scope ?? {};
    const entries = [
      ...(policy?.paths ?? []),
      ...instructions,
      ...newTests,
      ...features,
      ...prose.map(({ allow }) => allow),
    ];
    return [
      ...entries
        .filter(({ pattern }) => !pattern.startsWith('~/'))
        .map((entry) => [JSON.stringify({ ...entry, reason: undefined }), examplePath(patternGlob(entry.pattern))]),
      ...folders.map(({ path, isOpen }) => [`${path} ${isOpen}`, `${path}/${NEW_FILE}`]),
      // A line for a file that is not there yet grades whatever is put there.
      ...files
        .filter(
          ({ path }) =>
            !review.head.snapshot.kindOf(`${review.head.snapshot.root}/${path}`) && !review.head.changed?.has(path),
        )
        .map(({ path, grade }) => [`${path} ${grade}`, path]),
    ] as [string, string][];
  });
  const [old, now] = [new Map(before), new Map(after)];
  return [...before, ...after]
    .filter(([key]) => old.has(key) !== now.has(key))
    .map(([, target]) => ({ kind: 'write', target }));
}

/** The limits that were raised or dropped, such as "calls from 200 to no limit". */
export function raisedLimits(old: Budget = {}, now: Budget = {}): string[] {
  return (Object.keys(old) as (keyof Budget)[]).flatMap((key) => {
    const [was = 0, is] = [old[key], now[key]];
    return is === undefined || is > was
      ? `${key} from ${digits(was)} to ${is === undefined ? 'no limit' : digits(is)}`
      : [];
  });
}

/** Gates that the hook has lost although the rules keep them, which no run of `init` does. */
function lostGates({ after }: Review, old: Policy, now: Policy): string[] {
  const keeps = (gate: CommandEntry, other: CommandEntry): boolean =>
    !isLooser(other.verdict, gate.verdict) &&
    other.category === gate.category &&
    (gate.risk === undefined
      ? other.risk === undefined && gate.patterns.every((each) => other.patterns.includes(each))
      : other.risk === gate.risk);
  return old.commands
    .filter((gate) => !now.commands.some((other) => keeps(gate, other)))
    .map(({ words }) => commandLine(words))
    .filter((line) => (after.decide(bash(line)).rule?.verdict ?? 'allow') !== 'allow');
}

export async function hookPolicyChanges(review: Review): Promise<SettingChange[]> {
  if (!isHookChanged(review)) return [];
  const [old, now] = await policiesOf(review);
  const side = review.after.agent.enforcedFile?.text ? 'head' : 'base';
  const file = review[side === 'head' ? 'after' : 'before'].agent.enforcedFile ?? { path: POLICY_FILE, text: '' };
  const source = { side, place: { file, range: { offset: 0, length: 0 } }, name: POLICY_FILE } as const;
  const change = (title: string, effect?: Effect): SettingChange => ({ title, source, effect });
  const byHook =
    (isNarrowing: boolean) =>
    (difference: Difference): boolean =>
      difference.call !== undefined &&
      Boolean(difference.before.isByHook || difference.after.isByHook) &&
      (difference.effect === 'narrows') === isNarrowing;
  const title = !review.before.agent.enforcedFile
    ? 'The hook now enforces the policy'
    : review.after.agent.enforcedFile
      ? "The hook's policy changes"
      : 'The hook no longer enforces the policy';
  const isOff = review.after.agent.enforcedFile === undefined;
  const changes: SettingChange[] = [
    { ...change(title, isOff ? 'widens' : undefined), explains: byHook(false) },
    { ...change(title), explains: byHook(true) },
  ];
  if (!old || !now) return changes;
  const [limits, gates] = [raisedLimits(old.budget, now.budget), lostGates(review, old, now)];
  const isUnscoped = (old.isScoped || old.isUnattended) && !now.isScoped && !now.isUnattended;
  const isUnwrapped = old.wrappers?.some((each) => !now.wrappers?.includes(each));
  return [
    ...changes,
    ...(limits.length > 0 ? [change(`A run's budget rises: ${sample(limits, 4)}`, 'widens')] : []),
    ...(gates.length > 0
      ? [change(`The hook's gate on ${sample(gates.map(codeSpan))} is gone or narrower`, 'may-widen')]
      : []),
    ...(isUnscoped ? [change('The hook no longer asks about edits outside a scope', 'widens')] : []),
    ...(isUnwrapped ? [change("The hook no longer sees through one of the team's wrappers", 'may-widen')] : []),
  ];
}
