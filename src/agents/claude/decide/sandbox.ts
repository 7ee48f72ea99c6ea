// Decides whether Claude Code's sandbox lets a running program write a path, on Linux. The sandbox works by mounting
// paths, so it cannot protect a pattern, is case-sensitive, and sees the disk as it is when the command starts.

import type { Context, Decision, Placeholder } from '../../../model/agent.ts';
import { matchDepths } from '../../../patterns/glob.ts';
import { words } from '../../../patterns/names.ts';
import { cachedFor, compareText, uniqueBy } from '../../../util/collections.ts';
import { itemsOf, type JsonNode, nodeAt } from '../../../util/json-tree.ts';
import { foldersAbove, isInside, nameOf, parentOf, relativeInside, resolvePath } from '../../../util/paths.ts';
import { allows, denies, mayAllow } from '../../shared/decision.ts';
import { expandHome } from '../../shared/settings.ts';
import { parseGitignore } from '../settings/gitignore.ts';
import { type ClaudeSettings, isSandboxOn, loadedFiles, settingList } from '../settings/index.ts';
import { userFolder } from '../settings/locations.ts';
import { anchorOf, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { type Runtime, rulesFor, runtimeOf } from './runtime.ts';

/** Read-only in the start folder, and where they exist up to two folders below it. */
const GUARDED_FILES = words(
  '.mcp.json .gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc',
);
/** Read-only in the start folder, and where they exist one folder below it. */
const GUARDED_ONE_LEVEL_DOWN = words('.vscode .idea .git/hooks .git/config .claude/commands .claude/agents');
const GUARDED_AT_START = words(`
  .git/config.lock .git/config.worktree .claude/settings.local.json .claude/skills .claude/hooks .claude/workflows
  .claude/output-styles .claude/routines .claude/launch.json .claude/loop.md .claude/scheduled_tasks.json`);
const GUARDED_IN_WORKING_FOLDERS = words('.claude/settings.json .mcp.json');
/** Open to every command, or replaced by an empty folder that is. */
const SCRATCH = words('/dev /proc /tmp/claude ~/.npm/_logs ~/.claude/ide ~/.gnupg ~/.azure ~/.config/gcloud');

interface Mount {
  readonly path: string;
  /** The setting that asks for it, in words. */
  readonly source: string;
  readonly rule?: ClaudeRule;
}

/**
 * Whether the sandbox enforces a deny on scripts, whatever is on the disk. It enforces `Edit(/deploy/**)` but not
 * `Edit(/*.lock)`, and a deny with no anchor only at the top level. It does not search the whole disk for a glob.
 */
export function sandboxEnforces(rule: ClaudeRule): boolean {
  const part = rule.verdict === 'deny' ? mountedPart(rule) : undefined;
  return part !== undefined && (rule.tool === 'Read' || (rule.tool === 'Edit' && !/[*?[]/.test(part)));
}

/** The path that the sandbox mounts for a rule, from its anchor. It drops a rule with an escape, such as `\[id\]`. */
function mountedPart({ content }: ClaudeRule): string | undefined {
  if (content === undefined || /^(!|\/\/\*\*\/(?!\**$))/.test(content)) return undefined;
  const { pattern } = splitAnchor(content.trimEnd().endsWith('\\') ? content : content.trimEnd());
  const written = withoutContents(content.startsWith('./') ? `/${pattern}` : pattern);
  const plain = written.replace(/\\([^\w*?[\]\\])|\[([^*?[\]\\!^])\]/g, '$1$2');
  const part = plain.includes('[') ? written : plain;
  return part.includes('\\') ? undefined : part;
}

function withoutContents(pattern: string): string {
  return pattern.replace(/\/(\*\*\/?)?$/, '');
}

function ruleMounts(runtime: Runtime, tool: string, verdict: 'allow' | 'deny'): Mount[] {
  return rulesFor(runtime, tool, verdict).flatMap((rule) => {
    const part = mountedPart(rule);
    const base = runtime.context.disk.realPath(anchorOf(rule, runtime.context).base);
    return part === undefined ? [] : [{ path: resolvePath(base, `./${part}`), source: rule.text, rule }];
  });
}

/** The paths in one list under `sandbox`. Unlike in rules, `/x` is absolute. */
function listedMounts(runtime: Runtime, list: string, keep: (entry: JsonNode) => boolean = () => true): Mount[] {
  const { context, settings } = runtime;
  const home = context.disk.realPath(context.home);
  return loadedFiles(settings).flatMap(({ tree, scope }) => {
    const base = context.disk.realPath(scope === 'user' ? userFolder(context) : context.cwd);
    return itemsOf(nodeAt(tree, ['sandbox', ...list.split('.')]))
      .filter(keep)
      .map((entry) => nodeAt(entry, ['path']) ?? entry)
      .flatMap((paths) => [paths, ...itemsOf(paths)])
      .flatMap(({ value }) => (typeof value === 'string' && value !== '' ? [value] : []))
      .map((text) => resolvePath(base, expandHome(`${withoutContents(text)}/`, home)))
      .map((path) => ({ path, source: `sandbox.${list}` }));
  });
}

function guardedMounts({ context, workingFolders }: Runtime): Mount[] {
  return [
    ...[...GUARDED_FILES, ...GUARDED_ONE_LEVEL_DOWN, ...GUARDED_AT_START].map((name) => resolvePath(context.cwd, name)),
    ...workingFolders.flatMap((folder) => GUARDED_IN_WORKING_FOLDERS.map((name) => resolvePath(folder, name))),
    resolvePath(userFolder(context), 'settings.json'),
    resolvePath(context.home, '.claude.json'),
  ].map((path) => ({ path, source: 'its own list of configuration files' }));
}

const isLiteral = ({ path }: Mount): boolean => !/[*?]/.test(path);

/** Every path that the sandbox mounts. `hidden` paths cannot be read, and `shown` ones are exceptions to those. */
const mountsOf = cachedFor((runtime: Runtime) => {
  const { disk, home } = runtime.context;
  const listed = (list: string): Mount[] => listedMounts(runtime, `filesystem.${list}`);
  const closed = (writesOnly: boolean): Mount[] =>
    ['filesystem.deny', 'filesystem.ask'].flatMap((list) =>
      listedMounts(runtime, list, (entry) => (nodeAt(entry, ['access'])?.value === 'write') === writesOnly),
    );
  // A deny follows a symbolic link; an allow does not.
  const followed = (mount: Mount): Mount => (isLiteral(mount) ? { ...mount, path: disk.realPath(mount.path) } : mount);
  const credentials = listedMounts(runtime, 'credentials.files', (entry) => nodeAt(entry, ['mode'])?.value === 'deny');
  return {
    writable: [
      ...runtime.workingFolders.map((path): Mount => ({ path, source: 'a working folder' })),
      ...ruleMounts(runtime, 'Edit', 'allow').filter(({ rule }) => !rule?.content?.includes('[')),
      ...listed('allowWrite'),
      ...listed('allow'),
    ].filter(isLiteral),
    readOnly: [
      ...ruleMounts(runtime, 'Edit', 'deny'),
      ...listed('denyWrite'),
      ...closed(true),
      ...guardedMounts(runtime),
    ]
      // Brackets are plain text where a path of that name exists, and otherwise a pattern.
      .filter((mount) => isLiteral(mount) && (!mount.path.includes('[') || disk.kindOf(mount.path)))
      .map(followed),
    hidden: [...ruleMounts(runtime, 'Read', 'deny'), ...listed('denyRead'), ...closed(false), ...credentials].map(
      followed,
    ),
    shown: listed('allowRead').map(followed),
    scratch: SCRATCH.map((path) => path.replace('~', () => disk.realPath(home))),
  };
});

const globOf = cachedFor(({ path }: Mount) => parseGitignore(path));

/** Only what hides or shows a path may have a pattern, which the sandbox expands to the paths that exist. */
function covers(mount: Mount, path: string): boolean {
  if (isLiteral(mount)) return isInside(mount.path, path);
  const glob = globOf(mount);
  return glob !== undefined && matchDepths(glob, path.split('/').filter(Boolean)).length > 0;
}

function isGuardedBelowStart({ context }: Runtime, path: string): boolean {
  const steps = relativeInside(context.disk.realPath(context.cwd), path)?.split('/') ?? [];
  const isGuarded =
    (steps.length <= 3 && GUARDED_FILES.includes(steps.at(-1)?.toLowerCase() ?? '')) ||
    GUARDED_ONE_LEVEL_DOWN.some((name) => isInside(name, steps.slice(1).join('/')));
  return isGuarded && context.disk.kindOf(path) === 'file';
}

/** Whether user or managed settings turn this switch on. A repository's own files cannot. */
function isOnOutsideRepository({ settings }: Runtime, path: readonly string[]): boolean {
  const files = loadedFiles(settings).filter(({ scope }) => scope === 'user' || scope === 'managed');
  return files.map(({ tree }) => nodeAt(tree, ['sandbox', ...path])).findLast(Boolean)?.value === true;
}

/** The decision for every path if the sandbox is off or limits no writes, and otherwise undefined. */
export const unconfinedDecision = cachedFor((runtime: Runtime): Decision | undefined => {
  if (!isSandboxOn(runtime.settings)) return allows('the sandbox is off, and no rule binds a running program');
  if (isOnOutsideRepository(runtime, ['filesystem', 'disabled'])) return allows('sandbox.filesystem.disabled is set');
  if (isOnOutsideRepository(runtime, ['allowNestedUserNamespaces']))
    return mayAllow('with sandbox.allowNestedUserNamespaces a program may get round the sandbox');
  return undefined;
});

/** Could a program that is already running write this path? */
export function decideScript(runtime: Runtime, absolutePath: string): Decision {
  return unconfinedDecision(runtime) ?? decideConfined(runtime, runtime.context.disk.realPath(absolutePath));
}

function decideConfined(runtime: Runtime, path: string): Decision {
  const { disk, home, root } = runtime.context;
  const { writable, readOnly, hidden, shown, scratch } = mountsOf(runtime);
  const covering = (mounts: readonly Mount[], target = path): Mount | undefined =>
    mounts.find((mount) => covers(mount, target));
  const deny = (reason: string, rule?: ClaudeRule): Decision => {
    const excludes = settingList(runtime.settings, ['sandbox', 'excludedCommands']).length > 0;
    const exception = excludes ? ', unless the program is among sandbox.excludedCommands' : '';
    return denies(`${reason}${exception}`, rule);
  };

  const emptied = covering(hidden, parentOf(path));
  if (emptied) {
    const reason = `for ${emptied.source} the sandbox puts an empty folder here, whose contents are thrown away`;
    return { ...mayAllow(reason, emptied.rule), isDiscarded: true };
  }
  const isMasked = !covering(shown) && covering(hidden) && disk.kindOf(path) === 'file';
  const closed = covering(readOnly) ?? (isMasked ? covering(hidden) : undefined);
  if (closed) return deny(`the sandbox closes this path because of ${closed.source}`, closed.rule);
  if (isGuardedBelowStart(runtime, path)) return deny('the sandbox keeps such configuration read-only');

  const open = covering(writable);
  if (open) {
    // The sandbox guards more of the home folder's dotfiles than are listed here.
    const isDotfile = open.path.length <= home.length && path.startsWith(`${home}/.`);
    const reason = `it lies under ${open.source}, and no literal deny covers it`;
    return { ...allows(reason, open.rule), certain: !isDotfile && disk.kindOf(open.path) !== undefined };
  }
  if (scratch.some((folder) => isInside(folder, path)) || /^\/tmp\/claude-\d+(\/|$)/.test(path))
    return mayAllow('the sandbox leaves this scratch folder open');
  if (path.includes('/.git/') && disk.kindOf(resolvePath(root, '.git')) === 'file')
    return mayAllow("in a linked worktree the sandbox may open the repository's git folder");
  return deny('the sandbox opens only the working folders and the paths that are allowed literally');
}

/**
 * To keep a missing path read-only, the sandbox puts a placeholder there, which `git status` then shows. If the path's
 * folder is missing too, it makes an empty folder instead.
 */
export function placeholders(settings: ClaudeSettings, context: Context, files: readonly string[]): Placeholder[] {
  const present = new Set(['', ...files, ...files.flatMap(foldersAbove)]);
  const absent = mountsOf(runtimeOf(settings, context)).readOnly.flatMap((mount) => {
    const path = relativeInside(context.root, mount.path);
    if (path === undefined || present.has(path) || !present.has(parentOf(path))) return [];
    return { path, isFolder: mount.rule ? /\/(\*\*)?\)$/.test(mount.rule.text) : !nameOf(path).includes('.') };
  });
  return uniqueBy(absent, ({ path }) => path).sort((a, b) => compareText(a.path, b.path));
}

/** The literal paths at which the answer of `decideScript` can change. */
export function sandboxedPaths(runtime: Runtime): string[] {
  if (unconfinedDecision(runtime)) return [];
  const { writable, readOnly, hidden, shown, scratch } = mountsOf(runtime);
  const mounts = [...writable, ...readOnly, ...hidden, ...shown].filter(isLiteral);
  return [...new Set([...mounts.map(({ path }) => path), ...scratch])];
}
