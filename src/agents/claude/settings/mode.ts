// Claude Code's permission modes: which one it starts in, and which allow rules auto mode drops.
import { words } from '../../../patterns/names.ts';
import { matchesWildcard, starPattern } from '../../../patterns/wildcard.ts';
import { PermsError } from '../../../util/errors.ts';
import { nodeAt } from '../../../util/json-tree.ts';
import { nameOf } from '../../../util/paths.ts';
import { listed } from '../../../util/words.ts';
import type { ClaudeFile } from './file.ts';
import { type ClaudeSettings, loadedFiles, settingValue } from './index.ts';
import type { ClaudeRule } from './rule.ts';

export const MODES = ['default', 'acceptEdits', 'dontAsk', 'bypassPermissions', 'auto', 'plan'] as const;
export type Mode = (typeof MODES)[number];

export const MODE_PATH = ['permissions', 'defaultMode'] as const;

export function parseMode(name: string): Mode {
  const mode = name === 'manual' ? 'default' : MODES.find((each) => each === name);
  if (!mode) throw new PermsError(`Claude Code has no mode "${name}"`, `use ${listed(MODES, 'or')}`);
  return mode;
}

/** Whether edits inside the working folders need no rule. */
export function acceptsEdits(mode: Mode): boolean {
  return mode === 'acceptEdits' || mode === 'auto';
}

export function writtenMode(file: ClaudeFile): Mode | undefined {
  const value: unknown = nodeAt(file.tree, MODE_PATH)?.value;
  return value === 'manual' ? 'default' : MODES.find((mode) => mode === value);
}

/** A file in the repository may not choose a mode that skips prompts. */
export function cannotSetMode(file: ClaudeFile): boolean {
  const mode = writtenMode(file);
  return (file.scope === 'project' || file.scope === 'local') && (mode === 'bypassPermissions' || mode === 'auto');
}

/** The file whose mode is in force. */
export function modeSource(settings: ClaudeSettings): ClaudeFile | undefined {
  const setters = loadedFiles(settings).filter(writtenMode);
  const last = setters.at(-1);
  return last && cannotSetMode(last) ? setters.findLast((file) => file.scope === 'user') : last;
}

/** The flag beats the settings, and a mode that the settings disable is skipped. */
export function modeOf(settings: ClaudeSettings, flag: string | undefined): Mode {
  const source = modeSource(settings);
  const isDisabled = (...path: string[]): boolean => settingValue(settings, path) === 'disable';
  const isAvailable = (mode: Mode | undefined): boolean =>
    mode !== undefined &&
    !(mode === 'bypassPermissions' && isDisabled('permissions', 'disableBypassPermissionsMode')) &&
    !(mode === 'auto' && (isDisabled('disableAutoMode') || isDisabled('permissions', 'disableAutoMode')));
  return (
    [flag === undefined ? undefined : parseMode(flag), source && writtenMode(source)].find(isAvailable) ?? 'default'
  );
}

/** Programs that run the code or the command that follows them. */
const INTERPRETERS = words(`
  python pypy py node nodejs deno bun tsx ruby perl php lua awk expect tclsh osascript
  bash sh zsh fish dash ash ksh csh tcsh pwsh powershell cmd busybox
  npx bunx pnpx ssh eval exec source . env xargs parallel sudo doas su pkexec
  nohup timeout time nice watch command setsid script`);

/** Subcommands that do the same. */
const RUNNERS: ReadonlyMap<string, readonly string[]> = new Map([
  ['npm', words('run run-script exec x')],
  ['pnpm', words('run exec dlx')],
  ['yarn', words('run exec dlx')],
  ['bun', words('run x')],
  ['deno', words('run task eval')],
  ['tsx', words('watch')],
]);

/**
 * Auto mode drops the allow rules that would run arbitrary code, such as `Bash(python *)`, so that its classifier sees
 * those commands. Claude Code does not publish the list. This one follows fixtures/verdicts/claude/auto.json.
 */
export function isDroppedInAuto({ verdict, tool, content }: ClaudeRule): boolean {
  if (verdict !== 'allow') return false;
  if (tool === 'Agent') return true;
  if (content === undefined) return tool === 'Bash' || tool === 'PowerShell';
  if (tool !== 'Bash') return false;
  const [first = '', ...rest] = words(content.toLowerCase().replace(/:\*$/, ' *'));
  const name = nameOf(first);
  if (name.includes('*')) return INTERPRETERS.some((each) => matchesWildcard(starPattern(name), each));
  const program = name.replace(/(?<=[a-z])[\d.]*(\.exe)?$/, '');
  return (INTERPRETERS.includes(program) && runsAnyCode(program, rest)) || runsAnyTask(program, rest);
}

/** True for `node *` and `node --test`. False for `node scripts/a.js *`, which names the code that it runs. */
function runsAnyCode(program: string, args: readonly string[]): boolean {
  const [first, module = ''] = args;
  if (first === undefined) return true;
  if (program === 'python' && (first === '-m' || first === '-c')) {
    const isDottedModule = first === '-m' && /^\w+(\.\w+)+$/.test(module);
    return !isDottedModule && args.some((arg) => arg.includes('*'));
  }
  return first.startsWith('-') || (first.includes('*') && !/^[\w-]+\//.test(first));
}

/**
 * True for `npm run *` and `npm run -s test`. False for `npm run test *`, which names its task, and for `npm *`, which
 * Claude Code keeps although it is wider.
 */
function runsAnyTask(program: string, args: readonly string[]): boolean {
  const firstOperand = args.findIndex((arg) => !arg.startsWith('-'));
  const [subcommand = '*', task] = args.slice(Math.max(0, firstOperand));
  const isRunner = RUNNERS.get(program)?.some((runner) => matchesWildcard(starPattern(subcommand), runner)) ?? false;
  return isRunner && subcommand !== '*' && (task === undefined || /^[-*]/.test(task));
}
