// What a person should know before trusting a verdict for Claude Code, such as that a settings file does not load.

import type { Context, Decision } from '../../model/agent.ts';
import { locationOf } from '../../model/settings.ts';
import { firstFaults } from '../shared/settings.ts';
import { runtimeOf } from './decide/runtime.ts';
import type { ClaudeSettings } from './settings/index.ts';
import { PROJECT_FILE } from './settings/locations.ts';
import { modeSource } from './settings/mode.ts';

export function caveats(settings: ClaudeSettings, context: Context, decisions?: readonly Decision[]): string[] {
  const modeMatters =
    decisions?.some(({ verdict, rule, isByHook }) => verdict === 'ask' && !isByHook && rule?.verdict !== 'ask') ?? true;
  const dropped = firstFaults(settings.files).map(
    (fault) => `Claude Code drops all of ${fault.file.path}. At ${locationOf(fault)}: ${fault.message}.`,
  );
  const missesRoot =
    !settings.files.some(({ scope }) => scope === 'project') &&
    context.cwd !== context.root &&
    context.disk.kindOf(`${context.root}/${PROJECT_FILE}`) === 'file';
  const { mode } = runtimeOf(settings, context);
  const source = context.mode === undefined ? modeSource(settings) : undefined;
  return [
    ...dropped,
    ...(missesRoot ? [`Started in this folder, Claude Code does not load the root's ${PROJECT_FILE}.`] : []),
    ...(source && mode !== 'default' ? [`${source.path} starts Claude Code in ${mode} mode.`] : []),
    ...(source || context.mode || !modeMatters
      ? []
      : [
          'No defaultMode is set, so this assumes the default mode. With some subscriptions, Claude Code starts in auto mode.',
        ]),
  ];
}
