// The first step of `init`: what a repository says of itself. Nothing here depends on what the team wants.

import { statSync } from 'node:fs';
import type { Agent, Context } from '../model/agent.ts';
import type { CommonOptions } from '../model/api.d.ts';
import type { Build } from '../model/builds.ts';
import type { McpServers } from '../model/init.ts';
import { Session } from '../model/session.ts';
import type { Scope } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import type { PathPattern } from '../patterns/path-pattern.ts';
import { isAbsolute, resolvePath } from '../util/paths.ts';
import { findBuilds } from './build-outputs.ts';
import { findReports, reportPattern } from './coverage/find.ts';
import type { measureCoverage } from './coverage/measure.ts';
import { type History, readHistory } from './history.ts';
import { measureAcrossRenames } from './moved-figures.ts';

/** How much history is searched for a feature's files. */
export const STUDIED_COMMITS = 3000;

export interface Repository {
  readonly snapshot: Snapshot;
  /** The same files with every generated rule taken out. */
  readonly handWritten: Snapshot;
  readonly context: Context;
  /** The agents to write rules for. */
  readonly agents: readonly Agent[];
  /** The rules are for one person, so their own files count too. */
  readonly isLocal: boolean;
  readonly onProgress?: CommonOptions['onProgress'];
}

export interface Facts {
  readonly snapshot: Snapshot;
  readonly coverage: Awaited<ReturnType<typeof measureCoverage>> | undefined;
  /** Each agent with the team's settings as they are now. */
  readonly sessions: readonly Session[];
  /** Each agent with only the rules that people wrote. */
  readonly handWritten: readonly Session[];
  readonly mcp: McpServers;
  readonly builds: readonly Build[];
  readonly ignored: readonly string[];
  /** Slow, and only a feature scope needs it, so it is read on first use. */
  history(): Promise<History>;
}

/** Reads the history on its first call, and only once. */
export function lazyHistory(root: string): Facts['history'] {
  let history: Promise<History> | undefined;
  return () => {
    history ??= readHistory(root, STUDIED_COMMITS);
    return history;
  };
}

/** Coverage is read only with `reports`. Where that has no `paths`, the reports are looked for. */
export async function gatherFacts(
  { snapshot, handWritten, context, agents, isLocal, onProgress }: Repository,
  reports?: { snapshot: Snapshot; paths: readonly string[] | undefined },
): Promise<Facts> {
  const coverage = reports && (await measureAcrossRenames(reports.snapshot, reports.paths, onProgress));

  onProgress?.('Studying the repository');
  const open = (files: Snapshot, levels: readonly Scope[]): Promise<Session[]> =>
    Promise.all(agents.map((agent) => Session.open(agent, files, context, levels)));
  const sessions = await open(snapshot, ['project']);
  const mcp = await Promise.all(
    sessions.flatMap(({ agent, settings }) => agent.init?.servers?.(settings, snapshot, isLocal) ?? []),
  );
  return {
    snapshot,
    coverage,
    sessions,
    handWritten: await open(handWritten, isLocal ? ['project', 'local'] : ['project']),
    mcp: { servers: mcp.flatMap(({ servers }) => servers), warnings: mcp.flatMap(({ warnings }) => warnings) },
    builds: await findBuilds(snapshot),
    ignored: await snapshot.ignored(),
    history: lazyHistory(snapshot.root),
  };
}

/** Patterns for the coverage reports in the repository, whether they were read or not. */
export async function findReportPlaces({ snapshot, coverage }: Facts): Promise<PathPattern[]> {
  const read = coverage?.reports.map(({ path }) => path) ?? [];
  return [...(await findReports(snapshot)), ...read].filter((path) => !isAbsolute(path)).map(reportPattern);
}

/** Files whose coverage may be out of date. A checkout touches every file, so git has to confirm a change. */
export function changedSinceReport(
  { snapshot, coverage }: Facts,
  { commits }: History,
  uncommitted: readonly string[],
): string[] {
  if (!coverage) return [];
  const madeAt = Math.min(...coverage.reports.map((report) => report.madeAt));
  const committed = commits.filter(({ time }) => time > madeAt).flatMap(({ files }) => files);
  const touchedAt = (path: string): number =>
    statSync(resolvePath(snapshot.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return [...new Set([...committed, ...uncommitted])]
    .filter((path) => coverage.files.has(path) && touchedAt(path) > madeAt)
    .sort();
}
