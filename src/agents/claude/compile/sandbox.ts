// Turns the sandbox on, and spells for it the denies that it does not take from the rules.
import type { Compiled, Target } from '../../../core/agent.ts';
import type { KeyEntry, RuleEntry } from '../../../core/entry.ts';
import type { PathEntry } from '../../../core/policy.ts';
import type { ClaudeSettings } from '../settings.ts';
import { hiddenFixtures, pathsToHide, pathsToShow } from './sandbox-reads.ts';
import { type Listed, pathsToClose } from './sandbox-writes.ts';

/** The switches under `sandbox`, each with what the other value would let happen. */
export const SANDBOX_SWITCHES = [
  { key: 'enabled', value: true, otherwise: 'no rule binds a script' },
  { key: 'failIfUnavailable', value: true, otherwise: 'commands run unconfined where the sandbox cannot start' },
  { key: 'allowUnsandboxedCommands', value: false, otherwise: 'a command may leave the sandbox on request' },
  {
    key: 'autoAllowBashIfSandboxed',
    value: false,
    otherwise: 'any command runs unasked, and can write the files that should ask',
  },
] as const;

const CAPPED_RUNS: Omit<RuleEntry, 'file'> = {
  kind: 'rule',
  at: 'sandbox.excludedCommands',
  text: 'perms cap run *',
  verdict: 'allow',
  origin: 'sandbox',
  evidence: 'it has to write its ledger, which the agent cannot',
};

export function sandboxEntries(
  wanted: readonly PathEntry[],
  ignored: readonly string[],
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
  const keys = SANDBOX_SWITCHES.map(
    ({ key, value, otherwise }): KeyEntry => ({
      kind: 'key',
      file,
      at: `sandbox.${key}`,
      value,
      origin: 'sandbox',
      evidence: `or else ${otherwise}`,
    }),
  );
  const { closed, losses } = pathsToClose(wanted, ignored, file, base, target);
  const shown = pathsToShow(wanted, file, target);
  const fixedInPlace = shown.map(({ path }) => ({ path, evidence: 'so that it cannot become a link to a secret' }));
  return {
    entries: [
      ...keys,
      { ...CAPPED_RUNS, file },
      ...list('denyWrite', 'deny', [...closed, ...fixedInPlace]),
      ...list('denyRead', 'deny', pathsToHide(wanted, base, target.tree.files)),
      ...list('allowRead', 'allow', shown),
    ],
    losses: [...losses, ...hiddenFixtures(wanted, target.tree.files)],
  };
}
