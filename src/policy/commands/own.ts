// What the agent may do with perms itself.
import type { CommandEntry, CommandPattern } from '../../model/policy.ts';
import { type Gate, OWN_CATEGORY, OWN_EFFECT } from './hazards.ts';
import { commandPatterns } from './patterns.ts';

const STARTS = [
  'perms',
  'agent-perms',
  'npx perms',
  'npx agent-perms',
  'npx -y agent-perms',
  'npm exec perms',
  'pnpm perms',
  'pnpm exec perms',
  'pnpm dlx agent-perms',
  'yarn perms',
  'bunx agent-perms',
  'node_modules/.bin/perms',
  './node_modules/.bin/perms',
].map((start) => start.split(' '));

/** An agent that could run the gated ones could widen its own limits. `launchers` start the repository's Node tools. */
export function ownCommands(launchers: readonly CommandPattern[]): CommandEntry[] {
  const gated = (gate: Gate, subcommand: readonly string[], flags: readonly string[] = []): CommandEntry => ({
    ...gate,
    words: ['perms', ...subcommand, ...flags.slice(0, 1)],
    // `--*fix` also matches `--unsafe-fixes`.
    patterns: commandPatterns(['perms', ...subcommand], flags.length > 0 ? ['--*fix'] : [], launchers),
    prefixes: STARTS.flatMap((start) =>
      flags.length > 0 ? flags.map((flag) => [...start, ...subcommand, flag]) : [[...start, ...subcommand]],
    ),
  });
  const rewrites: Gate = { verdict: 'ask', category: OWN_CATEGORY, reason: { origin: 'gate', evidence: OWN_EFFECT } };
  const approves: Gate = {
    verdict: 'deny',
    category: OWN_CATEGORY,
    reason: { origin: 'gate', evidence: "is a person's step in a capped job" },
  };
  return [
    gated(rewrites, ['init']),
    gated(rewrites, ['lint'], ['--fix', '--unsafe-fixes']),
    gated(approves, ['cap', 'approve']),
    gated(approves, ['cap', 'settle']),
    // Only the installed command: a copy under node_modules is code that a script can change.
    ...['run', 'status'].map(
      (step): CommandEntry => ({
        verdict: 'allow',
        words: ['perms', 'cap', step],
        patterns: [`perms cap ${step} *`],
        prefixes: [],
        reason: { origin: 'cap', evidence: 'it stays within what a person approved' },
      }),
    ),
  ];
}
