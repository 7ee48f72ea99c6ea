// What a person should know before trusting a verdict for Codex, such as that a fault drops every command rule.

import type { Context } from '../../model/agent.ts';
import { locationOf } from '../../model/settings.ts';
import { nameOf, parentOf, resolvePath } from '../../util/paths.ts';
import { firstFaults } from '../shared/settings.ts';
import { grantsOver } from './decide/paths.ts';
import { sandboxOf } from './decide/sandbox.ts';
import type { CodexSettings } from './settings/index.ts';
import { REQUIREMENTS_FILE, SYSTEM_FOLDER } from './settings/locations.ts';
import { settingAt } from './settings/profile.ts';

function trustCaveat({ layers, files }: CodexSettings, { root, cwd }: Context): string[] {
  const personal = layers.filter(({ scope }) => scope !== 'project');
  const level = [cwd, root].map((folder) => settingAt(personal, ['projects', folder, 'trust_level'])).find(Boolean);
  if (level?.value !== 'untrusted' || !files.some(({ scope }) => scope === 'project')) return [];
  return [
    `${locationOf(level)} marks this project as untrusted, so Codex loads none of its settings. This assumes that it does.`,
  ];
}

/** On Linux the sandbox fails to start if a rule grants a single file, or protects a symbolic link. */
function brokenSandboxCaveats(settings: CodexSettings, context: Context): string[] {
  const { disk } = context;
  const { grants } = sandboxOf(settings, context);
  return [...grants.values()].flatMap(([grant]) => {
    if (!grant?.rule || grant.path === '') return [];
    const { path, access, rule } = grant;
    const isLink = disk.realPath(path) !== resolvePath(disk.realPath(resolvePath(path, '..')), nameOf(path));
    const isInWritable = grantsOver(grants, parentOf(path))[0]?.access === 'write';
    const flaw =
      access === 'write'
        ? disk.kindOf(path) === 'file' && 'grants one file'
        : isLink && (access === 'deny' || isInWritable) && 'names a symbolic link';
    return flaw ? [`${rule.text} at ${locationOf(rule)} ${flaw}, which breaks every sandboxed command on Linux.`] : [];
  });
}

/** Whether a project's path rules were written for a folder above the one in which Codex starts. */
export function isShifted({ pathRules }: CodexSettings, { root, cwd }: Context): boolean {
  return pathRules.some(
    ({ file, root: table }) =>
      table?.endsWith('_roots') && file.scope === 'project' && resolvePath(root, `${file.path}/../..`) !== cwd,
  );
}

export function caveats(settings: CodexSettings, context: Context): string[] {
  const dropped = firstFaults(settings.ruleFiles).map(
    (fault) => `Codex drops every command rule. At ${locationOf(fault)}: ${fault.message}.`,
  );
  const requirements = `${SYSTEM_FOLDER}/${REQUIREMENTS_FILE}`;
  const reviewer = settingAt(settings.layers, ['approvals_reviewer']);
  return [
    ...dropped,
    ...trustCaveat(settings, context),
    ...brokenSandboxCaveats(settings, context),
    ...(isShifted(settings, context)
      ? ["Started in this folder, Codex counts the profile's paths from here, not from the root."]
      : []),
    ...(reviewer && reviewer.value !== 'user'
      ? [`${locationOf(reviewer)} has a model answer Codex's prompts, so "ask" may never reach a person.`]
      : []),
    ...(context.disk.kindOf(requirements) ? [`${requirements} may limit Codex further. It is not analysed.`] : []),
  ];
}
