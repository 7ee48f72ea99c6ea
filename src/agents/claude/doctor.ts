// What has to hold on this machine for Claude Code to obey its settings.
import type { Diagnosis, Examination } from '../../model/agent.ts';
import { readDiskFile } from '../../repo/disk.ts';
import { PermsError } from '../../util/errors.ts';
import { onPath, sandboxDiagnosis } from '../shared/doctor.ts';
import { recordOf } from '../shared/log-fields.ts';
import { type ClaudeSettings, isSandboxOn, settingValue } from './settings/index.ts';
import { PROJECT_FILE } from './settings/locations.ts';

function parseState(path: string, text = '{}'): Record<string, unknown> {
  try {
    return recordOf(JSON.parse(text.trim() || '{}'));
  } catch {
    throw new PermsError(`${path} is not valid JSON`, 'mend it, or start Claude Code once so that it does');
  }
}

function trust({ session: { context } }: Examination<ClaudeSettings>): Diagnosis {
  const { root, cwd, home, userFolders } = context;
  const path = `${userFolders?.claude ?? home}/.claude.json`;
  const projects = recordOf(parseState(path, readDiskFile(path)).projects);
  if ([root, cwd].some((folder) => recordOf(projects[folder]).hasTrustDialogAccepted === true))
    return { check: 'trust', status: 'ok', message: 'The folder is trusted.' };
  const change = (text: string | undefined): string => {
    const state = parseState(path, text);
    const own = { ...recordOf(projects[root]), hasTrustDialogAccepted: true };
    return `${JSON.stringify({ ...state, projects: { ...recordOf(state.projects), [root]: own } }, null, 2)}\n`;
  };
  return {
    check: 'trust',
    status: 'fail',
    message:
      'The folder is not trusted, so every allow rule is ignored. A headless run has those calls refused, and still exits 0.',
    remedy: 'Start `claude` here and accept its dialog, or run `perms doctor --trust`.',
    trust: { path, change },
  };
}

function start({ session: { settings, context, folder } }: Examination<ClaudeSettings>): Diagnosis {
  const isLoaded = settings.files.some(({ scope }) => scope === 'project');
  if (folder === '' || isLoaded || !context.disk.kindOf(`${context.root}/${PROJECT_FILE}`))
    return {
      check: 'start',
      status: 'ok',
      message: `It starts in ${folder === '' ? "the repository's root" : folder}.`,
    };
  return {
    check: 'start',
    status: 'fail',
    message: `Started in ${folder}, it loads none of the root's ${PROJECT_FILE}.`,
    remedy: 'Start it at the repository\'s root, or add the folder to "startFolders" and run `perms init`.',
  };
}

async function sandbox({ session: { settings }, run }: Examination<ClaudeSettings>): Promise<Diagnosis[]> {
  if (!isSandboxOn(settings) || process.platform !== 'linux') return [];
  const missing = ['bwrap', 'socat'].filter((program) => !onPath(program));
  if (missing.length > 0) {
    const message = `The sandbox cannot start without ${missing.join(' and ')}.`;
    return [{ check: 'sandbox', status: 'fail', message, remedy: 'Install the packages bubblewrap and socat.' }];
  }
  const isNested = settingValue(settings, ['sandbox', 'enableWeakerNestedSandbox']) === true;
  const args = [
    '--ro-bind',
    '/',
    '/',
    '--unshare-user',
    '--unshare-pid',
    '--unshare-net',
    ...(isNested ? [] : ['--proc', '/proc']),
  ];
  const remedy = 'Allow unprivileged user namespaces. In a container, also set sandbox.enableWeakerNestedSandbox.';
  return [await sandboxDiagnosis({ ...run, binary: 'bwrap' }, args, remedy)];
}

export async function diagnose(examination: Examination<ClaudeSettings>): Promise<Diagnosis[]> {
  return [start(examination), trust(examination), ...(await sandbox(examination))];
}
