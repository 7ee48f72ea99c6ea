// Decides a read, a patch or a script's write. The grant on the nearest path decides, but a `deny` glob beats it.

import type { Decision } from '../../../model/agent.ts';
import type { PathKind } from '../../../model/call.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { foldersAbove, parentOf, relativeInside } from '../../../util/paths.ts';
import { allows } from '../../shared/decision.ts';
import type { Grant, Sandbox } from './sandbox.ts';

/** The grants over a path, from the one that decides to the most general. */
export function grantsOver(grants: Sandbox['grants'], path: string): Grant[] {
  const over: Grant[] = [];
  for (let at = path; at !== ''; at = parentOf(at)) over.push(...(grants.get(at) ?? []));
  return [...over, ...(grants.get('') ?? [])];
}

export function isReadable(grant: Grant | undefined): boolean {
  return grant !== undefined && grant.access !== 'deny';
}

/**
 * A folder above the path that a script can rename. With `src` writable and `src/a/b` read-only, it can rename `src/a`
 * and create a new `src/a/b`. A folder that a rule names is a mount, and cannot be renamed.
 */
export function movableAbove({ mounts, context }: Sandbox, path: string): string | undefined {
  return foldersAbove(relativeInside(context.root, path) ?? '').find((folder) => {
    const location = `${context.root}/${folder}`;
    return !mounts.has(location) && grantsOver(mounts, location)[0]?.access === 'write';
  });
}

export function displayPath({ context }: Sandbox, path: string): string {
  const inHome = relativeInside(context.home, path);
  const inRoot = relativeInside(context.root, path);
  return inRoot === '' ? 'the repository' : (inRoot ?? (inHome === undefined ? path || 'the disk' : `~/${inHome}`));
}

const STATES = { write: 'writable', read: 'read-only', deny: 'hidden' } as const;

function byGrant(sandbox: Sandbox, [grant, ...others]: readonly Grant[], verdict: Verdict): Decision {
  const reason = grant
    ? (grant.reason ?? `${sandbox.name} makes ${displayPath(sandbox, grant.path)} ${STATES[grant.access]}`)
    : `${sandbox.name} gives no access here`;
  // Of the grants further up, only the next would decide if this one were gone.
  const next = others[0]?.rule;
  return { verdict, certain: true, reason, rule: grant?.rule, beaten: next && next !== grant?.rule ? [next] : [] };
}

function hiddenByGlob(sandbox: Sandbox, path: string, over: readonly Grant[]): Decision | undefined {
  if (sandbox.globs.length === 0) return undefined;
  const names = path.split('/').filter(Boolean);
  const [rule, ...others] = sandbox
    .globsAt(names.join('/'))
    .filter(({ value, depths }) => depths.includes(names.length) && names.length <= value.maxDepth)
    .map(({ value }) => value.rule);
  const beaten = [...new Set([...others, over[0]?.rule])].flatMap((each) => (each && each !== rule ? each : []));
  return rule && { verdict: 'deny', certain: true, reason: `${sandbox.name} hides the files that match`, rule, beaten };
}

function decideRead(sandbox: Sandbox, path: string): Decision {
  const over = grantsOver(sandbox.mounts, path);
  if (!isReadable(over[0])) return byGrant(sandbox, over, 'deny');
  const allowed = byGrant(sandbox, over, 'allow');
  return hiddenByGlob(sandbox, path, over) ?? { ...allowed, reason: `${sandbox.name} does not hide it` };
}

function decideScript(sandbox: Sandbox, path: string): Decision {
  const { disk } = sandbox.context;
  const over = grantsOver(sandbox.mounts, path);
  if (over[0]?.access !== 'write') {
    const stopped = byGrant(sandbox, over, 'deny');
    const movable = movableAbove(sandbox, path);
    return movable ? { ...stopped, reason: `${stopped.reason}, unless the script first renames ${movable}` } : stopped;
  }
  const hidden = hiddenByGlob(sandbox, path, over);
  if (hidden && disk.kindOf(path) === 'file') return hidden;
  const allowed = byGrant(sandbox, over, 'allow');
  if (hidden) return { ...allowed, reason: `${allowed.reason}, and a glob hides only files that already exist` };
  const isMissing = ({ path: folder, rule }: Grant): boolean => rule !== undefined && !disk.kindOf(folder || '/');
  if (!isMissing(over[0]) || over.find((grant) => !isMissing(grant) || grant.access !== 'write')?.access === 'write')
    return allowed;
  return { ...allowed, certain: false, reason: `${allowed.reason}, but on Linux only once that folder exists` };
}

/** Codex judges a patch by the path as written, and then applies it inside the sandbox. */
function decideEdit(sandbox: Sandbox, path: string, real: string): Decision {
  const over = grantsOver(sandbox.grants, path);
  if (over[0]?.access === 'write') {
    const applied = decideScript(sandbox, real);
    return real === path
      ? applied
      : { ...applied, reason: `it leads to ${displayPath(sandbox, real)}, and ${applied.reason}` };
  }
  const asked = byGrant(sandbox, over, 'ask');
  if (sandbox.mayAsk) return asked;
  return { ...asked, verdict: 'deny', reason: `${asked.reason}, and approval_policy refuses instead of asking` };
}

/** `path` is absolute. */
export function decidePath(sandbox: Sandbox, kind: PathKind, path: string): Decision {
  if (!sandbox.isOn) return allows(`${sandbox.name} turns the sandbox off`);
  const real = sandbox.context.disk.realPath(path);
  if (kind === 'read') return decideRead(sandbox, real);
  return kind === 'script' ? decideScript(sandbox, real) : decideEdit(sandbox, path, real);
}
