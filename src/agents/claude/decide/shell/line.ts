// Parses a command line as Claude Code does, and notes the syntax that limits which rules can allow it.
import {
  type Construct,
  type ShellRedirect,
  type ShellScript,
  type SimpleCommand,
  splitShell,
} from '../../../../shell/split.ts';
import type { Piece, ShellWord } from '../../../../shell/word.ts';

export interface CommandLine {
  readonly text: string;
  readonly script: ShellScript;
  /** The simple commands, with the values of variables that the line itself sets. */
  readonly parts: readonly SimpleCommand[];
  /** Syntax that Claude Code does not analyse, such as a function. Path rules and wildcard allows then do not apply. */
  readonly opaque: string | undefined;
  /** Syntax that only a rule for exactly this line can allow, such as a `[[ ]]` test. */
  readonly needsExactRule: string | undefined;
  /** Syntax that only a bare `Bash` rule can allow, such as a subshell. */
  readonly unapprovable: string | undefined;
  /** Syntax beyond a plain list, such as a comment. With it, even a read-only command needs a rule. */
  readonly extraSyntax: string | undefined;
}

const OPAQUE: Partial<Record<Construct, string>> = {
  group: 'a { } group',
  function: 'a function',
  case: 'a case statement',
  select: 'a select statement',
  coprocess: 'a coprocess',
  arithmetic: 'an arithmetic command',
  process: 'a process substitution',
};

const OPAQUE_TEXT: readonly (readonly [RegExp, string])[] = [
  [/^[^\n]*<<-? ?_ ?[|&;>]/, 'more after the start of a here-document'],
  [/^time -p /, 'an option to time'],
  [/^[^\n]*>&-/, 'a closed descriptor'],
];

const UNAPPROVABLE: Partial<Record<Construct, string>> = {
  subshell: 'a subshell',
  background: 'a background job',
};

/** `"$(cat <<'EOF' …)"`, the usual way to pass a commit message. Claude Code treats it as plain text. */
const QUOTED_HEREDOC = /^\$\(cat <<-?\s*(['"\\])/;

/** A variable's value, or null where a command computes it. */
type Variables = Map<string, string | null>;

export function readLine(text: string, home: string): CommandLine {
  const script = splitShell(text);
  const variables: Variables = new Map([['HOME', home]]);
  const named = (names: typeof OPAQUE): string | undefined =>
    [...script.constructs].map((construct) => names[construct]).find(Boolean);
  let opaque = named(OPAQUE) ?? OPAQUE_TEXT.find(([pattern]) => pattern.test(outsideQuotes(text)))?.[1];
  // These count inside quotes and here-documents too. A line that continues after a space does not.
  if (/\\[ \t]|[^\s\\]\\\n/.test(text)) opaque ??= 'a backslash before a space or a line break';
  if (redirectsHeredocAfterList(text)) opaque ??= 'a redirected here-document after && or ||';
  let needsExactRule = script.constructs.has('test') ? 'a [[ ]] test' : undefined;
  const parts: SimpleCommand[] = [];

  for (const command of script.commands) {
    if (isMessageCat(command) || command.within.includes('coprocess')) continue;
    const files = command.redirects.filter((redirect) => !isHeredoc(redirect));
    const words = [...command.words, ...files.map(({ target }) => target)];
    const hidden = words.find((word, index) => !isMessage(word, words[index - 1]) && isOpaque(word, variables));
    if (hidden) opaque ??= excerpt(hidden.text);
    if (command.redirects.some((redirect) => isHeredoc(redirect) && !redirect.target.literal)) {
      opaque ??= 'a here-document whose delimiter is not quoted';
    }
    if (hasQuoteAfterBrace(command)) opaque ??= 'a quote after a brace in a here-document';
    if (command.text === '' && script.constructs.size > 0) opaque ??= 'a redirected compound command';
    const filled = words.find((word) => word.pieces.some((piece) => isOwnVariable(piece, variables)));
    if (filled) needsExactRule ??= `the variable in ${excerpt(filled.text)}`;
    parts.push({
      ...command,
      words: command.words.map((word) => expanded(word, variables)),
      redirects: command.redirects.map((redirect) => ({ ...redirect, target: expanded(redirect.target, variables) })),
    });
    for (const [name, value] of variablesSetBy(command)) {
      if (command.words.length === 0 && SENSITIVE_VARIABLE.test(name)) needsExactRule ??= `a change to ${name}`;
      variables.set(name, value);
    }
  }
  return {
    text: text.trim(),
    script,
    parts,
    opaque,
    needsExactRule,
    unapprovable: named(UNAPPROVABLE),
    extraSyntax: extraSyntaxIn(text, script),
  };
}

/** As in `mkdir -p a && cat > a/b <<'EOF'`. */
function redirectsHeredocAfterList(text: string): boolean {
  const list = text.includes('<<')
    ? outsideQuotes(text)
        .split(/[;\n]/)
        .find((part) => part.includes('<<'))
    : undefined;
  return (list ?? '')
    .split(/&&|\|\|/)
    .slice(1)
    .some((command) => command.includes('<<') && />(?!&)/.test(command));
}

export function hasQuoteAfterBrace({ redirects }: SimpleCommand): boolean {
  return redirects.some(({ kind, target }) => kind === 'text' && /\{[^{}]*['"]/.test(target.value));
}

function isHeredoc({ operator }: ShellRedirect): boolean {
  return operator === '<<' || operator === '<<-';
}

function isMessage({ pieces }: ShellWord, previous: ShellWord | undefined): boolean {
  const heredoc = pieces.find(
    ({ kind, quoted, value }) => kind === 'substitution' && quoted && QUOTED_HEREDOC.test(value),
  );
  if (!heredoc) return false;
  // A body of one line could pass for a path, unless it is the value of an option.
  const bodyLines = heredoc.value.split('\n').length - 3;
  return bodyLines > 1 || (previous?.value.startsWith('-') ?? false);
}

/** The `cat` inside such a commit message, which is not checked as a command. */
function isMessageCat({ text, redirects: [heredoc, ...others], within }: SimpleCommand): boolean {
  const quoted = heredoc?.kind === 'text' && heredoc.target.literal;
  return text === 'cat' && quoted && others.length === 0 && within.at(-1) === 'substitution';
}

function variablesSetBy({ assignments, words }: SimpleCommand): [string, string | null][] {
  if (words.length === 0) return assignments.map(({ name, value }) => [name, value.literal ? value.value : null]);
  if (words[0]?.value === 'read') return words.slice(1).map(({ value }) => [value, null]);
  if (words[0]?.value !== 'export') return [];
  return words.flatMap(({ value, literal }) => {
    const equals = value.indexOf('=');
    return equals > 0 ? [[value.slice(0, equals), literal ? value.slice(equals + 1) : null]] : [];
  });
}

function isOwnVariable({ kind, value }: Piece, variables: Variables): boolean {
  return kind === 'variable' && value !== 'HOME' && typeof variables.get(value) === 'string';
}

function knownValue({ kind, value, quoted }: Piece, variables: Variables): string | undefined {
  if (kind === 'text') return value;
  const known = kind === 'variable' ? variables.get(value) : undefined;
  return typeof known === 'string' && (quoted || !/[\s*?[]/.test(known)) ? known : undefined;
}

function expanded(word: ShellWord, variables: Variables): ShellWord {
  if (word.literal) return word;
  const values = word.pieces.map((piece) => knownValue(piece, variables));
  return values.includes(undefined) ? word : { ...word, value: values.join(''), literal: true };
}

/** Whether Claude Code cannot tell what a word will be, as with `$(date)` or `{a,b}`. */
function isOpaque({ text, pieces }: ShellWord, variables: Variables): boolean {
  if (/^=\w|\\[ \t]|\$_|\{_|^[^{]*\{.*(,|\.\.)/.test(outsideQuotes(text)) || /\n[ \t]*#/.test(text)) return true;
  // An unknown value is tolerated only beside known text in double quotes, where it cannot become an option.
  const hasQuotedText =
    !/^"?-/.test(text) && pieces.some(({ kind, quoted, value }) => kind === 'text' && quoted && value !== '');
  const hasBracedVariable = /\$\{/.test(text);
  return pieces.some((piece) => {
    const { kind, value, quoted } = piece;
    if (kind === 'substitution') return !(hasQuotedText && quoted);
    if (kind === 'computed') return !/^\$\(\([\d\s+*/%()-]*$/.test(value);
    if (kind !== 'variable') return kind === 'braces';
    if (hasBracedVariable) return true;
    if (knownValue(piece, variables) !== undefined) return false;
    return !(hasQuotedText && quoted && (variables.has(value) || KNOWN_VARIABLES.has(value)));
  });
}

const EXTRA_SYNTAX: readonly (readonly [RegExp, string])[] = [
  [/\n/, 'a line break'],
  [/(^|\s)#/, 'a comment'],
  [/<</, 'a here-document'],
  [/&>|\|&/, '&> or |&'],
  [/!/, 'a !'],
  [/(^|\s)~/, 'a ~'],
  [/[[{]/, 'a bracket or a brace'],
  [/;\s*$/, 'a ; at its end'],
  [/[^\s -~]/, 'an unquoted letter that is not ASCII'],
];

function extraSyntaxIn(text: string, { commands, constructs, error }: ShellScript): string | undefined {
  if (error) return 'a syntax error';
  if (constructs.size > 0) return 'more than lists and pipelines';
  if (commands.some(({ assignments, words }) => assignments.length > 0 && words.length + commands.length > 1)) {
    return 'an assignment';
  }
  const pieces = commands.flatMap(({ words }) => words.flatMap((word) => word.pieces));
  if (pieces.some(({ kind }) => kind === 'variable' || kind === 'computed')) return 'a variable';
  const bare = outsideQuotes(text);
  return EXTRA_SYNTAX.find(([pattern]) => pattern.test(bare))?.[1];
}

/** The text with `_` for each quoted string and escaped character. A quote that is not closed takes the rest. */
export function outsideQuotes(text: string): string {
  return text.replace(/\\\S|'[^']*'?|"(?:[^"\\]|\\[\s\S]?)*"?/g, '_');
}
export const namesIn = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** An allow rule still matches where one of these is set in front of the command. */
export const HARMLESS_VARIABLES = namesIn(`
  ANTHROPIC_API_KEY BLOCKSIZE BLOCK_SIZE CGO_ENABLED CHARSET CI CLICOLOR CLICOLOR_FORCE COLORTERM COLUMNS
  DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS GIT_TERMINAL_PROMPT GO111MODULE GOARCH GOEXPERIMENT GOOS GREP_COLOR
  GREP_COLORS LANG LANGUAGE LC_ALL LC_CTYPE LC_TIME LINES LSCOLORS LS_COLORS NODE_ENV NO_COLOR PYTEST_DEBUG
  PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TERM TIME_STYLE TZ
`);

/** The shell's own variables, which Claude Code accepts inside quoted text: `echo "in $PWD"`. */
const KNOWN_VARIABLES = namesIn(`
  ? $ ! # 0 - BASHPID BASH_VERSION EUID HOME HOSTNAME LINENO LOGNAME OLDPWD PATH PPID PWD RANDOM SECONDS SHELL TMPDIR
  UID USER
`);

/** Variables that change what later commands run. */
export const SENSITIVE_VARIABLE = /^(PATH|IFS|ENV|BASH_ENV|CDPATH|HOME|LD_\w+|DYLD_\w+)$/;

/** The start of a command, in backticks, for a decision's reason. */
export function excerpt(text: string): string {
  const [line = ''] = text.slice(0, 81).split('\n', 1);
  return `\`${line.slice(0, 80)}${line.length > 80 || line !== text ? '…' : ''}\``;
}
