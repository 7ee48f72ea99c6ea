// What the checks on Codex's config.toml share.
import type { ConfigFile, PathRule } from '../../agents/codex/settings/file.ts';
import { isConfigFile } from '../../agents/codex/settings/index.ts';
import { pathFault, pathRuleText, WORKSPACE_NAMES } from '../../agents/codex/settings/path-rule.ts';
import { valueAt } from '../../agents/codex/settings/table.ts';
import type { Call } from '../../model/call.ts';
import type { Place } from '../../model/settings.ts';
import { hasFile } from '../../repo/listing.ts';
import { listed } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { pathsOf, someFiles } from '../claude-rules.ts';
import { isGenerated } from '../fix.ts';
import type { Project } from '../project.ts';

export type CodexSubject = Project['codex'][number];

export function* configFiles({ codex }: Project): Generator<{ subject: CodexSubject; file: ConfigFile }> {
  for (const subject of codex) for (const file of subject.files) if (isConfigFile(file)) yield { subject, file };
}

/** The well-formed entries that people wrote, with the settings as if Codex started. */
export function* writtenEntries(project: Project): Generator<{ subject: CodexSubject; rule: PathRule }> {
  for (const { subject: raw, file } of configFiles(project)) {
    const subject = raw.asMeant(new Map());
    for (const rule of file.rules) if (!pathFault(rule) && !isGenerated(project, rule)) yield { subject, rule };
  }
}

/** It counts from the folder where Codex starts. */
export function isRelative({ root, path }: PathRule): boolean {
  return WORKSPACE_NAMES.includes(root ?? '') && !/^~(\/|$)/.test(path);
}

const WRITABLE_ROOTS = ['sandbox_workspace_write', 'writable_roots'];

export function writableRoots(file: ConfigFile): { path: string; place: Place }[] {
  const roots = valueAt(file.value, WRITABLE_ROOTS);
  return (Array.isArray(roots) ? roots : []).flatMap((path, index) =>
    typeof path === 'string' ? { path, place: placeIn(file, [...WRITABLE_ROOTS, `${index}`], 'value') } : [],
  );
}

export function placeIn(file: ConfigFile, keys: readonly string[], part: 'key' | 'value'): Place {
  return { file, range: file.placeOf(keys)?.[part] ?? { offset: 0, length: 0 } };
}

/** The entry with other paths, and the advice to write those. */
export function respelling({ access }: PathRule, paths: readonly string[]): { meant: string[]; help: string } {
  const meant = paths.map((path) => pathRuleText(path, access));
  return { meant, help: `use ${listed(meant)}` };
}

/** Files that these patterns may match. A cheap filter, which proves nothing. */
async function candidates(project: Project, patterns: readonly string[]): Promise<string[]> {
  const pieces = patterns.map(
    (pattern) => pattern.split(/\[[^\]]*\]|\{.*\}|[*?/\\]/).sort((a, b) => b.length - a.length)[0] ?? '',
  );
  const near = (await pathsOf(project)).filter((path) => pieces.some((piece) => path.includes(piece)));
  const inside = async (folder: string): Promise<string[]> =>
    (await project.snapshot.list(folder.slice(0, -1))).map((name) => folder + name);
  return (await Promise.all(near.map((path) => (path.endsWith('/') ? inside(path) : [path])))).flat();
}

const FATES = { deny: 'can still be read', read: 'can still be written', write: 'cannot be written' } as const;

/** What an entry that misses these paths costs: how grave that is, and a file that shows it. */
export async function missedBy(
  project: Project,
  subject: CodexSubject,
  rule: PathRule,
  paths: readonly string[],
): Promise<Omit<Finding, 'message' | 'help'>> {
  const callOn = (path: string): Call => ({
    kind: rule.access === 'deny' ? 'read' : 'script',
    target: `${subject.context.root}/${path}`,
  });
  const wanted = rule.access === 'write' ? 'allow' : 'deny';
  const open = (await candidates(project, paths)).filter((path) => subject.decide(callOn(path)).verdict !== wanted);
  const mended = open.length > 0 ? subject.replacing(rule, respelling(rule, paths).meant) : subject.settings;
  const missed = open.filter((path) => subject.decide(callOn(path), mended).verdict === wanted);
  return {
    agent: 'codex',
    severity: rule.access === 'write' ? 'warning' : 'error',
    place: rule,
    rule,
    isLocal: missed.length > 0 && !missed.some((path) => hasFile(project.snapshot.files, path)),
    label: missed[0] && `${someFiles(missed)} ${FATES[rule.access]}`,
    witness: missed[0] === undefined ? undefined : { ...callOn(missed[0]), target: missed[0] },
  };
}
