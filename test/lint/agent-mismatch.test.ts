import { expect, test } from 'vitest';
import { linted } from '../support/lint.ts';

const profile = (lines) =>
  `default_permissions = "t"\n[permissions.t]\nextends = ":read-only"\n[permissions.t.filesystem.":workspace_roots"]\n${lines}\n`;
const rule = (decision) => `prefix_rule(pattern=["make", "ship"], decision="${decision}")\n`;

test.each([
  [{ deny: ['Edit(/billing/**)'] }, profile('"billing" = "write"'), '', [{ edit: 'billing/a.ts' }]],
  [{ deny: ['Edit(/billing/**)'] }, profile(''), '', []],
  [{ deny: ['Read(/billing/**)'] }, profile(''), '', [{ read: 'billing/a.ts' }]],
  [{}, profile('"billing" = "deny"'), '', [{ read: 'billing/a.ts' }]],
  [{ allow: ['Edit(/billing/**)'] }, profile('"billing" = "read"'), '', []],
  [{ deny: ['Bash(make ship *)'] }, profile(''), rule('allow'), [{ bash: 'make ship' }]],
  [{ deny: ['Bash(make ship *)'] }, profile(''), '', []],
  [{ allow: ['Bash(make *)'] }, profile(''), rule('forbidden'), [{ bash: 'make ship' }]],
])('%j beside %j and %j', async (permissions, config, rules, witnesses) => {
  const { of } = await linted(permissions, {
    '.codex/config.toml': config,
    '.codex/rules/a.rules': rules,
    'billing/a.ts': '',
  });
  expect(of('agent-mismatch').map(({ witness }) => witness)).toEqual(witnesses);
});
