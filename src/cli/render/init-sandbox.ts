import type { InitResult } from '../../app/init/types.ts';
import { count, listed, sample } from '../../core/words.ts';
import { section } from './section.ts';

export function scriptsSection({ agents, sandbox, isLocal }: InitResult): string[] {
  if (!agents.some(({ agent }) => agent === 'claude')) return [];
  if (!sandbox)
    return section('Scripts', ['A script that Claude Code runs can get past every path rule. `--sandbox` holds it.']);
  const { writable, openToNewFiles } = sandbox;
  const open = [
    writable.length > 0 && count(writable.length, 'denied file'),
    // One person's rules begin with the checkout's whole path.
    openToNewFiles.length > 0 && `new files that match ${isLocal ? 'a deny with a glob' : sample(openToNewFiles, 2)}`,
  ].filter((each) => each !== false);
  return section('Scripts', [
    `The sandbox holds them to the denies${open.length > 0 ? `, except for ${listed(open)}` : ''}. They can still write what only asks. Linux needs bubblewrap and socat, and a container needs sandbox.enableWeakerNestedSandbox.`,
  ]);
}
