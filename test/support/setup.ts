// Every test runs with a throwaway home, so that nobody's own settings are read or written.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, vi } from 'vitest';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'perms-test-')));
for (const name of Object.keys(process.env)) {
  if (/^(GIT_|CLAUDE|CODEX|ANTHROPIC|OPENAI|XDG_|FORCE_COLOR|NODE_EXTRA_CA_CERTS)/.test(name)) delete process.env[name];
}
Object.assign(process.env, { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1' });
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
afterAll(() => {
  // The next test file runs in this same process.
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true, force: true });
});
