// What Claude Code's sandbox lets a running program write, on Linux. It works by mounting paths, so it knows
// nothing of patterns, minds letter case, and sees the disk as it is when the command starts.

import type { Context, Decision, Placeholder } from '../../model/agent.ts';
import { matchDepths } from '../../patterns/glob.ts';
import { words } from '../../patterns/names.ts';
import { cachedFor, compareText, uniqueBy } from '../../util/collections.ts';
import { itemsOf, type JsonNode, nodeAt } from '../../util/json-tree.ts';
import { foldersAbove, isInside, nameOf, parentOf, relativeInside, resolvePath } from '../../util/paths.ts';
import { userFolder } from './locations.ts';
import { anchorOf, splitAnchor } from './paths/anchor.ts';
import { parseGitignore } from './paths/gitignore.ts';
import type { ClaudeRule } from './rule.ts';
import { rulesFor, type Session, sessionOf } from './session.ts';
import { type ClaudeSettings, loadedFiles, settingList, settingValue } from './settings.ts';

/** Read-only in the start folder, and where they exist up to two folders below it. */
const GUARDED_FILES = words(
  '.mcp.json .gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc',
);
/** Read-only in the start folder, and where they exist one folder below it. */
const GUARDED_NEARBY = words('.vscode .idea .git/hooks .git/config .claude/commands .claude/agents');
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

/** Whether a deny binds a script, whatever is on the disk. One with no anchor binds it at the top level only. */
export function sandboxHolds(rule: ClaudeRule): boolean {
  const part = rule.verdict === 'deny' ? mountedPart(rule) : undefined;
  return part !== undefined && (rule.tool === 'Read' || (rule.tool === 'Edit' && !/[*?[]/.test(part)));
}

/** What follows a rule's anchor, as the sandbox takes it. An escaped pattern character makes it drop the rule. */
function mountedPart({ content }: ClaudeRule): string | undefined {
  if (content === undefined || content.startsWith('!')) return undefined;
  const { pattern } = splitAnchor(content.trimEnd().endsWith('\\') ? content : content.trimEnd());
  const written = withoutContents(content.startsWith('./') ? `/${pattern}` : pattern);
  const plain = written.replace(/\\([^\w*?[\]\\])|\[([^*?[\]\\!^])\]/g, '$1$2');
  const part = plain.includes('[') ? written : plain;
  return part.includes('\\') ? undefined : part;
}

function withoutContents(pattern: string): string {
  return pattern.replace(/\/(\*\*\/?)?$/, '');
}

function ruleMounts(session: Session, tool: string, verdict: 'allow' | 'deny'): Mount[] {
  return rulesFor(session, tool, verdict).flatMap((rule) => {
    const part = mountedPart(rule);
    const base = session.context.disk.realPath(anchorOf(rule, session.context).base);
    return part === undefined ? [] : [{ path: resolvePath(base, `./${part}`), source: rule.text, rule }];
  });
}

/** The entries of one list under `sandbox`. Unlike in rules, `/x` is absolute. */
function listedMounts(session: Session, list: string, keep: (entry: JsonNode) => boolean = () => true): Mount[] {
  const { context, settings } = session;
  const home = context.disk.realPath(context.home);
  return loadedFiles(settings).flatMap(({ tree, scope }) => {
    const base = context.disk.realPath(scope === 'user' ? userFolder(context) : context.cwd);
    return itemsOf(nodeAt(tree, ['sandbox', ...list.split('.')]))
      .filter(keep)
      .map((entry) => nodeAt(entry, ['path']) ?? entry)
      .flatMap((paths) => [paths, ...itemsOf(paths)])
      .flatMap(({ value }) => (typeof value === 'string' && value !== '' ? [value] : []))
      .map((text) =>
        resolvePath(
          base,
          `${withoutContents(text)}/`.replace(/^~(?=\/)/, () => home),
        ),
      )
      .map((path) => ({ path, source: `sandbox.${list}` }));
  });
}

function guardedMounts({ context, workingFolders }: Session): Mount[] {
  return [
    ...[...GUARDED_FILES, ...GUARDED_NEARBY, ...GUARDED_AT_START].map((name) => resolvePath(context.cwd, name)),
    ...workingFolders.flatMap((folder) => GUARDED_IN_WORKING_FOLDERS.map((name) => resolvePath(folder, name))),
    resolvePath(userFolder(context), 'settings.json'),
    resolvePath(context.home, '.claude.json'),
  ].map((path) => ({ path, source: 'its own list of configuration files' }));
}

const isLiteral = ({ path }: Mount): boolean => !/[*?]/.test(path);

const mountsOf = cachedFor((session: Session) => {
  const { disk, home } = session.context;
  const listed = (list: string): Mount[] => listedMounts(session, `filesystem.${list}`);
  const closed = (writesOnly: boolean): Mount[] =>
    ['filesystem.deny', 'filesystem.ask'].flatMap((list) =>
      listedMounts(session, list, (entry) => (nodeAt(entry, ['access'])?.value === 'write') === writesOnly),
    );
  // A deny follows a symbolic link; an allow does not.
  const followed = (mount: Mount): Mount => (isLiteral(mount) ? { ...mount, path: disk.realPath(mount.path) } : mount);
  const credentials = listedMounts(session, 'credentials.files', (entry) => nodeAt(entry, ['mode'])?.value === 'deny');
  return {
    writable: [
      ...session.workingFolders.map((path): Mount => ({ path, source: 'a working folder' })),
      ...ruleMounts(session, 'Edit', 'allow').filter(({ rule }) => !rule?.content?.includes('[')),
      ...listed('allowWrite'),
      ...listed('allow'),
    ].filter(isLiteral),
    readOnly: [
      ...ruleMounts(session, 'Edit', 'deny'),
      ...listed('denyWrite'),
      ...closed(true),
      ...guardedMounts(session),
    ]
      // Brackets are plain text where a path of that name exists, and otherwise a pattern.
      .filter((mount) => isLiteral(mount) && (!mount.path.includes('[') || disk.kindOf(mount.path)))
      .map(followed),
    hidden: [...ruleMounts(session, 'Read', 'deny'), ...listed('denyRead'), ...closed(false), ...credentials].map(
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

function isGuardedBelowStart({ context }: Session, path: string): boolean {
  const steps = relativeInside(context.disk.realPath(context.cwd), path)?.split('/') ?? [];
  const isGuarded =
    (steps.length <= 3 && GUARDED_FILES.includes(steps.at(-1)?.toLowerCase() ?? '')) ||
    GUARDED_NEARBY.some((name) => isInside(name, steps.slice(1).join('/')));
  return isGuarded && context.disk.kindOf(path) === 'file';
}

/** A switch that a repository's own files cannot turn on. */
function isOnOutsideRepository({ settings }: Session, path: readonly string[]): boolean {
  const files = loadedFiles(settings).filter(({ scope }) => scope === 'user' || scope === 'managed');
  return files.map(({ tree }) => nodeAt(tree, ['sandbox', ...path])).findLast(Boolean)?.value === true;
}

const allow = (reason: string, certain = true): Decision => ({ verdict: 'allow', certain, reason });

/** The answer for every path, where the sandbox confines no writes. */
export const unconfined = cachedFor((session: Session): Decision | undefined => {
  if (settingValue(session.settings, ['sandbox', 'enabled']) !== true)
    return allow('the sandbox is off, and no rule binds a running program');
  if (isOnOutsideRepository(session, ['filesystem', 'disabled'])) return allow('sandbox.filesystem.disabled is set');
  if (isOnOutsideRepository(session, ['allowNestedUserNamespaces']))
    return allow('with sandbox.allowNestedUserNamespaces a program may get round the sandbox', false);
  return undefined;
});

/** Could a program that is already running write this path? */
export function decideScript(session: Session, absolutePath: string): Decision {
  return unconfined(session) ?? decideConfined(session, session.context.disk.realPath(absolutePath));
}

function decideConfined(session: Session, path: string): Decision {
  const { disk, home, root } = session.context;
  const { writable, readOnly, hidden, shown, scratch } = mountsOf(session);
  const covering = (mounts: readonly Mount[], target = path): Mount | undefined =>
    mounts.find((mount) => covers(mount, target));
  const deny = (reason: string, rule?: ClaudeRule): Decision => {
    const excludes = settingList(session.settings, ['sandbox', 'excludedCommands']).length > 0;
    const exception = excludes ? ', unless the program is among sandbox.excludedCommands' : '';
    return { verdict: 'deny', certain: true, reason: `${reason}${exception}`, rule };
  };

  const emptied = covering(hidden, parentOf(path));
  if (emptied) {
    const reason = `for ${emptied.source} the sandbox puts an empty folder here, whose contents are thrown away`;
    return { ...allow(reason, false), rule: emptied.rule };
  }
  const isMasked = !covering(shown) && covering(hidden) && disk.kindOf(path) === 'file';
  const closed = covering(readOnly) ?? (isMasked ? covering(hidden) : undefined);
  if (closed) return deny(`the sandbox closes this path because of ${closed.source}`, closed.rule);
  if (isGuardedBelowStart(session, path)) return deny('the sandbox keeps such configuration read-only');

  const open = covering(writable);
  if (open) {
    // The sandbox guards more of the home folder's dotfiles than are listed here.
    const isDotfile = open.path.length <= home.length && path.startsWith(`${home}/.`);
    const reason = `it lies under ${open.source}, and no literal deny covers it`;
    return { ...allow(reason, !isDotfile && disk.kindOf(open.path) !== undefined), rule: open.rule };
  }
  if (scratch.some((folder) => isInside(folder, path)) || /^\/tmp\/claude-\d+(\/|$)/.test(path))
    return allow('the sandbox leaves this scratch folder open', false);
  if (path.includes('/.git/') && disk.kindOf(resolvePath(root, '.git')) === 'file')
    return allow("in a linked worktree the sandbox may open the repository's git folder", false);
  return deny('the sandbox opens only the working folders and the paths that are allowed literally');
}

/** A read-only path that is absent gets a placeholder. Where its folder is absent too, that is made empty instead. */
export function placeholders(settings: ClaudeSettings, context: Context, files: readonly string[]): Placeholder[] {
  const present = new Set(['', ...files, ...files.flatMap(foldersAbove)]);
  const absent = mountsOf(sessionOf(settings, context)).readOnly.flatMap((mount) => {
    const path = relativeInside(context.root, mount.path);
    if (path === undefined || present.has(path) || !present.has(parentOf(path))) return [];
    return { path, isFolder: mount.rule ? /\/(\*\*)?\)$/.test(mount.rule.text) : !nameOf(path).includes('.') };
  });
  return uniqueBy(absent, ({ path }) => path).sort((a, b) => compareText(a.path, b.path));
}

/** The literal paths at which the answer of `decideScript` can change. */
export function sandboxedPaths(session: Session): string[] {
  if (unconfined(session)) return [];
  const { writable, readOnly, hidden, shown, scratch } = mountsOf(session);
  const mounts = [...writable, ...readOnly, ...hidden, ...shown].filter(isLiteral);
  return [...new Set([...mounts.map(({ path }) => path), ...scratch])];
}
