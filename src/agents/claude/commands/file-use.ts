import type { SimpleCommand } from '../../../shell/split.ts';
import { literalWord, type ShellWord } from '../../../shell/word.ts';
import { cachedFor } from '../../../util/collections.ts';
import { nameOf } from '../../../util/paths.ts';
import { isReadOnlySed } from './read-only.ts';
import { HARMLESS_WRAPPERS, layersThrough } from './rules.ts';
import { namesIn } from './variables.ts';

/** A path that Claude Code can see a command use. */
export interface FileUse {
  readonly access: 'read' | 'write' | 'redirect';
  readonly word: ShellWord;
}

type Words = readonly ShellWord[];

interface Syntax {
  /** Options whose value is the next word, and is no path. */
  readonly valued?: string;
  /** The first operand is a pattern or a program, unless one of these options gives it. */
  readonly programOptions?: string;
}

const SEARCH: Syntax = {
  valued: '-e -A -B -C -m -g -t -T --regexp --glob --type --include --exclude --exclude-dir --max-count --max-depth',
  programOptions: '-e -f --regexp --file',
};

const SYNTAX: ReadonlyMap<string, Syntax> = new Map(
  Object.entries({
    awk: { valued: '-F -v', programOptions: '-f' },
    column: { valued: '-s -o -c' },
    paste: { valued: '-d' },
    cut: { valued: '-d -f -c -b' },
    egrep: SEARCH,
    fgrep: SEARCH,
    grep: SEARCH,
    jq: { valued: '--indent', programOptions: '-f' },
    rg: SEARCH,
    sed: { valued: '-e --expression', programOptions: '-e -f --expression --file' },
  }),
);

const READERS = namesIn(`
  awk base64 cat cd cmp column comm cut diff egrep expand fgrep file fmt fold grep head hexdump jq ls md5sum nl od
  paste pr rev rg sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc
`);
const WRITERS = namesIn('mkdir rm rmdir tee touch');

/** What these do depends on their arguments. */
const READERS_AND_WRITERS = namesIn('cp mv sed');
const SEARCHERS = namesIn('find git');

export function mayWrite(program: string): boolean {
  return WRITERS.has(program) || READERS_AND_WRITERS.has(program);
}

export function mayRead(program: string): boolean {
  return READERS.has(program) || READERS_AND_WRITERS.has(program) || SEARCHERS.has(program);
}

/** The command whose files are checked: `sudo`, `exec` and `xargs` hide it. */
export const checkedWords = cachedFor(
  ({ words }: SimpleCommand): Words =>
    layersThrough(words, (wrapper) => wrapper === 'env' || HARMLESS_WRAPPERS.has(wrapper)).at(-1) ?? [],
);

export function programOf(command: SimpleCommand): string {
  return (checkedWords(command)[0]?.value ?? '').replace(/^.*\/(?=rm(dir)?$)/s, '');
}

/** Builtins that can run text as shell code. */
const EVALUATORS = namesIn('alias declare eval exec source . trap');

export function isEvaluator(command: SimpleCommand): boolean {
  return EVALUATORS.has(programOf(command));
}

/** What a command does to the files that `xargs` hands it. */
export function fedAccess(command: SimpleCommand): 'read' | 'write' | undefined {
  const [program, ...rest] = checkedWords(command).map(({ value }) => value);
  const fed = program === 'xargs' ? (rest.find((value) => !value.startsWith('-')) ?? '') : '';
  if (READERS.has(fed)) return 'read';
  return mayWrite(fed) ? 'write' : undefined;
}

export function hasOptions(command: SimpleCommand): boolean {
  return checkedWords(command).some(({ value }) => value.startsWith('-'));
}

export function fileUses(command: SimpleCommand, isFolder: (word: ShellWord) => boolean): FileUse[] {
  const redirected = command.redirects.flatMap(({ kind, target }): FileUse[] =>
    kind === 'read' || kind === 'write' ? [{ access: kind === 'read' ? 'read' : 'redirect', word: target }] : [],
  );
  const { read = [], write = [] } = operandUses(command, isFolder);
  const isDiscarded = ({ word }: FileUse): boolean => word.value === '/dev/null';
  return [
    ...read.filter(({ value }) => value !== '/dev/stdin').map((word): FileUse => ({ access: 'read', word })),
    ...[...write.map((word): FileUse => ({ access: 'write', word })), ...redirected].filter((use) => !isDiscarded(use)),
  ];
}

function operandUses(command: SimpleCommand, isFolder: (word: ShellWord) => boolean): { read?: Words; write?: Words } {
  const program = programOf(command);
  if (!mayRead(program) && !mayWrite(program)) return {};
  const rest = checkedWords(command).slice(1);
  const operands = operandsOf(rest, SYNTAX.get(program));
  const searches =
    ['ls', 'rg'].includes(program) ||
    (program.endsWith('grep') && rest.some(({ value }) => /^-[a-qs-z]*r/i.test(value)));
  if (READERS.has(program)) return { read: searches ? orHere(operands) : operands };
  if (WRITERS.has(program)) return { write: operands };
  switch (program) {
    case 'cp':
    case 'mv': {
      const named = rest.flatMap(({ value }) => /^--target-directory=(.+)/s.exec(value)?.[1] ?? []).map(literalWord);
      const sources = named.length > 0 ? operands : operands.slice(0, -1);
      const targets = named.length > 0 ? named : operands.slice(-1);
      const inside = targets
        .filter(isFolder)
        .flatMap((folder) => sources.map((source) => literalWord(`${folder.value}/${nameOf(source.value)}`)));
      const sourcesChange = program === 'mv' || hasOptions(command);
      return { read: sources, write: [...(sourcesChange ? sources : []), ...targets, ...inside] };
    }
    case 'sed':
      return { read: operands, write: isReadOnlySed(rest.map(({ value }) => value)) ? [] : operands };
    case 'find': {
      const expression = rest.findIndex(({ value }) => /^[-(!]/.test(value) && !/^-[HLP]$/.test(value));
      const compared = rest.filter((_, index) => /^-([ac]?newer|samefile)$/.test(rest[index - 1]?.value ?? ''));
      return { read: [...orHere(operandsOf(expression < 0 ? rest : rest.slice(0, expression))), ...compared] };
    }
    case 'git':
      if (rest[0]?.value === 'grep') return { read: operandsOf(rest.slice(1), SEARCH) };
      return { read: rest[0]?.value === 'diff' ? operands.slice(1) : [] };
    default:
      return {};
  }
}

function orHere(operands: Words): Words {
  return operands.length > 0 ? operands : [literalWord('.')];
}

function operandsOf(words: Words, { valued = '', programOptions }: Syntax = {}): Words {
  const operands: ShellWord[] = [];
  const named: ShellWord[] = [];
  let needsProgram = programOptions !== undefined;
  let optionsEnded = false;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as ShellWord;
    if (optionsEnded || !word.value.startsWith('-')) operands.push(word);
    else if (word.value === '--') optionsEnded = true;
    else {
      if (programOptions?.split(' ').includes(word.value.replace(/=.*/s, ''))) needsProgram = false;
      const file = /^--(?:from-|to-)?file=(.+)/s.exec(word.value)?.[1];
      if (file) named.push(literalWord(file));
      const next = words[index + 1];
      if (next?.literal && ['-g', '--glob', '--include'].includes(word.value) && /^[\w.]/.test(next.value))
        named.push(next);
      if (valued.split(' ').includes(word.value)) index++;
      if (word.value === '--arg' || word.value === '--argjson') index += 2;
    }
  }
  return [...(needsProgram ? operands.slice(1) : operands), ...named];
}
