import { expect, test } from 'vitest';
import { repository } from '../support/repository.ts';

const repo = repository({ 'src/a.ts': '' });
const commandsIn = (help, above) =>
  [...help.split('Options:')[0].matchAll(new RegExp(`^  perms ${above}([a-z]+)`, 'gm'))].map((match) => match[1]);

test('the help of every command has an example', () => {
  const help = (words) => repo.perms([...words, '--help']).stdout;
  const commands = [
    [],
    ...commandsIn(help([]), '').map((name) => [name]),
    ...commandsIn(help(['cap']), 'cap ').map((name) => ['cap', name]),
  ];
  expect(commands).toEqual(expect.arrayContaining([['lint'], ['completion'], ['cap', 'status']]));
  for (const words of commands) expect(help(words)).toContain(`Examples:\n  ${['perms', ...words].join(' ')}`);
});

test('each --agent counts', () => {
  const explain = (...names) =>
    repo.perms(['explain', 'src/a.ts', '--format', 'json', ...names.flatMap((name) => ['--agent', name])]);
  const agents = (...names) =>
    explain(...names)
      .json()
      .results.map(({ agent }) => agent);
  expect(agents('claude', 'codex')).toEqual(['claude', 'codex']);
  expect(agents('codex', 'codex')).toEqual(['codex']);
  expect(explain('clod', 'codex')).toMatchObject({ status: 2, stderr: expect.stringContaining('clod') });
});
