// Finds tokens and passwords in a text, so that `lint` can report them and nothing prints them.
// To add a kind, copy a line of `CREDENTIALS`. Give every repeat an upper bound, as the text is untrusted.
import { mapStrings } from '../util/collections.ts';
import type { Range } from '../util/source-file.ts';

const SECRET_WORD =
  '(?:pass(?:word|wd|phrase)|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|[_-](?:pass|pwd|key|pat))';
/** A value in quotes, which JSON may have escaped, or up to the next space. */
const VALUE = String.raw`(?:\\?"([^"\\\n]{1,4096})|'([^'\n]{1,4096})|([^\s"'\\&;)]{1,4096}))`;

/** The secret is the first group of the pattern that matched. */
const CREDENTIALS: readonly { what: string; pattern: RegExp }[] = [
  { what: 'a GitHub token', pattern: /\b(gh[pousr]_[A-Za-z0-9]{20,255}|github_pat_\w{20,255})/dg },
  { what: 'a GitLab token', pattern: /\b(glpat-[\w-]{16,255})/dg },
  { what: 'an AWS access key', pattern: /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg },
  { what: 'a Slack token', pattern: /\b(xox[abeprs]-[\w-]{10,255})|hooks\.slack\.com\/services\/([\w/]{20,255})/dg },
  {
    what: 'an API key',
    pattern: /\b(sk-[\w-]{20,255}|[sr]k_(?:live|test)_\w{16,255}|AIza[\w-]{35}|(?:npm|hf|sbp)_[A-Za-z0-9]{30,255})/dg,
  },
  { what: 'a signed token', pattern: /(?<![\w-])(eyJ[\w-]{8,4096}\.[\w-]{8,4096}\.[\w-]{0,4096})/dg },
  { what: 'a password in a URL', pattern: /:\/\/[^\s:/@"']{0,255}:([^\s/@"']{1,255})@/dg },
  { what: 'an access token', pattern: /\b(?:Bearer|Authorization: ?(?:Basic|token)) ([\w.~+/=|-]{8,4096})/dgi },
  {
    what: 'a password',
    pattern: /\b(?:curl|wget)\b[^\n]{0,500}? (?:-u|--user)[ =]?\\?["']?[^\s:"']{1,255}:([^\s"'\\)]{1,255})/dg,
  },
  {
    what: 'a password',
    pattern: new RegExp(
      String.raw`\b(?:(?:mysql|mariadb)\w{0,9}\b[^\n]{0,500}? -p|sshpass -p ?|redis-cli\b[^\n]{0,500}? -a )${VALUE}`,
      'dg',
    ),
  },
  {
    what: 'a password or key',
    pattern: new RegExp(
      String.raw`${SECRET_WORD}(?:=|\\?" ?[:=] ?(?=\\?")| = (?=["'])|(?<=-key|-token): )${VALUE}`,
      'dgi',
    ),
  },
  {
    what: 'a password or key',
    pattern: new RegExp(`--(?:password|token|api-key|secret|client-secret|auth-token) (?!-)${VALUE}`, 'dg'),
  },
];

/** Most texts contain none, and one search shows that faster than one for each kind. */
const ANY_CREDENTIAL = new RegExp(CREDENTIALS.map(({ pattern }) => pattern.source).join('|'), 'i');

/** Variables, wildcards and placeholders, which give nothing away. */
const NOT_A_SECRET =
  /^[$*<{%`(]|^:\*$|^(true|false|null|none|deny|read|write|[01]|x+|\.{3})(:\*)?$|^(your|my|example|dummy|fake|test)[_-]/i;

interface Credential {
  readonly what: string;
  readonly range: Range;
}

function credentialsIn(text: string): Credential[] {
  if (!ANY_CREDENTIAL.test(text)) return [];
  return CREDENTIALS.flatMap(({ what, pattern }) =>
    [...text.matchAll(pattern)].flatMap((match) => {
      const [start, end] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
      return NOT_A_SECRET.test(text.slice(start, end)) ? [] : [{ what, range: { offset: start, length: end - start } }];
    }),
  );
}

const WORD_GAP = /["'],\s{0,80}["']/g;

/** Reads `["mysql", "-phunter2"]` as one command line, since a rule may list a command word by word. */
function credentialsInWords(text: string): Credential[] {
  if (!ANY_CREDENTIAL.test(text.replace(WORD_GAP, ' '))) return [];
  const sourceOffsets: number[] = [];
  let line = '';
  for (const { 0: piece, index } of text.matchAll(new RegExp(`${WORD_GAP.source}|.`, 'gs'))) {
    line += piece.length > 1 ? ' ' : piece;
    sourceOffsets.push(index);
  }
  return credentialsIn(line).map(({ what, range }) => {
    const offset = sourceOffsets[range.offset] ?? 0;
    return { what, range: { offset, length: (sourceOffsets[range.offset + range.length] ?? text.length) - offset } };
  });
}

export function findCredentials(text: string): Credential[] {
  return [...credentialsIn(text), ...(/prefix_rule\b/.test(text) ? credentialsInWords(text) : [])];
}

/** The text with its credentials starred out. Its length is unchanged, so positions in it stay valid. */
export function maskCredentials(text: string): string {
  return findCredentials(text).reduce(
    (masked, { range: { offset, length } }) =>
      masked.slice(0, offset) + '*'.repeat(length) + masked.slice(offset + length),
    text,
  );
}

/** Masks the credentials in every string of a result or an error, before it is returned or printed. */
export function withoutSecrets<Result>(result: Result): Result {
  return mapStrings(result, maskCredentials);
}
