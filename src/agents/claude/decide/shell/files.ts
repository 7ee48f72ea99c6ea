// Finds the files that a command line reads and writes, as far as Claude Code sees them: redirects, and the operands of
// the programs that it knows. It checks those against the path rules and the working folders.

import type { SimpleCommand } from '../../../../shell/split.ts';
import { literalWord, type ShellWord } from '../../../../shell/word.ts';
import { cachedFor } from '../../../../util/collections.ts';
import { PermsError } from '../../../../util/errors.ts';
import { LIMITS } from '../../../../util/limits.ts';
import { isAbsolute, isInside, nameOf, resolvePath } from '../../../../util/paths.ts';
import { expandHome } from '../../../shared/settings.ts';
import { acceptsEdits } from '../../settings/mode.ts';
import type { ClaudeRule } from '../../settings/rule.ts';
import { PARAMETER_NAME } from '../../settings/rule.ts';
import { pathRulesMatching, withRealPath } from '../paths.ts';
import { isProtected } from '../protected.ts';
import { isInWorkingFolder, type Runtime, rulesFor } from '../runtime.ts';
import { type CommandLine, namesIn, outsideQuotes } from './line.ts';
import { isReadOnlySed } from './read-only.ts';
import { HARMLESS_WRAPPERS, layersThrough } from './rules.ts';

/** A path that Claude Code can see a command use. */
interface FileUse {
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

/** The command without wrappers such as `env`. Claude Code checks no files behind `sudo`, `exec` or `xargs`. */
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
export function xargsAccess(command: SimpleCommand): 'read' | 'write' | undefined {
  const [program, ...rest] = checkedWords(command).map(({ value }) => value);
  const xargsProgram = program === 'xargs' ? (rest.find((value) => !value.startsWith('-')) ?? '') : '';
  if (READERS.has(xargsProgram)) return 'read';
  return mayWrite(xargsProgram) ? 'write' : undefined;
}

export function hasOptions(command: SimpleCommand): boolean {
  return checkedWords(command).some(({ value }) => value.startsWith('-'));
}

function fileUses(command: SimpleCommand, isFolder: (word: ShellWord) => boolean): FileUse[] {
  const redirected = command.redirects.flatMap(({ kind, target }): FileUse[] =>
    kind === 'read' || kind === 'write' ? [{ access: kind === 'read' ? 'read' : 'redirect', word: target }] : [],
  );
  const { read = [], write = [] } = operandUses(command, isFolder);
  const writes = [...write.map((word): FileUse => ({ access: 'write', word })), ...redirected];
  return [
    ...read.filter(({ value }) => value !== '/dev/stdin').map((word): FileUse => ({ access: 'read', word })),
    ...writes.filter(({ word }) => word.value !== '/dev/null'),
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
  if (READERS.has(program)) return { read: searches ? orCurrentFolder(operands) : operands };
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
      return { read: [...orCurrentFolder(operandsOf(expression < 0 ? rest : rest.slice(0, expression))), ...compared] };
    }
    case 'git':
      if (rest[0]?.value === 'grep') return { read: operandsOf(rest.slice(1), SEARCH) };
      return { read: rest[0]?.value === 'diff' ? operands.slice(1) : [] };
    default:
      return {};
  }
}

function orCurrentFolder(operands: Words): Words {
  return operands.length > 0 ? operands : [literalWord('.')];
}

/** The words that name files: the operands, and the values of options such as `--file=x`. */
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

interface ResolvedUse extends FileUse {
  readonly command: SimpleCommand;
  /** Absolute. For a glob, the folder that it searches. */
  readonly path: string;
  readonly isGlob: boolean;
  /** The folder that the command runs in. */
  readonly folder: string;
}

export interface LineFiles {
  readonly accesses: readonly ResolvedUse[];
  /** The paths that would be used if a `cd` failed. Empty unless `isFolderUncertain`. */
  readonly usesIfCdFails: readonly ResolvedUse[];
  /** The `cd` commands whose target is not the start folder. */
  readonly cds: readonly SimpleCommand[];
  /** Whether Claude Code is unsure in which folder the commands run. */
  readonly isFolderUncertain: boolean;
}

export function filesOf({ context }: Runtime, line: CommandLine): LineFiles {
  const accesses: ResolvedUse[] = [];
  const cds: SimpleCommand[] = [];
  let folder = context.cwd;
  for (const command of line.parts) {
    const own = fileUses(
      command,
      (word) => context.disk.kindOf(locate(word, folder, context.home).path) === 'folder',
    ).map((use) => ({ ...use, command, folder, ...locate(use.word, folder, context.home) }));
    for (const access of own) accesses.push(access);
    if (programOf(command) !== 'cd') continue;
    const target = checkedWords(command).length === 1 ? context.home : (own[0]?.path ?? folder);
    if (target !== context.cwd) cds.push(command);
    if (cds.length > LIMITS.nesting) {
      throw new PermsError(
        `the command changes folder more than ${LIMITS.nesting} times`,
        'Split it into shorter parts.',
      );
    }
    folder = target;
  }
  const isFolderUncertain = cds.some((cd) => usesCdPath(cd) || cd !== line.parts[0] || !isChained(line));
  // After `cd x; cat .env`, a deny on either `x/.env` or `.env` applies.
  const usesIfCdFails = accesses
    .filter((use) => isFolderUncertain && use.folder !== context.cwd)
    .map((use) => ({ ...use, ...locate(use.word, context.cwd, context.home) }));
  return { accesses, usesIfCdFails, cds, isFolderUncertain };
}

/** Whether the rest of the line runs only if its first command succeeds. */
function isChained({ text }: CommandLine): boolean {
  const bare = outsideQuotes(text);
  return /^[^|&]*&&/.test(bare) && !/[;\n]|\|\|/.test(bare);
}

function locate({ value, pieces }: ShellWord, folder: string, home: string): { path: string; isGlob: boolean } {
  const isGlob = pieces.some(({ kind }) => kind === 'glob');
  const fixed = isGlob ? value.slice(0, value.lastIndexOf('/', value.search(/[*?[(]/)) + 1) : value;
  const path = pieces[0]?.kind === 'home' ? expandHome(fixed, home) : fixed;
  return { path: resolvePath(folder, path), isGlob };
}

/** Linux's PATH_MAX. A longer path cannot be a link. */
const LONGEST_PATH = 4096;

function pathAndTarget(runtime: Runtime, path: string): string[] {
  return path.length > LONGEST_PATH ? [path] : withRealPath(runtime, path);
}

/** The rules that match a use: one list for the path, and another for its target if it is a link. */
function rulesOn(runtime: Runtime, { access, path }: ResolvedUse, verdict: 'allow' | 'deny'): ClaudeRule[][] {
  const tool = access === 'read' ? 'Read' : 'Edit';
  return pathAndTarget(runtime, path).map((each) => pathRulesMatching(runtime, tool, verdict, each));
}

export function denyingRules(runtime: Runtime, use: ResolvedUse): ClaudeRule[] {
  return use.isGlob && use.access !== 'read' ? [] : rulesOn(runtime, use, 'deny').flat();
}

export function writesProtectedPath(runtime: Runtime, use: ResolvedUse): boolean {
  return use.access !== 'read' && !use.isGlob && pathAndTarget(runtime, use.path).some(isProtected);
}

/** A removal that asks in every mode: of the working folder or one above it, of home, or of a top-level folder. */
export function isSweepingRemoval({ context }: Runtime, use: ResolvedUse): boolean {
  const { command, access, word, path, isGlob, folder } = use;
  if (access !== 'write' || !['rm', 'rmdir'].includes(programOf(command))) return false;
  // `rm -r $DIR/*` removes the disk's root if the variable is empty.
  if (!word.literal && word.pieces[0]?.kind === 'variable') return /^\$\{?\w+\}?\/\*?$/.test(word.value);
  if (isGlob && !/(^|\/)\*$/.test(word.value)) return false;
  return isInside(path, context.cwd) || path === folder || path === context.home || path.lastIndexOf('/') === 0;
}

const UNFOLLOWED_CD = 'in a line whose `cd` Claude Code does not follow (it follows a leading `cd ./x &&`)';

/** With CDPATH set, `cd x` may lead anywhere. `cd ./x` does not. */
function usesCdPath(cd: SimpleCommand): boolean {
  return !/^\.{0,2}(\/|$)/.test(checkedWords(cd)[1]?.value ?? '');
}

export function deniesReads(runtime: Runtime): boolean {
  return rulesFor(runtime, 'Read', 'deny').some(({ content = '' }) => !PARAMETER_NAME.test(content));
}

/** Why a use of a file asks even where a rule allows the command. */
export function accessObstacle(
  runtime: Runtime,
  use: ResolvedUse,
  { cds, isFolderUncertain }: LineFiles,
): string | undefined {
  const { access, word, isGlob, path } = use;
  const does = `${access === 'read' ? 'reads' : 'writes'} ${word.value}`;
  if (access !== 'read' && isFolderUncertain) return `${does} ${UNFOLLOWED_CD}`;
  if (cds.some(usesCdPath) && !isAbsolute(word.value) && programOf(use.command) !== 'cd' && deniesReads(runtime)) {
    return `${does} ${UNFOLLOWED_CD}, so the Read denies cannot be checked`;
  }
  if (access !== 'read' && isGlob) return `${does}, a pattern whose files are not known`;
  const isComputed = !word.literal && word.pieces.some(({ kind }) => kind === 'variable' || kind === 'substitution');
  if (isComputed ? access !== 'read' : word.value.includes('$')) {
    return `${does}, which is known only when it runs`;
  }
  const climbs = /(^|\/)\.\.(\/|$)/;
  if (climbs.test(isFolderUncertain ? word.value : word.value.replace(/^(\.\.?(\/|$))+/, ''))) {
    return `${does}, where a link could make .. lead elsewhere`;
  }
  if (rulesOn(runtime, use, 'allow').every((rules) => rules.length > 0)) return undefined;
  if (!pathAndTarget(runtime, path).every((each) => isInWorkingFolder(runtime, each))) {
    return `${does}, which is outside the working folders`;
  }
  return access === 'redirect' && !acceptsEdits(runtime.mode) ? `${does}, which no Edit rule allows` : undefined;
}
