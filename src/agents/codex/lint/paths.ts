// The path rules of config.toml as lint sees them: where they are written, and which files they fail to protect.

import type { Call } from '../../../model/call.ts';
import type { Finding, PathSyntax, Project } from '../../../model/lint.ts';
import type { Session } from '../../../model/session.ts';
import type { Place } from '../../../model/settings.ts';
import { hasFile } from '../../../repo/listing.ts';
import { listOf, valueAt } from '../../../util/collections.ts';
import { listed } from '../../../util/words.ts';
import { about, allPaths, ownFiles, someFiles, withReplaced } from '../../shared/linting.ts';
import type { ConfigFile } from '../settings/file.ts';
import { type CodexSettings, isConfigFile } from '../settings/index.ts';
import { type PathRule, pathFault, pathRuleText, WORKSPACE_NAMES } from '../settings/path-rule.ts';

export type CodexSession = Session<CodexSettings>;

export function configFiles(session: CodexSession): ConfigFile[] {
  return ownFiles(session).filter(isConfigFile);
}

/** The valid path rules in the files to report on, whether or not their profile is selected. */
export function writtenPathRules(session: CodexSession): PathRule[] {
  return configFiles(session).flatMap((file) => file.rules.filter((rule) => !pathFault(rule)));
}

/** Whether the rule counts from the folder where Codex starts. */
export function isRelative({ root, path }: PathRule): boolean {
  return WORKSPACE_NAMES.includes(root ?? '') && !/^~(\/|$)/.test(path);
}

const WRITABLE_ROOTS = ['sandbox_workspace_write', 'writable_roots'];

export function writableRoots(file: ConfigFile): { path: string; place: Place }[] {
  const roots = valueAt(file.value, WRITABLE_ROOTS);
  return listOf(roots).flatMap((path, index) =>
    typeof path === 'string' ? { path, place: placeIn(file, [...WRITABLE_ROOTS, `${index}`], 'value') } : [],
  );
}

export function placeIn(file: ConfigFile, keys: readonly string[], part: 'key' | 'value'): Place {
  return { file, range: file.placeOf(keys)?.[part] ?? { offset: 0, length: 0 } };
}

/** The same rule for other paths, and the advice to write those. */
export function respelling({ access }: PathRule, paths: readonly string[]): { replacement: string[]; help: string } {
  const replacement = paths.map((path) => pathRuleText(path, access));
  return { replacement, help: `use ${listed(replacement)}` };
}

/** The files that these patterns might match, judged by their longest literal part. */
async function candidates(project: Project, patterns: readonly string[]): Promise<string[]> {
  const pieces = patterns.map(
    (pattern) => pattern.split(/\[[^\]]*\]|\{.*\}|[*?/\\]/).sort((a, b) => b.length - a.length)[0] ?? '',
  );
  const near = (await allPaths(project.snapshot)).filter((path) => pieces.some((piece) => path.includes(piece)));
  const inside = async (folder: string): Promise<string[]> =>
    (await project.snapshot.list(folder.slice(0, -1))).map((name) => folder + name);
  return (await Promise.all(near.map((path) => (path.endsWith('/') ? inside(path) : [path])))).flat();
}

const CONSEQUENCES = { deny: 'can still be read', read: 'can still be written', write: 'cannot be written' } as const;

/** The severity and witness for a rule that misses files which `paths` would match. */
export async function missedBy(
  project: Project,
  session: CodexSession,
  rule: PathRule,
  paths: readonly string[],
): Promise<Omit<Finding, 'message' | 'help'>> {
  const callOn = (path: string): Call => ({
    kind: rule.access === 'deny' ? 'read' : 'script',
    target: `${session.context.root}/${path}`,
  });
  const wanted = rule.access === 'write' ? 'allow' : 'deny';
  const open = (await candidates(project, paths)).filter((path) => session.decide(callOn(path)).verdict !== wanted);
  const fixed = open.length > 0 ? withReplaced(session, rule, respelling(rule, paths).replacement) : session;
  const missed = open.filter((path) => fixed.decide(callOn(path)).verdict === wanted);
  return {
    severity: rule.access === 'write' ? 'warning' : 'error',
    ...about(rule),
    isLocal: missed.length > 0 && !missed.some((path) => hasFile(project.snapshot.files, path)),
    label: missed[0] && `${someFiles(missed)} ${CONSEQUENCES[rule.access]}`,
    witness: missed[0] === undefined ? undefined : { ...callOn(missed[0]), target: missed[0] },
  };
}

export const pathSyntax: PathSyntax<CodexSettings> = {
  ignoresCase: false,
  patterns: (session) =>
    writtenPathRules(session).flatMap((rule) => (isRelative(rule) ? { rule, pattern: rule.path } : [])),
  async describeTypo(session, rule: PathRule, corrected, project) {
    if (pathFault({ ...rule, path: corrected })) return undefined;
    const cause = corrected.toLowerCase() === rule.path.toLowerCase() ? 'letter case matters to Codex, and ' : '';
    return {
      ...(await missedBy(project, session, rule, [corrected])),
      ...respelling(rule, [corrected]),
      message: `${cause}${rule.path} matches nothing in this repository, so ${corrected} is not ${rule.access === 'write' ? 'writable' : 'protected'}`,
    };
  },
};
