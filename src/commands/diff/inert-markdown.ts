import { codeSpan } from '../../util/words.ts';

const LONGEST_LINE = 1000;
const SPAN = '(?<!`)(`+)(?!`)(.+?)(?<!`)\\1(?!`)';
const WORDS = new RegExp(`(?:${SPAN}|\\S)+`, 'gs');
const QUOTED = new RegExp(`^\\(?${SPAN}[.,;:)]*$`, 's');
const PLAIN = /^[("]?[a-z\d]+(?:[,'-][a-z\d]+)*%?[.,;:)"]*$/i;
/** GitHub links these although they are plain words: commits, `GH-1`, a tracker's keys, and `www.`. */
const LINKED = /[a-f\d]{7}|[a-z]-\d|www/i;

/**
 * A sentence as one line of Markdown that can hold no mention, link, image or HTML. Plain words stay as they are.
 * All else becomes a code span, whether or not the sentence had quoted it well.
 */
export function inertMarkdown(sentence: string): string {
  const text = sentence.length > LONGEST_LINE ? `${sentence.slice(0, LONGEST_LINE)}…` : sentence;
  return (text.match(WORDS) ?? [])
    .map((word) => {
      if (PLAIN.test(word) && !LINKED.test(word)) return word;
      const [, fence, inner] = QUOTED.exec(word) ?? [];
      if (fence === undefined || inner === undefined) return codeSpan(word);
      const [start, end] = [word.indexOf('`'), word.lastIndexOf('`') + 1];
      return word.slice(0, start) + codeSpan(inner.replace(/^ (.+) $/s, '$1')) + word.slice(end);
    })
    .join(' ');
}
