// The entries of a profile that another entry beats, or leaves with nothing to do.

import { grantsOver } from '../../agents/codex/decide/paths.ts';
import { type Grant, type Sandbox, sandboxOf } from '../../agents/codex/decide/sandbox.ts';
import type { PathRule } from '../../agents/codex/settings/file.ts';
import { keysOf } from '../../agents/codex/settings/path-rule.ts';
import { withoutLinks } from '../../model/agent.ts';
import { isSame } from '../../model/comparison.ts';
import type { Rule } from '../../model/settings.ts';
import { examplePath } from '../../patterns/glob.ts';
import { groupBy } from '../../util/collections.ts';
import { parentOf, relativeInside } from '../../util/paths.ts';
import type { Finding } from '../check.ts';
import { isGenerated } from '../fix.ts';
import { goesWith, named } from '../overlap.ts';
import type { Project } from '../project.ts';
import type { CodexSubject } from './config-files.ts';

const OUTCOMES = { write: 'writable', read: 'read-only', deny: 'hidden' } as const;

function sandboxFor({ settings, context }: CodexSubject): Sandbox {
  return sandboxOf(settings, withoutLinks(context));
}

/** The entries in force that people wrote and that name one path, each with its grant. */
function* ownGrants(project: Project, subject: CodexSubject): Generator<[PathRule, Grant]> {
  const own = new Set<Rule>(subject.rules);
  for (const [rule, [grant, ...others]] of groupBy(
    [...sandboxFor(subject).grants.values()].flat(),
    (each) => each.rule,
  ))
    if (rule && grant && others.length === 0 && own.has(rule) && !isGenerated(project, rule)) yield [rule, grant];
}

function hidingRule(subject: CodexSubject, { path }: Grant): Rule | undefined {
  const samples = subject.context.disk.kindOf(path) === 'folder' ? [path, `${path}/x`, `${path}/q7`] : [path];
  const [first, ...others] = samples.map(
    (target) => subject.agent.decide(subject.settings, { kind: 'read', target }, withoutLinks(subject.context)).rule,
  );
  return first?.verdict === 'deny' && others.every((rule) => rule === first) ? first : undefined;
}

export function* shadowedCodexPaths(project: Project): Generator<Finding> {
  for (const subject of project.codex) {
    const { grants } = sandboxFor(subject);
    for (const [rule, grant] of ownGrants(project, subject)) {
      const [winner = grant] = grants.get(grant.path) ?? [];
      const target = relativeInside(subject.context.root, grant.path) || grant.path;
      const finding = { agent: 'codex', place: rule, rule, label: 'never decides' } as const;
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
      const glob = rule.access === 'deny' ? undefined : hidingRule(subject, grant);
      if (!glob) continue;
      yield {
        ...finding,
        severity: goesWith(rule, glob) ? 'warning' : 'info',
        message: `Codex still hides ${target}, because the glob ${named(glob)} beats even a more specific entry`,
        label: 'makes no exception',
        help: 'narrow the glob so that it misses this path, or deny the other files by name',
        witness: { kind: 'read', target },
      };
    }
  }
}

/** The grant that would give the path the same access without this one. */
function coverOf(sandbox: Sandbox, grant: Grant): Grant | undefined {
  const next = grantsOver(sandbox.grants, grant.path).find((other) => other !== grant);
  const isFirstTwin = next?.path === grant.path && sandbox.grants.get(grant.path)?.[0] === grant;
  return next?.access === grant.access && !isFirstTwin ? next : undefined;
}

/** A writable folder that is named cannot be renamed, and keeps its own .git read-only. */
function holdingFolders(sandbox: Sandbox): Set<string> {
  const { disk } = sandbox.context;
  const kept = [...sandbox.grants].flatMap(([path, [grant]]) =>
    grant?.access !== 'write' && (grant?.rule || disk.kindOf(path)) ? path : [],
  );
  const folders = new Set<string>();
  for (const path of kept) for (let above = parentOf(path); above !== ''; above = parentOf(above)) folders.add(above);
  return folders;
}

function coverOfGlob(
  subject: CodexSubject,
  rule: PathRule,
  gone: ReadonlyMap<Rule, readonly string[]>,
): Rule | undefined {
  const { agent, settings, context } = subject;
  const sandbox = sandboxFor(subject);
  const glob = sandbox.globs.find((each) => each.rule === rule)?.glob;
  const read = glob && agent.decide(settings, { kind: 'read', target: `/${examplePath(glob)}` }, sandbox.context);
  const rival = [read?.rule, ...(read?.beaten ?? [])].find(
    (other) => other?.verdict === 'deny' && other !== rule && !gone.has(other),
  );
  if (!rival) return undefined;
  const after = agent.amend(settings, new Map([...gone, [rule, []]]));
  return isSame(agent.compare(settings, after, context)) ? rival : undefined;
}

export function* redundantCodexPaths(project: Project): Generator<Finding> {
  for (const subject of project.codex) {
    const sandbox = sandboxFor(subject);
    const holding = holdingFolders(sandbox);
    const keyOf = (rule: PathRule): string => JSON.stringify(keysOf({ ...rule, profile: '' }));
    const byKey = groupBy(
      subject.settings.layers.flatMap(({ rules }) => rules),
      keyOf,
    );
    // Taking out an entry that replaces another would bring that one back.
    const isAlone = (rule: PathRule): boolean => byKey.get(keyOf(rule))?.length === 1;
    const isLasting = (rule: PathRule, rival: Rule): boolean => goesWith(rule, rival) && !isGenerated(project, rival);
    const finding = (rule: PathRule, message: string): Finding => ({
      agent: 'codex',
      severity: 'info',
      place: rule,
      rule,
      message,
      help: 'remove it',
      meant: [],
    });
    for (const [rule, grant] of ownGrants(project, subject)) {
      const cover = isAlone(rule) ? coverOf(sandbox, grant) : undefined;
      const isWrite = rule.access === 'write';
      if (!cover?.rule || !isLasting(rule, cover.rule) || rule.path === '.') continue;
      if (isWrite && cover.path !== grant.path && holding.has(grant.path)) continue;
      yield finding(rule, `${named(cover.rule)} already makes this path ${OUTCOMES[rule.access]}`);
    }
    const own = new Set<Rule>(subject.rules);
    const gone = new Map<Rule, readonly string[]>();
    // From the last, so that of two equal globs the first stays.
    for (const rule of new Set(sandbox.globs.map((each) => each.rule).toReversed())) {
      const rival = own.has(rule) && isAlone(rule) && !isGenerated(project, rule) && coverOfGlob(subject, rule, gone);
      if (!rival || !isLasting(rule, rival)) continue;
      gone.set(rule, []);
      yield finding(rule, `${named(rival)} already hides every file that this glob does`);
    }
  }
}
