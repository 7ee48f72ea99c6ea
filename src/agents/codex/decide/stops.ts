// A command that the rules allow can still fail in the sandbox, as `git commit` does on a read-only `.git`. This says
// why, and what to do about it.

import type { Context, Decision } from '../../../model/agent.ts';
import type { SandboxStop } from '../../../model/api.d.ts';
import { type Need, VITE_ENV_REMEDY } from '../../../model/builds.ts';
import { uniqueBy } from '../../../util/collections.ts';
import { parentOf, relativeInside, resolvePath } from '../../../util/paths.ts';
import type { CodexSettings } from '../settings/index.ts';
import { PROFILE } from '../settings/locations.ts';
import { settingAt, VARIABLES_TABLE } from '../settings/profile.ts';
import { decidePath, displayPath } from './paths.ts';
import { type Sandbox, sandboxOf } from './sandbox.ts';

const MOST_STOPS = 5;

/** What the command does that the sandbox stops, and a remedy other than leaving the sandbox. */
interface Obstacle {
  readonly what: string;
  readonly remedy?: string | undefined;
  /** Leaving the sandbox does not help, since hidden files stay hidden. */
  readonly isHidden?: boolean;
}

function folderObstacle(sandbox: Sandbox, folder: string, remedy: string | undefined): Obstacle | undefined {
  const { verdict, certain } = decidePath(sandbox, 'script', `${folder}/x`);
  const name = displayPath(sandbox, folder);
  if (verdict !== 'allow') return { what: `writes ${name}, which is read-only`, remedy };
  return certain
    ? undefined
    : { what: `writes ${name}, which is granted but does not exist`, remedy: `create ${name}` };
}

function obstacleTo(need: Need, settings: CodexSettings, sandbox: Sandbox): Obstacle | undefined {
  const { root, home, cwd } = sandbox.context;
  const isAllowed = (kind: 'read' | 'script', path: string): boolean =>
    decidePath(sandbox, kind, path).verdict === 'allow';
  switch (need.kind) {
    case 'network':
      return sandbox.hasNetwork ? undefined : { what: 'needs the network, which is off' };
    case 'socket':
      return sandbox.hasNetwork ? undefined : { what: 'needs a local socket, and the network is off' };
    case 'git': {
      if (isAllowed('script', need.path)) return undefined;
      if (need.path.endsWith('/config')) return { what: 'writes .git/config, which is read-only' };
      const canOpen =
        settings.selection.chain.includes(PROFILE) && sandbox.context.disk.kindOf(parentOf(need.path)) !== 'file';
      const remedy = canOpen
        ? 'set "openGit": true in .perms/config.jsonc and run `perms init`, which states the risk'
        : undefined;
      return { what: 'writes .git, which is read-only', remedy };
    }
    case 'output':
      return folderObstacle(
        sandbox,
        need.path,
        `pin "${relativeInside(root, need.path)}/**" to "allow", create it if it is missing, and run \`perms init\``,
      );
    case 'files':
      return isAllowed('script', sandbox.context.disk.kindOf(need.path) === 'folder' ? `${need.path}/x` : need.path)
        ? undefined
        : { what: `${need.certain ? 'writes' : 'may write'} ${displayPath(sandbox, need.path)}, which is read-only` };
    case 'cache': {
      const set = settingAt(settings.layers, [...VARIABLES_TABLE, need.variable])?.value;
      const places = set ? [resolvePath(cwd, String(set))] : need.usual.map((path) => path.replace(/^~/, () => home));
      const remedy = `set ${need.variable} to a folder under /tmp in [shell_environment_policy.set], as \`perms init\` does`;
      const obstacles = places.map((place) => folderObstacle(sandbox, place, remedy));
      return obstacles.every(Boolean) ? obstacles[0] : undefined;
    }
    default: {
      if (isAllowed('read', need.path)) return undefined;
      const remedy =
        need.kind === 'env-file'
          ? VITE_ENV_REMEDY
          : need.kind === 'input'
            ? 'read it yourself'
            : 'name the files that you mean, or run `git update-index --assume-unchanged` on that one';
      return { what: `reads ${displayPath(sandbox, need.path)}, which is hidden`, remedy, isHidden: true };
    }
  }
}

export function sandboxStops(
  settings: CodexSettings,
  allowed: Decision,
  needs: readonly Need[],
  context: Context,
): SandboxStop[] {
  const sandbox = sandboxOf(settings, context);
  // An allow rule lets a command out, unless the profile hides a path.
  if (!sandbox.isOn || (allowed.rule && !sandbox.hidesPaths)) return [];
  const leaveSandbox = sandbox.mayAsk ? 'approve it when Codex asks to leave the sandbox' : 'run it yourself';
  const stops = needs.flatMap((need): SandboxStop[] => {
    const obstacle = obstacleTo(need, settings, sandbox);
    if (!obstacle) return [];
    const remedy = [!obstacle.isHidden && leaveSandbox, obstacle.remedy].filter(Boolean).join(', or ');
    return [{ certain: need.certain, reason: `\`${need.command}\` ${obstacle.what}`, remedy }];
  });
  // A monorepo can give one command the same obstacle in every package.
  return uniqueBy(stops, ({ reason }) => reason)
    .sort((a, b) => Number(b.certain) - Number(a.certain))
    .slice(0, MOST_STOPS);
}
