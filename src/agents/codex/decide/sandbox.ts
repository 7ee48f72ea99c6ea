// Works out the sandbox that Codex builds for one start: the access to each path, the hidden globs and the network.

import type { Context } from '../../../model/agent.ts';
import { ANY_FOLDERS, type Glob, literalSteps, type Step } from '../../../patterns/glob.ts';
import { type GlobIndex, indexGlobs } from '../../../patterns/indexes.ts';
import { ONE, STAR, type Token } from '../../../patterns/wildcard.ts';
import { cachedFor, groupBy, listOf, valueAt } from '../../../util/collections.ts';
import { PermsError } from '../../../util/errors.ts';
import { isAbsolute, parentOf, resolvePath } from '../../../util/paths.ts';
import { expandHome } from '../../shared/settings.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type Access, isGlob, type PathRule, WORKSPACE_NAMES, WORKSPACE_ROOTS } from '../settings/path-rule.ts';
import { settingAt } from '../settings/profile.ts';
import { entriesOf } from '../settings/table.ts';

/** Read-only directly inside each writable folder, unless a rule names them. */
export const PROTECTED_NAMES = ['.git', '.codex', '.agents', '.aws'];

/** Of two grants for one path, the access that comes first here wins. */
const PRECEDENCE: readonly Access[] = ['deny', 'write', 'read'];

export interface Sandbox {
  readonly context: Context;
  readonly name: string;
  readonly isOn: boolean;
  readonly hasNetwork: boolean;
  /** The profile lists the domains that commands may reach. */
  readonly limitsHosts: boolean;
  /** The profile has a `deny` rule. */
  readonly hidesPaths: boolean;
  /** False where Codex refuses instead of asking to go beyond the sandbox. */
  readonly mayAsk: boolean;
  /** The grants for each path, with the winning one first. */
  readonly grants: ReadonlyMap<string, readonly Grant[]>;
  /** The same with symbolic links resolved. Commands are limited by these, and patches by `grants`. */
  readonly mounts: Sandbox['grants'];
  readonly globs: readonly HidingGlob[];
  readonly globsAt: GlobIndex<HidingGlob>;
}

function protections(grants: readonly Grant[]): Grant[] {
  const named = new Set(grants.map(({ path }) => path));
  return grants
    .filter(({ access, path }) => access === 'write' && path !== '')
    .flatMap(({ path }) =>
      PROTECTED_NAMES.map((name): Grant => {
        const reason = `Codex keeps ${name} read-only at the top of each writable folder`;
        return { path: `${path}/${name}`, access: 'read', reason };
      }),
    )
    .filter(({ path }) => !named.has(path));
}

function build(settings: CodexSettings, context: Context): Sandbox {
  const { layers, selection, pathRules } = settings;
  const inProfile = (...keys: string[]): unknown =>
    selection.chain.map((name) => settingAt(layers, ['permissions', name, ...keys])).find(Boolean)?.value;
  const depth = Number(inProfile('filesystem', 'glob_scan_max_depth') ?? Infinity);
  const roots = workspaceRoots(settings, context);
  const written: Grant[] = [];
  const globs: HidingGlob[] = [];
  for (const rule of pathRules) {
    for (const [folder, rest] of anchorsOf(rule, roots, context)) {
      if (rule.access === 'deny' && isGlob(rest)) globs.push(...hidingGlobs(rule, folder, rest, depth));
      else {
        const inside = rest.replace(/(^|\/)\*\*$/, '');
        const path = resolvePath(folder, isAbsolute(inside) ? inside : `./${inside}`).replace(/^\/$/, '');
        written.push({ path, access: rule.access, rule });
      }
    }
  }
  const named = [...written, ...builtInGrants(settings, roots, context)];
  const rank = ({ access }: Grant): number => PRECEDENCE.indexOf(access);
  const byPath = (grants: readonly Grant[]): Sandbox['grants'] =>
    groupBy(
      grants.toSorted((a, b) => rank(a) - rank(b)),
      ({ path }) => path,
    );
  const isAllOpen =
    globs.length === 0 && named.every(({ access }) => access === 'write') && named.some(({ path }) => path === '');
  const withProtections = (grants: readonly Grant[]): Grant[] => [...grants, ...(isAllOpen ? [] : protections(grants))];
  const followed = named.map((grant) => ({ ...grant, path: grant.path && context.disk.realPath(grant.path) }));
  const isOn = selection.base !== ':danger-full-access';
  const network = selection.isProfile
    ? inProfile('network', 'enabled')
    : selection.base === ':workspace' && settingAt(layers, ['sandbox_workspace_write', 'network_access'])?.value;
  return {
    context,
    name: sandboxName(settings),
    isOn,
    hasNetwork: !isOn || network === true,
    limitsHosts: inProfile('network', 'domains') !== undefined,
    hidesPaths: globs.length > 0 || written.some(({ access }) => access === 'deny'),
    mayAsk: settings.approvals.sandbox,
    grants: byPath(withProtections(named)),
    mounts: byPath(withProtections(followed)),
    globs,
    globsAt: indexGlobs(globs.map((each) => [each.glob, each])),
  };
}

const sandboxes = cachedFor((settings: CodexSettings) => cachedFor((context: Context) => build(settings, context)));

export function sandboxOf(settings: CodexSettings, context: Context): Sandbox {
  return sandboxes(settings)(context);
}

/** Access to one absolute path and all below it. The disk's root is the empty path. */
export interface Grant {
  readonly path: string;
  readonly access: Access;
  readonly rule?: PathRule;
  /** Why the grant exists, as a clause, if it comes from no rule. */
  readonly reason?: string;
}

const SLASH_TMP = '/tmp';

function absolute(folder: string, path: string, { home }: Context): string {
  const portable = /^([a-z]:|~)\\/i.test(path) ? path.replaceAll('\\', '/') : path;
  return resolvePath(folder, expandHome(portable, home)).replace(/^\/$/, '');
}

/** The folder where Codex starts, and those that the profile adds. */
export function workspaceRoots({ layers, selection }: CodexSettings, context: Context): string[] {
  const switches = selection.chain
    .toReversed()
    .flatMap((name) =>
      layers.flatMap(({ value }) => entriesOf(valueAt(value, ['permissions', name, 'workspace_roots']))),
    );
  const added = [...new Map(switches)].flatMap(([path, isOn]) => (isOn ? absolute(context.cwd, path, context) : []));
  return [...new Set([context.cwd, ...added])];
}

/** What a key directly under `filesystem` stands for. Codex ignores a `:name` that it does not know. */
function placesOf(name: string, roots: readonly string[], context: Context): readonly string[] {
  if (WORKSPACE_NAMES.includes(name)) return roots;
  if (name === ':root') return [''];
  if (name === ':slash_tmp') return [SLASH_TMP];
  if (name === ':tmpdir') return context.tmp === undefined ? [] : [context.tmp];
  return name.startsWith(':') ? [] : [absolute(context.cwd, name, context)];
}

/** Each place that a rule names, as a literal folder and a path below it that may be a glob. */
export function anchorsOf(rule: PathRule, roots: readonly string[], context: Context): [string, string][] {
  if (rule.root !== undefined) return placesOf(rule.root, roots, context).map((folder) => [folder, rule.path]);
  if (rule.path.startsWith('~/')) return [[context.home, rule.path.slice(2)]];
  return placesOf(rule.path, roots, context).map((path) => (path.startsWith('/') ? ['', path.slice(1)] : ['', path]));
}

/** `[sandbox_workspace_write]` adjusts `sandbox_mode = "workspace-write"`, and has no effect on a profile. */
function legacyGrants({ layers }: CodexSettings, context: Context): { extra: Grant[]; excluded: string[] } {
  const option = (key: string): ReturnType<typeof settingAt> => settingAt(layers, ['sandbox_workspace_write', key]);
  const roots = option('writable_roots');
  const folder = parentOf(resolvePath(context.root, roots?.file.path ?? ''));
  const extra = listOf(roots?.value).map((path): Grant => {
    const reason = `${roots?.file.path} lists ${path} in writable_roots`;
    return { path: absolute(folder, String(path), context), access: 'write', reason };
  });
  const excluded = [
    ...(option('exclude_slash_tmp')?.value === true ? [':slash_tmp'] : []),
    ...(option('exclude_tmpdir_env_var')?.value === true ? [':tmpdir'] : []),
  ];
  return { extra, excluded };
}

/** How a person would name the sandbox in force. */
function sandboxName({ selection: { source, isProfile } }: CodexSettings): string {
  if (!source) return 'the default sandbox of a trusted project';
  return isProfile ? `the profile "${source.value}"` : `sandbox_mode "${source.value}"`;
}

/** What the built-in profile, or the `sandbox_mode`, gives wherever no rule has the same key. */
function builtInGrants(settings: CodexSettings, roots: readonly string[], context: Context): Grant[] {
  const { base, isProfile } = settings.selection;
  const name = sandboxName(settings);
  const isWorkspace = base === ':workspace';
  const { extra, excluded } = isWorkspace && !isProfile ? legacyGrants(settings, context) : { extra: [], excluded: [] };
  const replaced = settings.pathRules.flatMap(({ root, path }) =>
    root === undefined ? path : path === '.' ? root : [],
  );
  const grants = (key: string, access: Access, reason: string): Grant[] =>
    [...replaced, ...excluded].includes(key)
      ? []
      : placesOf(key, roots, context).map((path) => ({ path, access, reason }));
  const readable = base ? grants(':root', 'read', `${name} lets it read here, but not write`) : [];
  if (!isWorkspace) return readable;
  return [
    ...readable,
    ...grants(WORKSPACE_ROOTS, 'write', `${name} makes the whole workspace writable`),
    ...[':slash_tmp', ':tmpdir'].flatMap((key) => grants(key, 'write', `${name} makes temporary folders writable`)),
    ...extra,
  ];
}

/**
 * On Linux, Codex searches with each `deny` glob as a command starts, and hides the files that it finds. So a glob
 * hides nothing inside a folder that it matches.
 */
export interface HidingGlob {
  readonly glob: Glob;
  /** The depth of the deepest path that the search finds, from `glob_scan_max_depth`. */
  readonly maxDepth: number;
  readonly rule: PathRule;
}

const TOKEN = /\\[\s\S]|\[[!^]?\]?[^\]]*\]|\*+|[\s\S]/g;
const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const MOST_ALTERNATIVES = 256;

/** A negated class is taken to match only ASCII, so that a file is never wrongly reported as hidden. */
function parseClass(text: string): Token {
  const [, negation, members = ''] = /^\[([!^]?)(.*)\]$/s.exec(text) ?? [];
  const ranges = members.match(/[\s\S](-[\s\S])?/g) ?? [];
  const has = (char: string): boolean => ranges.some((range) => range.charAt(0) <= char && char <= range.slice(-1));
  const chars = [...new Set([...PRINTABLE, ...members])].filter((char) => char !== '/' && has(char) === !negation);
  return { kind: 'set', chars: chars.join('') };
}

function parseToken(text: string): Token {
  if (text.startsWith('*')) return STAR;
  if (text === '?') return ONE;
  return text.length > 1 && text.startsWith('[') ? parseClass(text) : text.slice(-1);
}

function parseSteps(pattern: string): Step[] {
  const steps = pattern
    .split('/')
    .map((name): Step => (name === ANY_FOLDERS ? ANY_FOLDERS : (name.match(TOKEN) ?? []).map(parseToken)));
  return steps.at(-1) === ANY_FOLDERS ? [...steps, [STAR]] : steps;
}

function alternativesOf(pattern: string, rule: PathRule): string[] {
  const [open, done] = [[pattern], [] as string[]];
  for (let text = open.pop(); text !== undefined; text = open.pop()) {
    const group = /(?<!\\)\{([^{}]*)\}/.exec(text);
    if (!group) done.push(text);
    for (const choice of group?.[1]?.split(',') ?? [])
      open.push(text.slice(0, group?.index) + choice + text.slice((group?.index ?? 0) + (group?.[0].length ?? 0)));
    if (open.length + done.length > MOST_ALTERNATIVES)
      throw new PermsError(`${rule.file.path} has a glob with more than ${MOST_ALTERNATIVES} alternatives`);
  }
  return done;
}

/** The search starts in the last folder before a wildcard, and `depth` counts from there. */
export function hidingGlobs(rule: PathRule, folder: string, pattern: string, depth: number): HidingGlob[] {
  const names = pattern.split('/');
  const first = names.findIndex(isGlob);
  const start = literalSteps([folder, ...names.slice(0, first)].join('/'));
  return alternativesOf(names.slice(first).join('/'), rule).map((rest) => ({
    glob: { steps: [...start, ...parseSteps(rest)] },
    maxDepth: start.length + depth,
    rule,
  }));
}
