import { literal, matchesWildcard, plainStart, STAR, type Wildcard } from '../../../patterns/wildcard.ts';

/** What the content of a `Bash(…)` rule matches. */
export interface CommandPattern {
  /** `make test`, `make test:*`, or anything else with a star. */
  readonly kind: 'exact' | 'prefix' | 'wildcard';
  /** A command matches where its text matches any of these. */
  readonly forms: Wildcard[];
}

export function commandPattern(content: string): CommandPattern {
  if (content.length > 2 && content.endsWith(':*')) {
    // Any other star in such a rule stands for itself.
    const prefix = literal(singleSpaced(content.slice(0, -2)));
    return { kind: 'prefix', forms: [prefix, [...prefix, ' ', STAR]] };
  }
  const tokens = (singleSpaced(content.trim()).match(/\\[\\*]|[\s\S]/g) ?? []).map((token) =>
    token === '*' ? STAR : token.slice(-1),
  );
  const stars = tokens.filter((token) => token === STAR).length;
  if (stars === 0) return { kind: 'exact', forms: [literal(content)] };
  const argumentsOptional = stars === 1 && tokens.at(-1) === STAR && tokens.at(-2) === ' ';
  return { kind: 'wildcard', forms: argumentsOptional ? [tokens.slice(0, -2), tokens] : [tokens] };
}

export function matchesCommand({ kind, forms }: CommandPattern, text: string): boolean {
  const compared = kind === 'exact' ? text : singleSpaced(text);
  return forms.some((form) => matchesWildcard(form, compared));
}

/** What every command that the pattern matches starts with, once it is single-spaced. */
export function commandStart({ forms }: CommandPattern): string {
  return singleSpaced(plainStart(forms[0] ?? []));
}

export function singleSpaced(text: string): string {
  return text.replace(/[ \t]{2,}|\t/g, ' ');
}
