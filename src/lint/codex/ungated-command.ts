import { settingAt } from '../../agents/codex/settings/profile.ts';
import type { Place } from '../../model/settings.ts';
import { commandLine } from '../../shell/word.ts';
import { commandRulesIn, someCommandsOf } from './command-rules.ts';
import type { CodexSubject } from './config-files.ts';

/** The command lines that the allow rules spell out. */
export function allowedStems(subject: CodexSubject): string[] {
  return commandRulesIn(subject)
    .filter(({ verdict }) => verdict === 'allow')
    .flatMap(({ pattern }) => someCommandsOf(pattern).map(commandLine));
}

/** The setting that gives the network to commands that no rule matches, if it stands in a file to report on. */
export function networkSetting({ settings, files }: CodexSubject): Place | undefined {
  const { layers, selection } = settings;
  const keys = selection.isProfile
    ? selection.chain.map((name) => ['permissions', name, 'network', 'enabled'])
    : [['sandbox_workspace_write', 'network_access']];
  const setting =
    selection.base === ':danger-full-access'
      ? selection.source
      : keys.map((each) => settingAt(layers, each)).find(Boolean);
  return setting?.value && files.some(({ path }) => path === setting.file.path) ? setting : undefined;
}
