import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { splitShell } from '../../src/shell/split.ts';
import { shellQuote } from '../../src/shell/word.ts';
import { layersOf } from '../../src/shell/wrappers.ts';
import { PermsError } from '../../src/util/errors.ts';
import { LIMITS } from '../../src/util/limits.ts';

const texts = (source) => splitShell(source).commands.map(({ text }) => text);
const first = (source) => splitShell(source).commands[0];

describe('splitShell', () => {
  it.each([
    ['a 1 && b || c; d\ne | f', ['a 1', 'b', 'c', 'd', 'e', 'f']],
    ['echo "a && b" # c; d', ['echo "a && b"']],
    ['a $(b `c`)', ['c', 'b `c`', 'a $(b `c`)']],
    ['a 2>&1 b \\\n c > out', ['a b c']],
    ['cat <<EOF\n$(a)\nEOF', ['a', 'cat']],
    ["cat <<'EOF'\n$(a)\nEOF", ['cat']],
    ['a `b \\`c d\\``', ['c d', 'b `c d`', 'a `b \\`c d\\``']],
  ])('finds the commands of %j', (source, expected) => {
    expect(texts(source)).toEqual(expected);
  });

  it.each([
    ['a | b', []],
    ['if (a); then b; fi', ['if', 'subshell']],
    ['f() { a; }', ['function', 'group']],
    ['time a &', ['background', 'time']],
    ['b <(a)', ['process']],
  ])('says what surrounds the first command of %j', (source, within) => {
    expect(first(source).within).toEqual(within);
  });

  it('tells literal words from those that the shell expands', () => {
    const { words } = first(`a\\ b "c"'d' '*' * $X "$X" ~/e {f,g}`);
    expect(words.filter(({ literal }) => literal).map(({ value }) => value)).toEqual(['a b', 'cd', '*']);
  });

  it('separates assignments and redirects from words', () => {
    const { assignments, words, redirects } = first('A="1 2" make B=3 < in >> out 2>&1 <<< text');
    expect(assignments.map(({ name, value }) => [name, value.value])).toEqual([['A', '1 2']]);
    expect(words.map(({ value }) => value)).toEqual(['make', 'B=3']);
    expect(redirects.map(({ kind, target }) => `${kind} ${target.value}`)).toEqual([
      'read in',
      'write out',
      'descriptor 1',
      'text text',
    ]);
  });

  it('keeps the redirects of a compound command', () => {
    expect(first('{ a; } > out').redirects[0].target.value).toBe('out');
  });

  it('groups the stages of each pipeline', () => {
    const { pipelines } = splitShell('a | b && c; d | e');
    expect(pipelines.map((stages) => stages.map(({ text }) => text).join())).toEqual(['a,b', 'd,e']);
  });

  it('reports a syntax error, also inside a substitution', () => {
    expect(splitShell('a b').error).toBeUndefined();
    expect(splitShell("a 'b").error).toBeDefined();
    expect(splitShell('a $(if b)').error).toBeDefined();
  });

  it.each([
    ['length', 'a'.repeat(LIMITS.commandLength + 1)],
    ['substitutions', `${'a $('.repeat(5000)}${')'.repeat(5000)}`],
    ['subshells', `${'( '.repeat(5000)}a${' )'.repeat(5000)}`],
  ])('refuses input past the limit of %s', (_, source) => {
    expect(() => splitShell(source)).toThrow(PermsError);
  });
});

describe('shellQuote', () => {
  it('gives words that split back into the same values', () => {
    const roundTrips = (values) => {
      const { words } = first(['run', ...values].map(shellQuote).join(' '));
      expect(words.slice(1).map(({ value, literal }) => literal && value)).toEqual(values);
    };
    const value = fc.string({ unit: fc.constantFrom(...'ab =\'"\\$`*?~#{},;&|<>()\n!é') });
    fc.assert(fc.property(fc.array(value), roundTrips), { seed: 1 });
  });
});

describe('layersOf', () => {
  it.each([
    ['sudo -Eu root A=1 /usr/bin/env -i timeout -k 1 5s make deploy', 'make deploy'],
    ['xargs -n1 -I {} -- rm {}', 'rm {}'],
    ['flock -w 5 lock nice -n 5 make', 'make'],
    ['command -v make', 'command -v make'],
    ['timeout 5', 'timeout 5'],
    ['constructor make', 'constructor make'],
  ])('finds what %j runs', (source, inner) => {
    expect(
      layersOf(first(source).words)
        .at(-1)
        .map(({ value }) => value)
        .join(' '),
    ).toBe(inner);
  });

  it('refuses an endless chain of wrappers', () => {
    expect(() => layersOf(first(`${'env '.repeat(5000)}make`).words)).toThrow(PermsError);
  });
});
