import { expect, test } from 'vitest';
import { init } from '../../src/commands/init/index.ts';
import { repository } from '../support/repository.ts';
import { SAMPLES } from './samples.ts';
import { PROJECT } from './support.ts';

/** What `init` makes of a repository in which every file was saved in one way. */
async function rulesAfter(save) {
  // Codex itself refuses a byte-order mark in a rules file.
  const { '.codex/rules/team.rules': _, ...files } = { ...SAMPLES, 'lcov.info': PROJECT['lcov.info'] };
  const saved = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)]));
  const repo = repository({ ...PROJECT, ...saved });
  await init({ cwd: repo.root, agent: 'claude', byCoverage: [], byFeature: ['cart'] });
  return repo.readJson('.perms/lock.json').entries.map(({ verdict, text }) => `${verdict} ${text}`);
}

const clean = await rulesAfter((text) => text);

test.each(['ship', 'live', 'roll', 'raise', 'out', 'stripe', 'cart'])('the clean files give a rule for %s', (word) => {
  expect(clean.join('\n')).toContain(word);
});

test.each([
  ['a byte-order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['blank lines first, and no line end last', (text) => `\n\n${text.trimEnd()}`],
  ['spaces after each line', (text) => text.replace(/(?<!\\|EOF)\n/g, '  \n')],
])('%s change no rule', async (_, save) => {
  expect(await rulesAfter(save)).toEqual(clean);
});
