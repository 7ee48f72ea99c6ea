// Writing a command as patterns. None starts with a star, so none stops a `grep` or a commit message that mentions it.
import type { Ecosystem } from '../../catalog/launchers.ts';
import { otherSpellings } from '../../catalog/spellings.ts';
import type { CommandPattern } from '../../model/policy.ts';
import { managersOf, pythonRunnerOf, type Signs } from './signs.ts';

type Words = readonly string[];

/** A pattern for exactly this word. A star stands in for an operator or odd spacing, which a rule would misread. */
export function literalPattern(word: string): CommandPattern {
  return word.replace(/[\\*]/g, '\\$&').replace(/ ?[|&;<>\p{Cc}][|&;<>\p{Cc} ]*|^ | $/gu, '*');
}

/** A pattern that has a star already needs two forms to end in a whole word: with arguments, and without. */
export function wholeWord(start: CommandPattern): CommandPattern[] {
  return [start, `${start} *`];
}

/** How the command lines begin that start an ecosystem's tools in this repository. `np*` is npx and npm at once. */
export function launchersOf(ecosystem: Ecosystem, signs: Signs, dependencies: Words = []): CommandPattern[] {
  const managers = { npm: 'np*', pnpm: 'pnp*', yarn: 'yarn', bun: 'bun*' } as Record<string, string>;
  const pythonRunner = pythonRunnerOf(signs);
  return {
    node: [...new Set(['np*', ...managersOf(signs, dependencies).map((name) => managers[name] ?? name)])],
    python: ['python*', ...(pythonRunner ? [`${pythonRunner}*`] : [])],
    ruby: ['bundle'],
    php: ['php', ...(signs.hasDependency('laravel/sail') ? ['sail'] : [])],
  }[ecosystem];
}

/** A program's subcommand, with options before it or behind a launcher, and with any one of `flags` after it. */
export function commandPatterns(words: Words, flags: Words, launchers: readonly CommandPattern[]): CommandPattern[] {
  const [program = '', ...rest] = words;
  const plain = words.join(' ');
  const takesOptions = otherSpellings(words).some(({ kind }) => kind === 'option');
  // The stars around a launched program match its folder, its version and its options. `db:drop` needs no program.
  const launched = rest[0]?.includes(':') ? '*' : ` *${program}*`;
  const starts = [
    launchers.length > 0 ? [`${program}*`, ...rest].join(' ') : plain,
    ...(takesOptions ? [`${program} -* ${rest.join(' ')}`] : []),
    ...launchers.map((launcher) => [`${launcher}${launched}`.replace('**', '*'), ...rest].join(' ')),
  ];
  return starts.flatMap((start) => {
    if (flags.length > 0) return flags.map((flag) => `${start}* ${flag}*`.replaceAll('**', '*'));
    if (start === plain) return `${start} *`;
    return rest.at(-1)?.length === 1 ? wholeWord(start) : `${start}*`.replace('**', '*');
  });
}

/** A project with a compose file runs its database commands in a container, as in `docker compose exec app rails db:drop`. */
export function runsInContainer({ category }: { category?: string | undefined }, signs: Signs): boolean {
  return (category === 'migrate' || category === 'delete') && signs.hasFile('*compose*.y*ml');
}
