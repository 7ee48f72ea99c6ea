import type { InitResult } from '../../app/init/types.ts';
import { count, sample } from '../../core/words.ts';
import { section } from './section.ts';

export function scriptsSection({ agents, sandbox }: InitResult): string[] {
  if (!agents.some(({ agent }) => agent === 'claude')) return [];
  if (!sandbox)
    return section('Scripts', ['A script that Claude Code runs can get past every path rule. `--sandbox` holds it.']);
  const { writable, openToNewFiles } = sandbox;
  const open = [
    'any file that is not denied',
    writable.length > 0 && count(writable.length, 'denied file'),
    openToNewFiles.length > 0 && `new files that match ${sample(openToNewFiles, 2)}`,
  ].filter((each) => each !== false);
  return section('Scripts', [
    `The sandbox holds them to the denies, but they can write ${open.join(', and ')}. On Linux it needs bubblewrap and socat; in a container, also sandbox.enableWeakerNestedSandbox.`,
  ]);
}
