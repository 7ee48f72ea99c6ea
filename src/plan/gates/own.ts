// What the agent may do with perms itself.
import type { CommandEntry } from '../../core/policy.ts';
import { type Gate, OWN_CATEGORY, OWN_EFFECT } from './hazards.ts';
import { entriesOf } from './tools.ts';

const OWN_STARTS = [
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

function inEverySpelling(subcommand: readonly string[], flags: readonly string[], gate: Gate): CommandEntry[] {
  return entriesOf(
    ['perms', ...subcommand],
    flags,
    gate,
    true,
    OWN_STARTS.map((start) => [...start, ...subcommand]),
  );
}

/** An agent that could run the gated ones could widen its own limits. */
export function ownCommands(): CommandEntry[] {
  const rewrites: Gate = { verdict: 'ask', category: OWN_CATEGORY, reason: { origin: 'gate', evidence: OWN_EFFECT } };
  const approves: Gate = {
    verdict: 'deny',
    category: OWN_CATEGORY,
    reason: { origin: 'gate', evidence: "is a person's step in a capped job" },
  };
  const reason = { origin: 'cap', evidence: 'it stays within what a person approved' } as const;
  return [
    ...inEverySpelling(['init'], [], rewrites),
    ...inEverySpelling(['lint'], ['--fix', '--unsafe-fixes'], rewrites),
    ...['approve', 'settle'].flatMap((step) => inEverySpelling(['cap', step], [], approves)),
    // Only the installed command: a copy under node_modules is code that a script can change.
    ...['run', 'status'].map((step): CommandEntry => ({ verdict: 'allow', words: ['perms', 'cap', step], reason })),
  ];
}
