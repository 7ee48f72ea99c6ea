import type { Context } from '../../../model/agent.ts';
import { type GlobMatch, indexGlobs } from '../../../patterns/indexes.ts';
import { cachedFor, groupBy } from '../../../util/collections.ts';
import { isAbsolute, resolvePath } from '../../../util/paths.ts';
import { isGlob } from '../config/path-faults.ts';
import type { Access } from '../config/path-rule.ts';
import { type HidingGlob, hidingGlobs } from '../paths/glob.ts';
import type { CodexSettings } from '../settings.ts';
import { anchorsOf, builtInGrants, type Grant, sandboxName, workspaceRoots } from './grants.ts';
import { settingAt } from './layers.ts';

/** Read-only directly inside each writable folder, unless an entry names them. */
export const PROTECTED_NAMES = ['.git', '.codex', '.agents', '.aws'];

/** Of two entries for one path, the first here wins. */
const PRECEDENCE: readonly Access[] = ['deny', 'write', 'read'];

/** The settings as they bear on one start of Codex. */
export interface Sandbox {
  readonly context: Context;
  readonly name: string;
  readonly isOn: boolean;
  readonly hasNetwork: boolean;
  /** The profile lists the domains that commands may reach. */
  readonly limitsHosts: boolean;
  /** The profile has a `deny` entry. */
  readonly hidesPaths: boolean;
  /** False where Codex refuses instead of asking to go beyond the sandbox. */
  readonly mayAsk: boolean;
  /** By path, with the one that wins first. */
  readonly grants: ReadonlyMap<string, readonly Grant[]>;
  /** The same by the paths that links lead to, which is what binds a command. */
  readonly mounts: Sandbox['grants'];
  readonly globs: readonly HidingGlob[];
  readonly globsAt: (names: readonly string[]) => GlobMatch<HidingGlob>[];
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
