// What `perms init` reads and says that is particular to Claude Code.

import type { InitOutcome, InitSupport, McpServers } from '../../../model/init.ts';
import { locationOf, mcpServerOf } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { hasFile } from '../../../repo/listing.ts';
import { jsonValue, nodeAt, parseJson, propertiesOf } from '../../../util/json-tree.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { count, listed, sample } from '../../../util/words.ts';
import { type ClaudeSettings, isSandboxOn, settingValue } from '../settings/index.ts';
import { MCP_FILE } from '../settings/locations.ts';
import { openToNewFiles, sandboxGaps } from './sandbox-gaps.ts';

async function servers(_settings: ClaudeSettings, snapshot: Snapshot, isLocal: boolean): Promise<McpServers> {
  // An ignored file is one person's, and the team's rules must be the same on every machine.
  const text = isLocal || hasFile(snapshot.files, MCP_FILE) ? await snapshot.read(MCP_FILE) : undefined;
  if (text === undefined) return { servers: [], warnings: [] };
  const file = { path: MCP_FILE, text };
  refuseLargeSettings(file);
  const { tree, errors } = parseJson(file, 'jsonc');
  return {
    servers: propertiesOf(nodeAt(tree, ['mcpServers'])).map(({ name, value }) =>
      mcpServerOf(MCP_FILE, name, errors.length > 0 ? undefined : jsonValue(value)),
    ),
    warnings: errors
      .slice(0, 1)
      .map(
        ({ range, message }) =>
          `${locationOf({ file, range })} has ${message}, so a server there may lack its gate. Mend it, and run \`perms init\` again.`,
      ),
  };
}

/** What becomes of a scope in acceptEdits and auto, where an edit that no rule matches runs unasked. */
function modeText({ rules, mode, openWithoutPrompts, isLocal, isScoped }: InitOutcome): string | undefined {
  if (!isScoped) return undefined;
  const asks = rules.filter(({ origin }) => origin === 'unattended').length;
  const held = `${count(asks, 'ask rule')} hold${asks === 1 ? 's' : ''} the scope in every mode`;
  if (!mode)
    return `${asks > 0 ? held : 'The rules hold the scope in every mode'}. In acceptEdits or auto, shell writes, git-ignored files and some new files still go unasked.`;
  const start = `Starts in ${mode} mode, in place of ${isLocal ? 'your' : "each person's"} own.`;
  if (asks > 0) return `${start} ${held}, but not against shell writes.`;
  const open = openWithoutPrompts > 0 ? `${count(openWithoutPrompts, 'file')} outside the scope` : 'new files';
  return `${start} Switched to acceptEdits or auto, it edits ${open} unasked; \`--unattended\` closes that.`;
}

function scriptsText({ sandbox, sandboxGaps: gaps, isLocal }: InitOutcome): string {
  if (!sandbox) {
    const remedy = gaps
      ? 'The config asks for the sandbox, but your own settings turn it off.'
      : '`--sandbox` holds it.';
    return `A script that Claude Code runs can get past every path rule. ${remedy}`;
  }
  const lead = gaps?.length
    ? `Your own settings leave ${count(gaps.length, 'gap')} in the sandbox; see the warnings. Otherwise it`
    : 'The sandbox';
  const { autoAllow, writable, openToNewFiles } = sandbox;
  const prompts = autoAllow
    ? 'Most commands now run unasked. Gates still ask, but do not see into a script.'
    : 'They can still write what only asks.';
  const open = [
    writable.length > 0 && count(writable.length, 'denied file'),
    // One person's rules begin with the checkout's whole path.
    openToNewFiles.length > 0 && `new files that match ${isLocal ? 'a deny with a glob' : sample(openToNewFiles, 2)}`,
  ].filter((each) => each !== false);
  return `${lead} holds them to the denies${open.length > 0 ? `, except for ${listed(open)}` : ''}. ${prompts} Linux needs bubblewrap and socat, and a container needs sandbox.enableWeakerNestedSandbox.`;
}

export const init: InitSupport<ClaudeSettings> = {
  servers,
  sandboxGaps,
  sandboxState(settings) {
    if (!isSandboxOn(settings)) return undefined;
    const autoAllow = settingValue(settings, ['sandbox', 'autoAllowBashIfSandboxed']) === true;
    return { autoAllow, openToNewFiles: openToNewFiles(settings) };
  },
  limitsText(outcome, losses) {
    const loading = outcome.isLocal
      ? 'These rules hold from any subfolder, but name this checkout: run this again after moving it.'
      : `These rules load only when Claude Code starts at the root${outcome.hasStartFolders ? ' or in a start folder' : ''}, and allows only once you trust the folder.`;
    const modes = outcome.isScoped
      ? ''
      : " Ask and deny rules hold in every mode; each person's own mode decides the rest.";
    return { title: 'Limits', lines: [loading + modes, ...losses] };
  },
  scriptsText,
  modeText,
  modeRemovedText:
    "Claude Code now starts in each person's own mode. In auto or acceptEdits, edits that no rule matches run unasked.",
};
