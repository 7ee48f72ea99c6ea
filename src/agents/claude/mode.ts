import { PermsError } from '../../util/errors.ts';
import { nodeAt } from '../../util/json-tree.ts';
import { listed } from '../../util/words.ts';
import { type ClaudeSettings, loadedFiles, settingValue } from './settings.ts';
import type { ClaudeFile } from './settings-file.ts';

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
