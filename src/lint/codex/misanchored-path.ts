import type { ConfigFile, PathRule } from '../../agents/codex/settings/file.ts';
import { WORKSPACE_ROOTS } from '../../agents/codex/settings/path-rule.ts';
import { dottedKey, tomlString } from '../../agents/codex/settings/table.ts';
import { isInside, joinPath, parentOf, relativeInside, resolvePath } from '../../util/paths.ts';
import type { Finding } from '../check.ts';
import { SYSTEM_PATH } from '../foreign-syntax.ts';
import type { Project } from '../project.ts';
import {
  type CodexSubject,
  configFiles,
  isRelative,
  missedBy,
  respelling,
  writableRoots,
  writtenEntries,
} from './config-files.ts';

function* relativeRoots({ context }: CodexSubject, file: ConfigFile): Generator<Finding> {
  const folder = parentOf(file.path);
  for (const { path, place } of writableRoots(file)) {
    if (/^([/\\~]|[a-z]:|\.\.)/i.test(path)) continue;
    if (file.scope === 'user' && context.disk.kindOf(resolvePath(folder, path))) continue;
    const isVariable = /^[$%]/.test(path);
    const text = tomlString(resolvePath('..', path));
    const isMendable = file.scope !== 'user' && !isVariable;
    yield {
      agent: 'codex',
      severity: 'warning',
      place,
      message: `Codex ${isVariable ? 'expands no variables, and ' : ''}counts a writable root from the folder of this file, so this one is ${resolvePath(folder, path)}`,
      help: isMendable ? `use ${text}` : 'write the path out, from / or ~/',
      edits: isMendable ? [{ ...place.range, text }] : undefined,
      isRisky: true,
    };
  }
}

/** `/src` directly under `filesystem`, written as one would for Claude Code. */
function fromDisk({ context }: CodexSubject, rule: PathRule): Finding | undefined {
  const first = /^\/([^/*?[]+)/.exec(rule.path)?.[1];
  if (rule.root !== undefined || rule.file.scope === 'user' || !first || SYSTEM_PATH.test(rule.path)) return undefined;
  const isOnDisk = isInside(`/${first}`, context.root) || /^(var|bin|lib|dev|srv|run|private|app)$/.test(first);
  if (isOnDisk || context.disk.kindOf(`/${first}`) || !context.disk.kindOf(`${context.cwd}/${first}`)) return undefined;
  const table = dottedKey(['permissions', rule.profile, 'filesystem', WORKSPACE_ROOTS]);
  return {
    agent: 'codex',
    severity: rule.access === 'write' ? 'warning' : 'error',
    place: rule,
    rule,
    message: `Codex counts a slash from the disk's root, so ${rule.path} misses this project's ${first}`,
    help: `${respelling(rule, [rule.path.slice(1)]).help} under [${table}]`,
  };
}

function slipIn({ context, folder }: CodexSubject, rule: PathRule): { message: string; paths: string[] } | undefined {
  const { path } = rule;
  const exists = (name: string): boolean => context.disk.kindOf(`${context.cwd}/${name}`) !== undefined;
  const below = folder === '' || exists(folder) ? undefined : relativeInside(folder, path);
  if (below !== undefined) {
    const message = `Codex counts from ${folder}/ when it starts there, so this names ${joinPath(folder, path)}`;
    return { message, paths: [below || '.'] };
  }
  if (rule.access !== 'deny' || path.includes('/') || path.startsWith('**') || exists(path)) return undefined;
  return {
    message: `Codex looks for ${path} at the top level alone, and not in subfolders`,
    paths: [path, `**/${path}`],
  };
}

export async function codexFindings(project: Project): Promise<Finding[]> {
  const findings = [...configFiles(project)].flatMap(({ subject, file }) => [...relativeRoots(subject, file)]);
  for (const { subject, rule } of writtenEntries(project)) {
    const absolute = fromDisk(subject, rule);
    if (absolute) findings.push(absolute);
    const slip = isRelative(rule) && slipIn(subject, rule);
    if (!slip) continue;
    const missed = await missedBy(project, subject, rule, slip.paths);
    if (missed.witness)
      findings.push({ ...missed, message: slip.message, ...respelling(rule, slip.paths), isRisky: true });
  }
  return findings;
}
