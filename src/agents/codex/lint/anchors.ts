// Paths that count from the wrong folder. For Codex `/a` counts from the disk's root, a path under ":workspace_roots"
// from the start folder, and a writable root from the folder of its config.toml.
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { isInside, joinPath, parentOf, relativeInside, resolvePath } from '../../../util/paths.ts';
import { SYSTEM_FOLDER, SYSTEM_PATH } from '../../shared/foreign-paths.ts';
import { about, asIfLoaded, isGenerated } from '../../shared/linting.ts';
import type { ConfigFile } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type PathRule, WORKSPACE_ROOTS } from '../settings/path-rule.ts';
import { dottedKey, tomlString } from '../settings/table.ts';
import {
  type CodexSession,
  configFiles,
  isRelative,
  missedBy,
  respelling,
  writableRoots,
  writtenPathRules,
} from './paths.ts';

function* relativeRoots({ context }: CodexSession, file: ConfigFile): Generator<Finding> {
  const folder = parentOf(file.path);
  for (const { path, place } of writableRoots(file)) {
    if (/^([/\\~]|[a-z]:|\.\.)/i.test(path)) continue;
    if (file.scope === 'user' && context.disk.kindOf(resolvePath(folder, path))) continue;
    const isVariable = /^[$%]/.test(path);
    const text = tomlString(resolvePath('..', path));
    const isFixable = file.scope !== 'user' && !isVariable;
    yield {
      severity: 'warning',
      place,
      message: `Codex ${isVariable ? 'expands no variables, and ' : ''}counts a writable root from the folder of this file, so this one is ${resolvePath(folder, path)}`,
      help: isFixable ? `use ${text}` : 'write the path out, from / or ~/',
      edits: isFixable ? [{ ...place.range, text }] : undefined,
      isRisky: true,
    };
  }
}

/** `/src` directly under `filesystem`, written as one would for Claude Code. */
function leadingSlashFinding({ context }: CodexSession, rule: PathRule): Finding | undefined {
  const first = /^\/([^/*?[]+)/.exec(rule.path)?.[1];
  if (rule.root !== undefined || rule.file.scope === 'user' || !first || SYSTEM_PATH.test(rule.path)) return undefined;
  const isOnDisk = isInside(`/${first}`, context.root) || SYSTEM_FOLDER.test(first);
  if (isOnDisk || context.disk.kindOf(`/${first}`) || !context.disk.kindOf(`${context.cwd}/${first}`)) return undefined;
  const table = dottedKey(['permissions', rule.profile, 'filesystem', WORKSPACE_ROOTS]);
  return {
    severity: rule.access === 'write' ? 'warning' : 'error',
    ...about(rule),
    message: `Codex counts a slash from the disk's root, so ${rule.path} misses this project's ${first}`,
    help: `${respelling(rule, [rule.path.slice(1)]).help} under [${table}]`,
  };
}

function flawIn({ context, folder }: CodexSession, rule: PathRule): { message: string; paths: string[] } | undefined {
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

export const misanchoredPath: AgentCheck<CodexSettings> = {
  id: 'misanchored-path',
  explanation:
    "For Codex a leading slash is the disk's root, a bare name holds at the top level alone, and `writable_roots` count from `.codex/`.",
  async *run(written, project) {
    const session = asIfLoaded(written);
    for (const file of configFiles(written)) yield* relativeRoots(session, file);
    for (const rule of writtenPathRules(session).filter((each) => !isGenerated(project, each))) {
      const absolute = leadingSlashFinding(session, rule);
      if (absolute) yield absolute;
      const found = isRelative(rule) && flawIn(session, rule);
      if (!found) continue;
      const missed = await missedBy(project, session, rule, found.paths);
      if (missed.witness) yield { ...missed, message: found.message, ...respelling(rule, found.paths), isRisky: true };
    }
  },
};
