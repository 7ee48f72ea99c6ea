// For `--sandbox`: turns Claude Code's sandbox on, lists for it the denies that it does not take from the rules, and
// opens the caches that builds need.

import { BUILD_TOOLS } from '../../../catalog/build-tools.ts';
import type { Compiled, Loss, Target } from '../../../model/agent.ts';
import type { Build } from '../../../model/builds.ts';
import type { Entry, KeyEntry, RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, Policy } from '../../../model/policy.ts';
import { words } from '../../../patterns/names.ts';
import { nameOf } from '../../../util/paths.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { AUTO_ALLOW, type AutoAllow, planAutoAllow } from './sandbox-auto-allow.ts';
import { hiddenFixtures, pathsToClose, pathsToHide, pathsToShow, type SandboxPath } from './sandbox-paths.ts';

/** The switches under `sandbox`, each with what the other value would let happen. */
export const SANDBOX_SWITCHES = [
  { key: 'enabled', value: true, otherwise: 'no rule binds a script' },
  { key: 'failIfUnavailable', value: true, otherwise: 'commands run unconfined where the sandbox cannot start' },
  { key: 'allowUnsandboxedCommands', value: false, otherwise: 'a command may leave the sandbox on request' },
] as const;

const CAP_RUN_EXCLUSION: Omit<RuleEntry, 'file'> = {
  kind: 'rule',
  at: 'sandbox.excludedCommands',
  text: 'perms cap run *',
  verdict: 'allow',
  origin: 'sandbox',
  evidence: 'it has to write its ledger, which the agent cannot',
};

function autoAllowLosses({ risk, readOnly }: AutoAllow): Loss[] {
  if (risk) return [{ message: `The sandbox saves no prompts. ${AUTO_ALLOW} stays off, or else ${risk}`, paths: [] }];
  const message = 'Edits of these paths ask, and no command can write them, even once approved';
  return readOnly.length > 0 ? [{ message, paths: readOnly.map(({ path }) => path) }] : [];
}

export function sandboxEntries(
  policy: Policy,
  wanted: readonly PathEntry[],
  file: string,
  target: Target<ClaudeSettings>,
): Compiled {
  // In these lists, unlike in rules, a leading slash is the disk's root.
  const base = target.isLocal ? target.tree.root : '.';
  const list = (name: string, verdict: 'allow' | 'deny', paths: readonly SandboxPath[]): RuleEntry[] => {
    const at = `sandbox.filesystem.${name}`;
    return paths.map(({ path, evidence }) => ({
      kind: 'rule',
      file,
      at,
      text: `${base}/${path}`,
      verdict,
      origin: 'sandbox',
      evidence,
    }));
  };
  const { closed, losses } = pathsToClose(wanted, policy.ignored, file, base, target);
  const autoAllow = planAutoAllow(policy, file, closed.length, target);
  const otherwise = autoAllow.risk ?? 'commands that the sandbox confines still ask';
  const keys = [...SANDBOX_SWITCHES, { key: AUTO_ALLOW, value: !autoAllow.risk, otherwise }].map(
    ({ key, value, otherwise }): KeyEntry => ({
      kind: 'key',
      file,
      at: `sandbox.${key}`,
      value,
      origin: 'sandbox',
      evidence: `or else ${otherwise}`,
    }),
  );
  const shown = pathsToShow(wanted, file, target);
  const fixedInPlace = shown.map(({ path }) => ({ path, evidence: 'so that it cannot become a link to a secret' }));
  return {
    entries: [
      ...keys,
      { ...CAP_RUN_EXCLUSION, file },
      ...list('denyWrite', 'deny', [...closed, ...autoAllow.readOnly, ...fixedInPlace]),
      ...toolEntries(policy.builds ?? [], target.tree.files, file),
      ...list('denyRead', 'deny', pathsToHide(wanted, base, target.tree.files)),
      ...list('allowRead', 'allow', shown),
    ],
    losses: [...losses, ...autoAllowLosses(autoAllow), ...hiddenFixtures(wanted, target.tree.files)],
  };
}

/**
 * These tools fail on a read-only cache, unlike Cargo. The cache cannot move to a temporary folder: the sandbox's own
 * differs from user to user, and it cannot grant one that does not exist yet.
 */
const NEED_THEIR_CACHE = ['Go', 'uv'];

function toolEntries(builds: readonly Build[], files: readonly string[], file: string): Entry[] {
  const used = BUILD_TOOLS.filter(
    ({ name }) => NEED_THEIR_CACHE.includes(name) && builds.some(({ tool }) => tool === name),
  );
  const at = 'sandbox.filesystem.allowWrite';
  const grants = used.flatMap(({ name, caches = [] }) => {
    const reason = { origin: 'sandbox', evidence: `${name} fails on a read-only cache` } as const;
    const folders = caches.flatMap(({ usual = '' }) => words(usual));
    return folders.map((text): Entry => ({ kind: 'rule', file, at, text, verdict: 'allow', ...reason }));
  });
  const noUpdateCheck: Entry = {
    kind: 'key',
    file,
    at: 'env.NPM_CONFIG_UPDATE_NOTIFIER',
    value: 'false',
    origin: 'sandbox',
    evidence: "or else npm's update check asks for the network",
  };
  return files.some((path) => nameOf(path) === 'package.json') ? [...grants, noUpdateCheck] : grants;
}
