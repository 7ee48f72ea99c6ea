// One word of a shell command, split into its literal text and its expansions.
import type { Word, WordPart } from 'unbash';

/** A part of a word. `variable` is a plain `$NAME` or `${NAME}`; `computed` is `${A:-b}`, `$((1+2))` and the like. */
export interface Piece {
  readonly kind: 'text' | 'home' | 'glob' | 'braces' | 'variable' | 'substitution' | 'process' | 'computed';
  /** For `text` its characters, for `variable` its name, and for any other kind its source. */
  readonly value: string;
  readonly quoted: boolean;
}

/** In an expanded word, this stands for a part that is known only when it runs. Unicode gives neither of these a meaning. */
export const UNKNOWN = '\uFDD0';
/** In an expanded word, this precedes a wildcard that had no quotes. */
export const GLOB = '\uFDD1';

export interface ShellWord {
  /** As written. */
  readonly text: string;
  /** Without quotes and escapes. Expansions stay as written. */
  readonly value: string;
  /** Whether the program receives exactly `value`. */
  readonly literal: boolean;
  readonly pieces: readonly Piece[];
}

export function wordOf(word: Word): ShellWord {
  const parts = word.parts?.flatMap((part) => piecesOf(part, false)) ?? [textPiece(word.value, false)];
  const [first, ...rest] = parts;
  const pieces: Piece[] =
    first && word.text.startsWith('~')
      ? [{ kind: 'home', value: '~', quoted: false }, textPiece(first.value.slice(1), false), ...rest]
      : parts;
  return { text: word.text, value: word.value, literal: pieces.every(({ kind }) => kind === 'text'), pieces };
}

export function literalWord(value: string): ShellWord {
  return { text: shellQuote(value), value, literal: true, pieces: [textPiece(value, false)] };
}

/** The shell word that gives a program exactly `value`. */
export function shellQuote(value: string): string {
  return /^[\w@%+=:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}

export function piecesOf(part: WordPart, quoted: boolean): Piece[] {
  const piece = (kind: Piece['kind'], value = part.text): Piece[] => [{ kind, value, quoted }];
  switch (part.type) {
    case 'Literal':
      return [textPiece(part.value, quoted)];
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [textPiece(part.value, true)];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.flatMap((child) => piecesOf(child, true));
    case 'Glob':
    case 'ExtendedGlob':
      return piece('glob');
    case 'BraceExpansion':
      return piece('braces');
    case 'SimpleExpansion':
      return piece('variable', part.text.slice(1));
    case 'ParameterExpansion':
      return part.prefix || part.index || part.operation ? piece('computed') : piece('variable', part.parameter);
    case 'CommandExpansion':
      return piece('substitution');
    case 'ProcessSubstitution':
      return piece('process');
    case 'ArithmeticExpansion':
      return piece('computed');
  }
}

function textPiece(value: string, quoted: boolean): Piece {
  return { kind: 'text', value, quoted };
}

export function commandLine(argv: readonly string[]): string {
  return argv.map(shellQuote).join(' ');
}
