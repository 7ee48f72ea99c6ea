// A parsed wildcard pattern for one text. Each agent's own syntax is read into this form, and matched here.

/** One character, any one character, one of a set, or any run of characters. */
export type Token = string | { readonly kind: 'star' | 'one' } | { readonly kind: 'set'; readonly chars: string };

/** A pattern for a whole text: a command, a host, or one name of a path. */
export type Wildcard = readonly Token[];

export const STAR: Token = { kind: 'star' };
export const ONE: Token = { kind: 'one' };

export function literal(text: string): Wildcard {
  return text.split('');
}

/** Parses a pattern in which `*` is any text and every other character is literal. */
export function starPattern(text: string): Wildcard {
  return text.split('').map((char) => (char === '*' ? STAR : char));
}

/** The one text that the wildcard matches, if there is only one. */
export function literalText(wildcard: Wildcard): string | undefined {
  for (const token of wildcard) if (typeof token !== 'string') return undefined;
  return wildcard.join('');
}

/** The literal text before the first wildcard. */
export function plainStart(wildcard: Wildcard): string {
  const end = wildcard.findIndex((token) => typeof token !== 'string');
  return (end < 0 ? wildcard : wildcard.slice(0, end)).join('');
}

/** A text that the wildcard matches, with `filler` for each star. */
export function exampleOf(wildcard: Wildcard, filler = 'x'): string {
  const example = (token: Token): string =>
    typeof token === 'string' ? token : token.kind === 'set' ? token.chars.charAt(0) : token === STAR ? filler : 'x';
  return wildcard.map(example).join('');
}

function acceptsChar(token: Token, char: string): boolean {
  return typeof token === 'string' ? token === char : token.kind !== 'set' || token.chars.includes(char);
}

/** It backtracks only to the last star, so no pattern can make it hang. */
export function matchesWildcard(wildcard: Wildcard, text: string): boolean {
  let token = 0;
  let char = 0;
  let lastStar = -1;
  let resumeAt = 0;
  while (char < text.length) {
    const current = wildcard[token];
    if (current === STAR) {
      lastStar = token++;
      resumeAt = char;
    } else if (current !== undefined && acceptsChar(current, text.charAt(char))) {
      token++;
      char++;
    } else if (lastStar >= 0) {
      token = lastStar + 1;
      char = ++resumeAt;
    } else {
      return false;
    }
  }
  while (wildcard[token] === STAR) token++;
  return token === wildcard.length;
}

/** Makes texts equal exactly where a regular expression with the `i` flag finds them equal. */
export function foldCase(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text.replace(/[A-Z\u0080-\uffff]/g, (char) => {
    if (char < '\u0080') return char.toLowerCase();
    const upper = char.toUpperCase();
    return upper.length === 1 && upper >= '\u0080' ? upper : char;
  });
}

export function foldWildcard(wildcard: Wildcard): Wildcard {
  const text = literalText(wildcard);
  if (text !== undefined) return foldCase(text) === text ? wildcard : literal(foldCase(text));
  return wildcard.map((token) => {
    if (typeof token === 'string') return foldCase(token);
    return token.kind === 'set' ? { kind: 'set', chars: foldCase(token.chars) } : token;
  });
}
