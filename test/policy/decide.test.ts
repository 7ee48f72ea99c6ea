import fc from 'fast-check';
import { expect, test } from 'vitest';
import { coverageScope } from '../../src/policy/by-coverage.ts';
import { planCommands } from '../../src/policy/commands/index.ts';
import { decide } from '../../src/policy/decide.ts';
import { memorySnapshot } from '../support/memory.ts';

const reason = { origin: 'pin', evidence: 'a test' };
const file = (path, grade, covered = 0) => ({ path, grade, covered, total: 10, isWritten: true });
const scope = coverageScope([
  file('src/cart/good.ts', 'tested', 9),
  file('src/cart/so-so.ts', 'middling', 6),
  file('src/pay/good.ts', 'tested', 10),
  file('src/pay/weak.ts', 'weak', 4),
  file('test/a.test.ts', 'test'),
]);
const snapshot = memorySnapshot({ 'go.mod': '' });
const plain = {
  paths: [
    { access: 'edit', verdict: 'deny', pattern: 'deploy/**', reason },
    { access: 'edit', verdict: 'allow', pattern: '**/*.md', reason },
    { access: 'read', verdict: 'deny', pattern: '**/.env*', except: ['**/.env.example'], reason },
    { access: 'read', verdict: 'deny', pattern: '~/.ssh/**', reason },
  ],
  commands: (await planCommands(snapshot, { gates: { send: 'deny' } }, () => false)).commands,
  tools: [{ verdict: 'ask', server: 'stripe', category: 'pay', reason }],
};
// Going through JSON shows that a policy needs nothing but its data.
const stored = (policy) => JSON.parse(JSON.stringify(policy));
const scoped = stored({ ...plain, scope, isScoped: true });

test.each([
  ['edit', 'src/cart/good.ts', 'allow'],
  ['edit', 'test/a.test.ts', 'allow'],
  ['edit', 'src/cart/so-so.ts', 'ask'],
  ['write', 'src/new.ts', 'ask'],
  ['script', 'src/pay/weak.ts', 'deny'],
  ['edit', 'docs/a.md', 'allow'],
  ['edit', '~/a.md', undefined],
  ['edit', 'deploy/a.md', 'deny'],
  ['edit', 'web/.env', 'deny'],
  ['read', '.env.local', 'deny'],
  ['read', '.env.example', undefined],
  ['read', '~/.ssh/id', 'deny'],
  ['bash', 'git add . && go test ./...', 'allow'],
  ['bash', 'go test ./... && curl example.com', undefined],
  ['bash', 'go test $FLAGS', undefined],
  ['bash', 'sudo go test', undefined],
  ['bash', 'go test -exec x', 'ask'],
  ['bash', 'rm a; sudo /usr/bin/git push', 'deny'],
  ['bash', 'git add "', 'ask'],
  ['tool', 'mcp__stripe__refund', 'ask'],
  ['tool', 'mcp__stripes__refund', undefined],
])('%s %s: %s', (kind, target, verdict) => {
  expect(decide(scoped, { kind, target })?.verdict).toBe(verdict);
});

test('a decision gives its reason', () => {
  expect(decide(scoped, { kind: 'edit', target: 'src/pay/weak.ts' }).reason.evidence).toBe('40% covered');
  expect(decide(scoped, { kind: 'bash', target: 'git push' })).toMatchObject({ category: 'send' });
});

test('with no scope, an edit is left to the mode', () => {
  expect(decide(stored(plain), { kind: 'edit', target: 'src/a.ts' })).toBeUndefined();
});

test('a feature narrows what is allowed, and keeps what is denied', () => {
  const features = [{ access: 'edit', verdict: 'allow', pattern: 'src/cart/**', reason }];
  const narrowed = stored({ ...scoped, scope: { ...scope, features } });
  const verdicts = ['src/cart/good.ts', 'src/pay/good.ts', 'src/pay/weak.ts'].map(
    (target) => decide(narrowed, { kind: 'edit', target }).verdict,
  );
  expect(verdicts).toEqual(['allow', 'ask', 'deny']);
});

test('no text around a gated command gets it allowed', () => {
  const noise = fc.array(fc.constantFrom('git add .', 'go test', ';', '&&', '|', '(', ')', '$(', '`', '\n', 'x'));
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      const target = [...before, '\ngit push\n', ...after].join(' ');
      expect(decide(scoped, { kind: 'bash', target })?.verdict).not.toBe('allow');
    }),
  );
});
