import { count, listed, sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { InitResult } from '../types.ts';

export function scriptsSection({ agents, sandbox, sandboxGaps, isLocal }: InitResult): string[] {
  if (!agents.some(({ agent }) => agent === 'claude')) return [];
  if (!sandbox) {
    const remedy = sandboxGaps
      ? 'The config asks for the sandbox, but your own settings turn it off.'
      : '`--sandbox` holds it.';
    return section('Scripts', [`A script that Claude Code runs can get past every path rule. ${remedy}`]);
  }
  const lead = sandboxGaps?.length
    ? `Your own settings leave ${count(sandboxGaps.length, 'gap')} in the sandbox; see the warnings. Otherwise it`
    : 'The sandbox';
  const { autoAllow, writable, openToNewFiles } = sandbox;
  const prompts = autoAllow
    ? 'Most commands now run unasked. Gates still ask, but do not see into a script.'
    : 'They can still write what only asks.';
  const open = [
    writable.length > 0 && count(writable.length, 'denied file'),
    // One person's rules begin with the checkout's whole path.
    openToNewFiles.length > 0 && `new files that match ${isLocal ? 'a deny with a glob' : sample(openToNewFiles, 2)}`,
  ].filter((each) => each !== false);
  return section('Scripts', [
    `${lead} holds them to the denies${open.length > 0 ? `, except for ${listed(open)}` : ''}. ${prompts} Linux needs bubblewrap and socat, and a container needs sandbox.enableWeakerNestedSandbox.`,
  ]);
}
