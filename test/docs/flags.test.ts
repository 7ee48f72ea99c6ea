import { expect, test } from 'vitest';
import { repository } from '../support/repository.ts';
import { PAGES } from './manual.ts';

const repo = repository();
const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];

/** Each command, such as `perms cap run`, with the flags in its help. */
function commandsFrom(command) {
  const help = repo.perms([...command.split(' ').slice(1), '--help']).stdout;
  const listed = /^Commands:\n((?:.+\n)+)/m.exec(help)?.[1] ?? '';
  const below = listed.match(new RegExp(`(?<=^ +)${command} [a-z]+`, 'gm')) ?? [];
  return [[command, help.match(/(?<=^ {2}(?:-\w, | {4})?)--[a-z-]+/gm)], ...below.flatMap(commandsFrom)];
}

const COMMANDS = new Map(commandsFrom('perms'));

test('each command that the text names exists, with its flags', () => {
  const spans = PAGES.flatMap((page) => page.spans).filter((span) => /^perms [a-z-]/.test(span));
  const wrong = spans.filter((span) => {
    const flags = COMMANDS.get(/^perms( cap)?( [a-z]+)?/.exec(span)[0]);
    return !flags || flagsIn(span).some((flag) => !flags.includes(flag.replace(/^--no-/, '--')));
  });
  expect(spans).toContain('perms lint --staged');
  expect(wrong).toEqual([]);
});

test.each([...COMMANDS])('the manual names `%s` and each of its flags', (command, flags) => {
  const manual = PAGES.map(({ text }) => text).join('\n');
  const named = flagsIn(manual);
  expect(manual.includes(command)).toBe(true);
  expect(flags.filter((flag) => !named.includes(flag))).toEqual([]);
});
