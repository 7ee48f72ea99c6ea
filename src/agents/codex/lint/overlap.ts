// Rules that another rule leaves with nothing to do. Command rules go through the common checks. Path rules need checks
// of their own, because among them the most specific wins and not the strictest.

import { withoutLinks } from '../../../model/agent.ts';
import { bash, type Call } from '../../../model/call.ts';
import { isSame } from '../../../model/comparison.ts';
import type { AgentCheck, Finding, Project, RuleOverlap } from '../../../model/lint.ts';
import type { Rule, SettingsFile } from '../../../model/settings.ts';
import { examplePath } from '../../../patterns/glob.ts';
import { commandLine } from '../../../shell/word.ts';
import { cachedFor, groupBy } from '../../../util/collections.ts';
import { parentOf, relativeInside } from '../../../util/paths.ts';
import {
  about,
  amended,
  decideLine,
  isGenerated,
  loadsWith,
  matchingRules,
  named,
  ownRules,
} from '../../shared/linting.ts';
import { grantsOver } from '../decide/paths.ts';
import { type Grant, type Sandbox, sandboxOf } from '../decide/sandbox.ts';
import { type CommandRule, isCommandRule, type RulesFile } from '../settings/command-rule.ts';
import type { CodexSettings } from '../settings/index.ts';
import { keysOf, type PathRule } from '../settings/path-rule.ts';
import { MOST_COMMANDS, someCommandsOf } from './commands.ts';
import type { CodexSession } from './paths.ts';

const writtenIn = cachedFor((file: SettingsFile) => new Set<Rule>((file as RulesFile).rules));

/** A rule that matches a command matches every longer one, so a rival that matches all of these covers the rule. */
function shortestCalls(_: CodexSession, rule: Rule): Call[] {
  const commands = isCommandRule(rule) ? someCommandsOf(rule.pattern) : [];
  return commands.length > MOST_COMMANDS ? [] : commands.map(commandLine).map(bash);
}

function matchesOwnCalls(session: CodexSession, rule: Rule): boolean {
  return shortestCalls(session, rule).every(({ target }) => matchingRules(decideLine(session, target)).includes(rule));
}

export const ruleOverlap: RuleOverlap<CodexSettings> = {
  calls: shortestCalls,
  asWritten: (rule) => (writtenIn(rule.file).has(rule) ? rule : undefined),
  // The .rules files of one folder load together.
  loadsWith: (rule, rival) => loadsWith(rule, rival) || parentOf(rule.file.path) === parentOf(rival.file.path),
  shadows(session, rule) {
    if (!matchesOwnCalls(session, rule)) return undefined;
    return { what: 'everything that this rule names', hint: 'the strictest rule wins, however short: ' };
  },
  covers(session, rule: CommandRule, rival: CommandRule) {
    if (!matchesOwnCalls(session, rule)) return undefined;
    const losesText = rule.justification !== undefined && rule.justification !== rival.justification;
    return {
      name: rule.written ? 'this rule' : rule.text,
      unless: losesText ? 'its justification is worth keeping' : undefined,
    };
  },
};

const OUTCOMES = { write: 'writable', read: 'read-only', deny: 'hidden' } as const;

function sandboxFor({ settings, context }: CodexSession): Sandbox {
  return sandboxOf(settings, withoutLinks(context));
}

/** The hand-written rules in force that name a single path, each with its grant. */
function* ownGrants(project: Project, session: CodexSession): Generator<[PathRule, Grant]> {
  const own = new Set<Rule>(ownRules(session));
  for (const [rule, [grant, ...others]] of groupBy(
    [...sandboxFor(session).grants.values()].flat(),
    (each) => each.rule,
  ))
    if (rule && grant && others.length === 0 && own.has(rule) && !isGenerated(project, rule)) yield [rule, grant];
}

/** The deny that hides a granted path, with everything in it. */
function hidingRule(session: CodexSession, { path }: Grant): Rule | undefined {
  const targets = session.context.disk.kindOf(path) === 'folder' ? [path, `${path}/x`, `${path}/q7`] : [path];
  const [first, ...others] = targets.map(
    (target) => session.agent.decide(session.settings, { kind: 'read', target }, withoutLinks(session.context)).rule,
  );
  return first?.verdict === 'deny' && others.every((rule) => rule === first) ? first : undefined;
}

function* shadowedPaths(session: CodexSession, project: Project): Generator<Finding> {
  const { grants } = sandboxFor(session);
  for (const [rule, grant] of ownGrants(project, session)) {
    const [winner = grant] = grants.get(grant.path) ?? [];
    const target = relativeInside(session.context.root, grant.path) || grant.path;
    const finding = { ...about(rule), label: 'never decides' } as const;
    if (winner.access !== grant.access) {
      const rival = winner.rule ? named(winner.rule) : 'the built-in profile';
      yield {
        ...finding,
        severity: winner.access === 'write' ? 'error' : 'warning',
        message: `${rival} names the same path under another key and wins, so it is ${OUTCOMES[winner.access]}`,
        help: winner.rule ? 'keep only the one that you mean' : 'write "." = "read" in the ":workspace_roots" table',
        witness: { kind: winner.access === 'deny' ? 'read' : 'edit', target },
      };
      continue;
    }
    const glob = rule.access === 'deny' ? undefined : hidingRule(session, grant);
    if (!glob) continue;
    yield {
      ...finding,
      severity: loadsWith(rule, glob) ? 'warning' : 'info',
      message: `Codex still hides ${target}, because the glob ${named(glob)} beats even a more specific entry`,
      label: 'makes no exception',
      help: 'narrow the glob so that it misses this path, or deny the other files by name',
      witness: { kind: 'read', target },
    };
  }
}

/** The grant that would give the path the same access without this one. */
function coverOf(sandbox: Sandbox, grant: Grant): Grant | undefined {
  const next = grantsOver(sandbox.grants, grant.path).find((other) => other !== grant);
  const winsOverDuplicate = next?.path === grant.path && sandbox.grants.get(grant.path)?.[0] === grant;
  return next?.access === grant.access && !winsOverDuplicate ? next : undefined;
}

/** The folders above a protected path. A "write" rule on one is not redundant: it keeps the folder from being renamed. */
function foldersAboveProtected(sandbox: Sandbox): Set<string> {
  const { disk } = sandbox.context;
  const kept = [...sandbox.grants].flatMap(([path, [grant]]) =>
    grant?.access !== 'write' && (grant?.rule || disk.kindOf(path)) ? path : [],
  );
  const folders = new Set<string>();
  for (const path of kept) for (let above = parentOf(path); above !== ''; above = parentOf(above)) folders.add(above);
  return folders;
}

function coverOfGlob(
  session: CodexSession,
  rule: PathRule,
  gone: ReadonlyMap<Rule, readonly string[]>,
): Rule | undefined {
  const { agent, settings, context } = session;
  const sandbox = sandboxFor(session);
  const glob = sandbox.globs.find((each) => each.rule === rule)?.glob;
  const read = glob && agent.decide(settings, { kind: 'read', target: `/${examplePath(glob)}` }, sandbox.context);
  const rival = [read?.rule, ...(read?.beaten ?? [])].find(
    (other) => other?.verdict === 'deny' && other !== rule && !gone.has(other),
  );
  if (!rival) return undefined;
  const after = amended(session, new Map([...gone, [rule, []]])).settings;
  return isSame(agent.compare(settings, after, context)) ? rival : undefined;
}

function* redundantPaths(session: CodexSession, project: Project): Generator<Finding> {
  const sandbox = sandboxFor(session);
  const aboveProtected = foldersAboveProtected(sandbox);
  const keyOf = (rule: PathRule): string => JSON.stringify(keysOf({ ...rule, profile: '' }));
  const byKey = groupBy(
    session.settings.layers.flatMap(({ rules }) => rules),
    keyOf,
  );
  // Removing a rule that overrides one in a lower layer would bring that one back.
  const isOnlyKey = (rule: PathRule): boolean => byKey.get(keyOf(rule))?.length === 1;
  const isReliable = (rule: PathRule, rival: Rule): boolean => loadsWith(rule, rival) && !isGenerated(project, rival);
  const finding = (rule: PathRule, message: string): Finding => ({
    severity: 'info',
    ...about(rule),
    message,
    help: 'remove it',
    replacement: [],
  });
  for (const [rule, grant] of ownGrants(project, session)) {
    const cover = isOnlyKey(rule) ? coverOf(sandbox, grant) : undefined;
    const isWrite = rule.access === 'write';
    if (!cover?.rule || !isReliable(rule, cover.rule) || rule.path === '.') continue;
    if (isWrite && cover.path !== grant.path && aboveProtected.has(grant.path)) continue;
    yield finding(rule, `${named(cover.rule)} already makes this path ${OUTCOMES[rule.access]}`);
  }
  const own = new Set<Rule>(ownRules(session));
  const gone = new Map<Rule, readonly string[]>();
  // From the last, so that of two equal globs the first stays.
  for (const rule of new Set(sandbox.globs.map((each) => each.rule).toReversed())) {
    const rival = own.has(rule) && isOnlyKey(rule) && !isGenerated(project, rule) && coverOfGlob(session, rule, gone);
    if (!rival || !isReliable(rule, rival)) continue;
    gone.set(rule, []);
    yield finding(rule, `${named(rival)} already hides every file that this glob does`);
  }
}

export const shadowedRule: AgentCheck<CodexSettings> = {
  id: 'shadowed-rule',
  explanation:
    'Among the command rules of Codex, `forbidden` beats `prompt` and `prompt` beats `allow` in the same way. Among its paths the most specific wins, but a glob beats them all; a `read` that loses to a `write` on the same path is an error.',
  run: shadowedPaths,
};

export const redundantRule: AgentCheck<CodexSettings> = { id: 'redundant-rule', run: redundantPaths };
