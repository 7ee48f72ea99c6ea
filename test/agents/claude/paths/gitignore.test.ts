import fc from 'fast-check';
import ignore from 'ignore';
import { expect, test } from 'vitest';
import { parseGitignore } from '../../../../src/agents/claude/settings/gitignore.ts';
import { foldGlob, matchesGlob } from '../../../../src/patterns/glob.ts';
import { foldCase } from '../../../../src/patterns/wildcard.ts';

const numRuns = Number(process.env.RUNS ?? 200) * 20;
const PIECES = [...'aab//**?.-A é(){},+$^|!#[]', '**', '**/', '/**', '[ab]', '[a-c]', '[!a]', '[^a]', '[c-a]', '[a-]'];
const ESCAPES = [...'[]*!#$.|+(){}^@ -a?\\'].map((char) => `\\${char}`);
const line = fc
  .array(fc.oneof(fc.constantFrom(...'ab/*'), fc.constantFrom(...PIECES), fc.constantFrom(...PIECES, ...ESCAPES)), {
    minLength: 1,
    maxLength: 6,
  })
  .map((pieces) => pieces.join(''))
  // `patternOf` settles blanks, comments, negations and a last `\*` before it parses.
  .filter((text) => !/^\s*$|^[!#]|\\\*$/.test(text));

/** Paths near a pattern, since a random one would hardly ever match. */
function pathsNear(text) {
  const filled = ['', 'a', 'B', 'a/b', '*', '!', '-', 'É'].flatMap((filler) => [
    text.replace(/\\(.)|\*+|\?|\[[^\]]*\]/g, (_, escaped) => escaped ?? filler),
    text.replace(/\\(.)|\*+/g, (_, escaped) => escaped ?? filler).replace(/\?|\[[^\]]*\]/g, 'a'),
  ]);
  return [text, ...filled, ...filled.map((path) => path.toUpperCase().trimEnd())]
    .flatMap((path) => [path, `b/${path}`, `${path}/b`, `${path}b`])
    .map((path) => path.split('/').filter((name) => !/^\.{0,2}$/.test(name)))
    .flatMap((names) => (names.length > 0 ? [names.join('/')] : []));
}

test('a parsed pattern matches what `ignore` matches', { timeout: 600_000 }, () => {
  let [parsed, matched] = [0, 0];
  const property = fc.property(line, (text) => {
    const glob = parseGitignore(text);
    if (!glob) return;
    const [folded, matcher] = [foldGlob(glob), ignore({ allowRelativePaths: true }).add(text)];
    const paths = [...new Set(pathsNear(text))];
    parsed++;
    if (paths.some((path) => matcher.ignores(path))) matched++;
    expect(paths.find((path) => matchesGlob(folded, foldCase(path)) !== matcher.ignores(path))).toBeUndefined();
  });
  fc.assert(property, { numRuns });
  expect(parsed).toBeGreaterThan(numRuns / 2);
  expect(matched).toBeGreaterThan(parsed / 2);
});
