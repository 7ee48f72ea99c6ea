// What the policy says of one use of a tool, in words that tell the agent why and what would lift it.
import { programOf } from '../facts/tasks/classify.ts';
import { type Call, isPathKind } from '../model/call.ts';
import type { HookDialect } from '../model/hook.ts';
import type { CommandEntry, Policy, PolicyDecision } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';
import { literalPath, patternMatcher } from '../patterns/path-pattern.ts';
import { commandsRunBy, type RunCommand } from '../policy/command-line.ts';
import { decide, gateOn, UNREADABLE } from '../policy/decide.ts';
import { strictest } from '../policy/decide-path.ts';
import { splitShell } from '../shell/split.ts';
import { foldersAbove, isInside, relativeInside, resolvePath } from '../util/paths.ts';
import { ignoreTest, type Site, type Touch, touchedByCommands, touchedByTool } from './touched.ts';

export interface Ruling {
  readonly verdict: Verdict;
  /** One clause, such as "src/pay.ts is denied (41% covered)". */
  readonly reason: string;
  /** One clause on what would lift it. */
  readonly remedy?: string | undefined;
  /** The agent's own rules or sandbox would put this call to a person too. */
  readonly isAlsoStatic?: boolean;
  readonly decision?: PolicyDecision;
}

/** `paths` count from the root. The policy that comes back need be right only for those. */
export type PolicySource = (paths: readonly string[]) => Policy;

export interface Court extends Site {
  readonly policyFor: PolicySource;
  /** The hook's own code and records, which no policy lets an agent edit. */
  readonly guarded: readonly string[];
}

const STATES = { allow: 'is allowed', ask: 'needs approval', deny: 'is denied' } as const;

/** A path from the root of the linked worktree that it is in, which has the same policy. */
function inWorktree({ root, read, kindOf }: Site, path: string): string | undefined {
  for (const folder of foldersAbove(path.slice(1))
    .reverse()
    .map((each) => path.charAt(0) + each)) {
    if (folder === root) return undefined;
    if (kindOf(`${folder}/.git`) !== 'file') continue;
    const gitFolder = /^gitdir: (.+)/.exec(read(`${folder}/.git`) ?? '')?.[1] ?? '';
    // Git's own pointer back shows that nobody forged the file.
    if (isInside(`${root}/.git/worktrees`, gitFolder) && read(`${gitFolder}/gitdir`)?.trim() === `${folder}/.git`)
      return relativeInside(folder, path);
  }
  return undefined;
}

/** A path as the policy names it. Undefined where it is neither in the repository nor in home. */
function policyPath(site: Site, path: string): string | undefined {
  const inRepository = inWorktree(site, path) ?? relativeInside(site.root, path);
  // A folder named `~` must not pass for home.
  if (inRepository !== undefined) return inRepository.replace(/^~\//, '~~/').normalize() || undefined;
  const inHome = relativeInside(site.home, path);
  return inHome && `~/${inHome}`;
}

export function pathRuling(name: string, decision: PolicyDecision, access: Touch['access'] = 'edit'): Ruling {
  const { verdict, reason, needsTests } = decision;
  const isPermanent = reason.origin === 'guard' || reason.origin === 'secret';
  const remedy = needsTests
    ? 'write tests for it, then ask a person to rerun `perms init --by-coverage`'
    : `ask a person to ${access === 'read' ? 'tell you what you need from it' : 'make the change'}${isPermanent ? '' : ', or to pin the path in .perms/config.jsonc'}`;
  const subject = access === 'read' ? `reading ${name}` : name;
  return {
    verdict,
    reason: `${subject} ${STATES[verdict]} (${reason.evidence})`,
    remedy: verdict === 'allow' ? undefined : remedy,
    decision,
  };
}

/** A sandbox grants a pinned folder whole, and cannot except from it what only a glob names. */
function isPastSandbox({ paths }: Policy, name: string): boolean {
  if (!paths.some(({ verdict }) => verdict === 'allow')) return false;
  const matching = paths.filter(({ pattern }) => patternMatcher(pattern)(name));
  return (
    matching.some(
      ({ verdict, pattern, reason }) => verdict === 'allow' && reason.origin === 'pin' && pattern.endsWith('/**'),
    ) && !matching.some(({ verdict, pattern }) => verdict !== 'allow' && literalPath(pattern))
  );
}

/** One for each touch. A link has to pass under both its own name and its target's. */
function pathRulings(court: Court, touches: readonly Touch[]): (Ruling | undefined)[] {
  const placed = touches.map((touch) => {
    const [written, real] = [resolvePath('', touch.path), court.realPath(touch.path)];
    return {
      ...touch,
      written,
      real,
      names: [...new Set([real, written])].flatMap((each) => policyPath(court, each) ?? []),
    };
  });
  const policy = court.policyFor(placed.flatMap(({ names }) => names));
  const isIgnored = ignoreTest(court);
  return placed.map(({ access, by, written, real, names }): Ruling | undefined => {
    if (access === 'edit' && court.guarded.some((folder) => isInside(folder, real) || isInside(folder, written)))
      return { verdict: 'deny', reason: `${names[0] ?? real} is denied (part of perms itself)` };
    const rulings = names.flatMap((target) => {
      const decision = decide(policy, { kind: access, target });
      return decision ? pathRuling(target, decision, access) : [];
    });
    const ruling = strictest(rulings);
    if (ruling?.verdict === 'allow')
      return access === 'edit' && isInside(court.root, real) && rulings.length === names.length ? ruling : undefined;
    // Logs and build output are no part of any scope.
    const isByScope = ruling?.verdict === 'ask' && /^(coverage|mode)$/.test(ruling.decision?.reason.origin ?? '');
    if (by !== 'tool' && isByScope && isIgnored(real)) return undefined;
    return ruling && { ...ruling, isAlsoStatic: by === 'tool' && !names.some((name) => isPastSandbox(policy, name)) };
  });
}

/** Whether an agent that matches only the first words of plain commands would see this gate. */
function isPlainlyTyped(line: string, { argv }: RunCommand, { prefixes }: CommandEntry): boolean {
  const { commands, constructs } = splitShell(line);
  const isPlain = commands.every(
    ({ words, assignments, redirects }) =>
      assignments.length + redirects.length === 0 && words.every(({ literal }) => literal),
  );
  const isTyped = commands.some(({ words }) => words.map(({ value }) => value).join('\0') === argv.join('\0'));
  return (
    constructs.size === 0 &&
    isPlain &&
    isTyped &&
    prefixes.some((prefix) => prefix.every((word, index) => argv[index] === word))
  );
}

function judgeLine(court: Court, line: string): Ruling | undefined {
  const { commands: entries, wrappers } = court.policyFor([]);
  const variables = { HOME: court.home, '$(git rev-parse --show-toplevel)': court.root };
  const { commands, isUnreadable } = commandsRunBy(line, { folder: court.cwd, variables, wrappers });
  const gates = commands.flatMap((command): Ruling[] => {
    // A forged event could make the hook forget what the run has done.
    if (/^(agent-)?perms(\.js)?$/.test(programOf(command.argv[0])) && command.argv.includes('enforce'))
      return [{ verdict: 'deny', reason: '`perms enforce` is denied (only the hook runs it)' }];
    const gate = gateOn(entries, command);
    if (!gate) return [];
    const { verdict, words, reason } = gate;
    // The gate's words and not the command's, which may contain a secret.
    const said = `\`${words.slice(0, 4).join(' ')}\` ${STATES[verdict]} (it ${reason.evidence})`;
    const isAlsoStatic = !isUnreadable && isPlainlyTyped(line, command, gate);
    return [{ verdict, reason: said, remedy: 'ask a person to run it', isAlsoStatic, decision: gate }];
  });
  const unreadable: Ruling = {
    verdict: 'ask',
    reason: `the line ${UNREADABLE.reason.evidence}`,
    remedy: 'send a shorter or simpler line',
  };
  const paths = pathRulings(court, touchedByCommands(court, commands)).flatMap((each) =>
    each && each.verdict !== 'allow' ? each : [],
  );
  // A gate that prompts anyway lets the person see the whole line, unless another gate hides in it.
  const hidden = gates.filter(({ isAlsoStatic }) => !isAlsoStatic);
  return strictest([...hidden, ...gates, ...paths, ...(isUnreadable ? [unreadable] : [])]);
}

/** Undefined where the policy has no objection and grants nothing. Only an edit is ever allowed. */
export function judge(court: Court, calls: readonly Call[]): Ruling | undefined {
  const touches = calls.filter(({ kind }) => isPathKind(kind)).map((call) => touchedByTool(court, call));
  const others = calls
    .filter(({ kind }) => !isPathKind(kind))
    .map((call): Ruling | undefined => {
      if (call.kind === 'bash') return judgeLine(court, call.target);
      const decision = decide(court.policyFor([]), call);
      if (!decision || decision.verdict === 'allow') return undefined;
      return {
        verdict: decision.verdict,
        reason: `${call.target} ${STATES[decision.verdict]} (${decision.reason.evidence})`,
        isAlsoStatic: true,
        decision,
      };
    });
  const rulings = [...(touches.length > 0 ? pathRulings(court, touches) : []), ...others];
  const ruling = strictest(rulings.filter((each) => each !== undefined));
  return ruling?.verdict === 'allow' && rulings.includes(undefined) ? undefined : ruling;
}

/** The hook's answer. `leave` is an ask that the agent's own rules will put to a person. */
export function answerFor(
  { verdict, isAlsoStatic }: Ruling,
  dialect: HookDialect,
  mode: string | undefined,
): Verdict | 'leave' {
  if (verdict !== 'ask') return verdict;
  const who = dialect.whoAsks(mode);
  return who === 'hook' ? 'ask' : who === 'agent' && isAlsoStatic ? 'leave' : 'deny';
}
