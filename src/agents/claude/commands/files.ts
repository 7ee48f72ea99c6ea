import type { SimpleCommand } from '../../../shell/split.ts';
import type { ShellWord } from '../../../shell/word.ts';
import { PermsError } from '../../../util/errors.ts';
import { LIMITS } from '../../../util/limits.ts';
import { isAbsolute, isInside, resolvePath } from '../../../util/paths.ts';
import { acceptsEdits } from '../mode.ts';
import { pathRulesMatching } from '../paths/match.ts';
import { isProtected } from '../paths/protected.ts';
import type { ClaudeRule } from '../rule.ts';
import { isInWorkingFolder, rulesFor, type Session } from '../session.ts';
import { checkedWords, type FileUse, fileUses, programOf } from './file-use.ts';
import { type CommandLine, outsideQuotes } from './line.ts';

/** A use of a file, placed on the disk. */
export interface Access extends FileUse {
  readonly command: SimpleCommand;
  /** Absolute. For a glob, the folder that it searches. */
  readonly path: string;
  readonly isGlob: boolean;
  /** The folder that the command runs in. */
  readonly folder: string;
}

export interface LineFiles {
  readonly accesses: readonly Access[];
  /** The same uses, were a doubtful `cd` to fail. */
  readonly unmoved: readonly Access[];
  /** The `cd` commands that lead anywhere but where the agent already is. */
  readonly moves: readonly SimpleCommand[];
  /** Whether Claude Code is unsure in which folder the commands run. */
  readonly isAdrift: boolean;
}

export function filesOf({ context }: Session, line: CommandLine): LineFiles {
  const accesses: Access[] = [];
  const moves: SimpleCommand[] = [];
  let folder = context.cwd;
  for (const command of line.parts) {
    const own = fileUses(
      command,
      (word) => context.disk.kindOf(locate(word, folder, context.home).path) === 'folder',
    ).map((use) => ({ ...use, command, folder, ...locate(use.word, folder, context.home) }));
    for (const access of own) accesses.push(access);
    if (programOf(command) !== 'cd') continue;
    const target = checkedWords(command).length === 1 ? context.home : (own[0]?.path ?? folder);
    if (target !== context.cwd) moves.push(command);
    if (moves.length > LIMITS.nesting) {
      throw new PermsError(
        `the command changes folder more than ${LIMITS.nesting} times`,
        'Split it into shorter parts.',
      );
    }
    folder = target;
  }
  const isAdrift = moves.some((move) => isSearched(move) || move !== line.parts[0] || !isChained(line));
  // A path that is denied as seen from either folder is then denied.
  const unmoved = accesses
    .filter((use) => isAdrift && use.folder !== context.cwd)
    .map((use) => ({ ...use, ...locate(use.word, context.cwd, context.home) }));
  return { accesses, unmoved, moves, isAdrift };
}

/** Whether the rest of the line runs only if its first command succeeds. */
function isChained({ text }: CommandLine): boolean {
  const bare = outsideQuotes(text);
  return /^[^|&]*&&/.test(bare) && !/[;\n]|\|\|/.test(bare);
}

function locate({ value, pieces }: ShellWord, folder: string, home: string): { path: string; isGlob: boolean } {
  const isGlob = pieces.some(({ kind }) => kind === 'glob');
  const fixed = isGlob ? value.slice(0, value.lastIndexOf('/', value.search(/[*?[(]/)) + 1) : value;
  const path = pieces[0]?.kind === 'home' ? fixed.replace(/^~(?=\/|$)/, () => home) : fixed;
  return { path: resolvePath(folder, path), isGlob };
}

/** No system follows a longer path. */
const LONGEST_PATH = 4096;

function endsOf(session: Session, path: string): string[] {
  if (path.length > LONGEST_PATH) return [path];
  return [...new Set([path, session.context.disk.realPath(path)])];
}

function toolOf({ access }: Access): 'Read' | 'Edit' {
  return access === 'read' ? 'Read' : 'Edit';
}

export function pathRules(session: Session, use: Access, verdict: 'deny' | 'ask'): ClaudeRule[] {
  if (use.isGlob && use.access !== 'read') return [];
  return endsOf(session, use.path).flatMap((path) => pathRulesMatching(session, toolOf(use), verdict, path));
}

export function pathAllowRule(session: Session, use: Access): ClaudeRule | undefined {
  const rules = endsOf(session, use.path).map((path) => pathRulesMatching(session, toolOf(use), 'allow', path)[0]);
  return rules.every(Boolean) ? rules[0] : undefined;
}

export function writesProtectedPath(session: Session, use: Access): boolean {
  return use.access !== 'read' && !use.isGlob && endsOf(session, use.path).some(isProtected);
}

/** A removal that asks in every mode: of the working folder or one above it, of home, or of a top-level folder. */
export function isSweepingRemoval({ context }: Session, use: Access): boolean {
  const { command, access, word, path, isGlob, folder } = use;
  if (access !== 'write' || !['rm', 'rmdir'].includes(programOf(command))) return false;
  // An empty variable would leave the root.
  if (!word.literal && word.pieces[0]?.kind === 'variable') return /^\$\{?\w+\}?\/\*?$/.test(word.value);
  if (isGlob && !/(^|\/)\*$/.test(word.value)) return false;
  return isInside(path, context.cwd) || path === folder || path === context.home || path.lastIndexOf('/') === 0;
}

const ADRIFT = 'in a line whose `cd` Claude Code does not follow (it follows a leading `cd ./x &&`)';

/** CDPATH could send a `cd` to a bare name anywhere. */
function isSearched(move: SimpleCommand): boolean {
  return !/^\.{0,2}(\/|$)/.test(checkedWords(move)[1]?.value ?? '');
}

export function deniesReads(session: Session): boolean {
  return rulesFor(session, 'Read', 'deny').length > 0;
}

/** Why a use of a file asks even where a rule allows the command. */
export function accessObstacle(session: Session, use: Access, { moves, isAdrift }: LineFiles): string | undefined {
  const { access, word, isGlob, path } = use;
  const does = `${access === 'read' ? 'reads' : 'writes'} ${word.value}`;
  if (access !== 'read' && isAdrift) return `${does} ${ADRIFT}`;
  if (moves.some(isSearched) && !isAbsolute(word.value) && programOf(use.command) !== 'cd' && deniesReads(session)) {
    return `${does} ${ADRIFT}, so the Read denies cannot be checked`;
  }
  if (access !== 'read' && isGlob) return `${does}, a pattern whose files are not known`;
  const isComputed = !word.literal && word.pieces.some(({ kind }) => kind === 'variable' || kind === 'substitution');
  if (isComputed ? access !== 'read' : word.value.includes('$')) {
    return `${does}, which is known only when it runs`;
  }
  const climbs = /(^|\/)\.\.(\/|$)/;
  if (climbs.test(isAdrift ? word.value : word.value.replace(/^(\.\.?(\/|$))+/, ''))) {
    return `${does}, where a link could make .. lead elsewhere`;
  }
  if (pathAllowRule(session, use)) return undefined;
  if (!endsOf(session, path).every((end) => isInWorkingFolder(session, end))) {
    return `${does}, which is outside the working folders`;
  }
  return access === 'redirect' && !acceptsEdits(session.mode) ? `${does}, which no Edit rule allows` : undefined;
}
