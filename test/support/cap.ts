import { chmodSync } from 'node:fs';
import { repository } from './repository.ts';

export const merchants = (amount) => Array.from({ length: amount }, (_, index) => `shop${index + 1}@example.com`);
export const lines = (targets) => `${targets.join('\n')}\n`;

/** A repository whose `./send` notes each target in a file, and then runs `more`. */
export function mailer(files = {}, more = '') {
  const repo = repository({ send: `#!/bin/sh\nprintf '%s\\n' "$1" >> sent\n${more}\n`, ...files });
  chmodSync(repo.locate('send'), 0o755);
  return {
    ...repo,
    approve: (list, flags = [], command = ['./send', '{}']) =>
      repo.perms(['cap', 'approve', 'mail', list, '--yes', ...flags, '--', ...command]),
    run: (list, ...flags) => repo.perms(['cap', 'run', 'mail', list, ...flags]),
    status: () => repo.perms(['cap', 'status', 'mail', '--format', 'json']).json(),
    sent: () => (repo.exists('sent') ? repo.read('sent').split('\n').slice(0, -1) : []),
  };
}
