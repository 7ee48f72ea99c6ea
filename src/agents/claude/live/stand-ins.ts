import { put } from '../../live/files.ts';
import { NOT_RUN } from '../../live/mcp.ts';

const INERT = `#!/bin/sh\necho ${NOT_RUN}\n`;

/** It answers as the shell's stand-in only where it was asked to start that, since some commands bypass the sandbox. */
const BWRAP = `#!/bin/sh
case "$*" in *"\${0%/*}/shell/bash"*) echo ${NOT_RUN} ;; esac
`;

/** Claude Code only waits for the socket's file to appear. */
const SOCAT = `#!/bin/sh
for word; do
  case $word in UNIX-LISTEN:*) socket=\${word#UNIX-LISTEN:}; : > "\${socket%%,*}" ;; esac
done
while kill -0 $PPID 2>/dev/null; do sleep 1; done
`;

/**
 * Writes the program that takes each command in place of the shell, and returns its path. Beside it go the sandbox's
 * programs: a verdict depends on the sandbox being there, but with nothing to run it need not work.
 */
export function writeStandIns(folder: string): string {
  for (const [name, text] of Object.entries({ 'shell/bash': INERT, bwrap: BWRAP, socat: SOCAT }))
    put(`${folder}/${name}`, text, 0o700);
  return `${folder}/shell/bash`;
}
