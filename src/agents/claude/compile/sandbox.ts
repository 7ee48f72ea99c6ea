// Turns the sandbox on, and spells for it the denies that it does not take from the rules.
import type { Compiled, Loss, Target } from '../../../model/agent.ts';
import type { KeyEntry, RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, Policy } from '../../../model/policy.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { AUTO_ALLOW, type AutoAllow, planAutoAllow } from './sandbox-auto-allow.ts';
import { hiddenFixtures, pathsToHide, pathsToShow } from './sandbox-reads.ts';
import { toolEntries } from './sandbox-tools.ts';
import { type Listed, pathsToClose } from './sandbox-writes.ts';

/** The switches under `sandbox`, each with what the other value would let happen. */
export const SANDBOX_SWITCHES = [
  { key: 'enabled', value: true, otherwise: 'no rule binds a script' },
  { key: 'failIfUnavailable', value: true, otherwise: 'commands run unconfined where the sandbox cannot start' },
  { key: 'allowUnsandboxedCommands', value: false, otherwise: 'a command may leave the sandbox on request' },
] as const;

const CAPPED_RUNS: Omit<RuleEntry, 'file'> = {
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
  const list = (name: string, verdict: 'allow' | 'deny', paths: readonly Listed[]): RuleEntry[] =>
    paths.map(({ path, evidence }) => ({
      kind: 'rule',
      file,
      at: `sandbox.filesystem.${name}`,
      text: `${base}/${path}`,
      verdict,
      origin: 'sandbox',
      evidence,
    }));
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
      { ...CAPPED_RUNS, file },
      ...list('denyWrite', 'deny', [...closed, ...autoAllow.readOnly, ...fixedInPlace]),
      ...toolEntries(policy.builds ?? [], target.tree.files, file),
      ...list('denyRead', 'deny', pathsToHide(wanted, base, target.tree.files)),
      ...list('allowRead', 'allow', shown),
    ],
    losses: [...losses, ...autoAllowLosses(autoAllow), ...hiddenFixtures(wanted, target.tree.files)],
  };
}
