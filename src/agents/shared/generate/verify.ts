// Checks generated rules with the agent's own `decide` before anything is written. A rule that is looser than the
// policy is an error. What people wrote may undo the policy too, and that is only a warning.

import { SECRET_PATTERNS } from '../../../catalog/secrets.ts';
import { isProductionPath } from '../../../facts/guard-places.ts';
import { type Agent, type Loss, withoutPrompts } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/api.d.ts';
import { type RuleEntry, verdictOf } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import type { EditDecisions, Session } from '../../../model/session.ts';
import { locationOf, type Rule } from '../../../model/settings.ts';
import { isLooser, VERDICTS } from '../../../model/verdict.ts';
import { words } from '../../../patterns/names.ts';
import { alwaysDenied } from '../../../policy/guards.ts';
import { editEntryFinder } from '../../../policy/lookup.ts';
import { worthIn } from '../../../policy/scope.ts';
import { CONFIG_FILE, pinLine } from '../../../project/config.ts';
import { filesNamed } from '../../../repo/listing.ts';
import { commandLine } from '../../../shell/word.ts';
import { groupBy } from '../../../util/collections.ts';
import { PermsError } from '../../../util/errors.ts';
import { count, listed, nearest, sample } from '../../../util/words.ts';
import { AGENTS } from '../../index.ts';

/** `decisions` are those of the generated rules alone. Warns of files that are denied although the policy is looser. */
export function verifyEdits(agent: Agent, policy: Policy, decisions: EditDecisions): string[] {
  const entryFor = editEntryFinder(policy.paths);
  const overDenied: string[] = [];
  let index = 0;
  for (const [path, { verdict, rule }] of decisions) {
    const fixed = entryFor(path)?.verdict;
    const file = policy.scope?.files[index++];
    const worth = policy.scope && file?.path === path ? worthIn(policy.scope, file) : {};
    const isPermitted = (each: Verdict): boolean =>
      fixed === 'deny' ? each === (agent.deniedEdit ?? 'deny') : each === (fixed ?? 'ask') || worth[each] !== undefined;
    if (isPermitted(verdict)) continue;
    if (isLooser(verdict, VERDICTS.find(isPermitted) ?? 'ask')) {
      throw new PermsError(
        `the rules for ${agent.title} would ${verdict} ${path}${rule ? ` through ${rule.text}` : ''}, against the policy, so nothing was written`,
        'this is a fault in perms: please report it, with that path',
      );
    }
    if (verdict === 'deny') overDenied.push(path);
  }
  if (overDenied.length === 0) return [];
  return [`${agent.title} cannot tell ${sample(overDenied)} from a similar name, so the stricter verdict holds.`];
}

/** Throws unless each gate stops its own command even where prompts are skipped. A reported loss is exempt. */
export function verifyGates(
  { agent, settings, context }: Session,
  { commands }: Policy,
  losses: readonly Loss[],
): void {
  const lost = new Set(losses.flatMap(({ paths }) => paths));
  for (const { words, verdict: wanted } of commands) {
    const line = commandLine(words);
    if (wanted === 'allow' || lost.has(line)) continue;
    const { verdict } = agent.decide(settings, { kind: 'bash', target: `${line} x` }, withoutPrompts(context));
    if (!isLooser(verdict, wanted)) continue;
    throw new PermsError(
      `the rules for ${agent.title} would ${verdict} \`${line}\`, against the policy, so nothing was written`,
      'this is a fault in perms: please report it, with that command',
    );
  }
}

/** Without a scope, the policy does not care about a file that no generated rule matches. */
export function withinPolicy({ isScoped }: Policy, planned: EditDecisions, actual: EditDecisions): EditDecisions {
  return isScoped ? actual : new Map([...actual].filter(([path]) => planned.get(path)?.rule));
}

/** Warns where a person's rules or mode give a file another verdict than the generated rules alone do. */
export function overrideWarnings(agent: Agent, planned: EditDecisions, actual: EditDecisions): string[] {
  const relevant = [...actual].filter(
    ([path, { verdict }]) => (verdict === 'allow') !== (planned.get(path)?.verdict === 'allow'),
  );
  return [...groupBy(relevant, ([, { rule, reason }]) => rule ?? reason).values()].map((group) => {
    const { rule, reason, verdict } = (group[0] as (typeof group)[number])[1];
    const cause = rule ? `${rule.text} in ${locationOf(rule)}` : `the mode (${reason})`;
    const paths = group.map(([path]) => path);
    const files = `${count(paths.length, 'file')} (${sample(paths, 2)})`;
    return verdict === 'allow'
      ? `The plan is defeated by ${cause}: ${agent.title} may edit ${files} that should ask.`
      : `The plan is defeated by ${cause}: it holds back ${files} that would be allowed.`;
  });
}

/** As `overrideWarnings`, for `--local`. The team's allows usually exceed a personal scope, and share one warning. */
export function localOverrideWarnings(agent: Agent, planned: EditDecisions, actual: EditDecisions): string[] {
  const beyond = new Map(
    [...actual].filter(
      ([path, { verdict, rule }]) =>
        verdict === 'allow' && planned.get(path)?.verdict !== 'allow' && rule?.file.scope === 'project',
    ),
  );
  const rules = [...groupBy(beyond.values(), ({ rule }) => rule?.text ?? '')]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([text]) => text);
  const others = overrideWarnings(agent, planned, new Map([...actual].filter(([path]) => !beyond.has(path))));
  if (beyond.size === 0) return others;
  return [
    `The team's ${sample(rules)} reach${rules.length === 1 ? 'es' : ''} beyond your task: started at the root, ${agent.title} may also edit ${count(beyond.size, 'file')} (${sample([...beyond.keys()], 2)}).`,
    ...others,
  ];
}

const MOST_NAMED = 5;

/** Names each generated rule that someone edited or deleted, with the pin that would make their change permanent. */
export function restoredWarnings(restored: readonly RuleEntry[], handWritten: readonly Rule[]): string[] {
  const named = restored.slice(0, MOST_NAMED).map((entry) => {
    if (entry.origin === 'hook')
      return `The hook at ${entry.at} was deleted or edited. It is back; \`--no-enforce\` takes it out.`;
    const sameFile = handWritten.filter((rule) => rule.file.path === entry.file);
    const moved = sameFile.find(({ text }) => text === entry.text);
    const similar = nearest(
      entry.text,
      sameFile.filter(({ verdict }) => verdictOf(entry) === verdict).map(({ text }) => text),
      Math.floor(entry.text.length / 4),
    );
    const outcome = moved ? `moved to ${moved.verdict}` : similar ? `deleted, or edited into ${similar}` : 'deleted';
    const said = `The generated rule ${entry.text} was ${outcome}. It is back`;
    const pattern = entry.edit ?? entry.read;
    if (pattern === undefined) return `${said}.`;
    if (alwaysDenied(AGENTS).some((each) => each.pattern === pattern))
      return `${said}, since that path is always denied.`;
    const verdict = moved?.verdict ?? (entry.read || verdictOf(entry) === 'ask' ? 'allow' : 'ask');
    return `${said}; to change it for good, put ${pinLine(entry.read ? 'read' : 'edit', [pattern], verdict)} in ${CONFIG_FILE}.`;
  });
  const others = restored.slice(MOST_NAMED).map(({ text }) => text);
  return others.length > 0
    ? [...named, `${count(others.length, 'more generated rule')} came back: ${sample(others)}.`]
    : named;
}

function hasSign(files: readonly string[], signs: string): boolean {
  return filesNamed(files, words(signs)).some(isProductionPath);
}

/**
 * Some credential files, such as `~/.npmrc`, are also a build tool's settings, and a sandbox hides them from the build
 * too. That is one loss for each such tool in the repository, and a grave one where this person has the file.
 */
export function hiddenBuildSettings(session: Session, files: readonly string[]): Loss[] {
  const { context } = session;
  const located = (pattern: string): string => context.home + pattern.slice(1);
  const isHidden = (target: string): boolean =>
    session.decide({ kind: 'read', target }).verdict === 'deny' &&
    // Only a sandbox stops a script.
    session.decide({ kind: 'script', target }).verdict !== 'allow';
  const hidden = SECRET_PATTERNS.filter(({ pattern, readBy }) => readBy && isHidden(located(pattern)));
  return [...groupBy(hidden, ({ readBy }) => readBy)].flatMap(([readBy, secrets]) => {
    if (!readBy || !hasSign(files, readBy.signs)) return [];
    const patterns = secrets.map(({ pattern }) => pattern);
    const pins = patterns.map((pattern) => `"${pattern}": "allow"`).join(', ');
    return {
      message: `The sandbox hides ${listed(patterns)}, so ${readBy.tool} may fail for whoever has one. To let builds and the agent read it, put \`${pins}\` under "readPins"`,
      paths: [],
      isGrave: patterns.some((pattern) => context.disk.kindOf(located(pattern)) === 'file'),
    };
  });
}
