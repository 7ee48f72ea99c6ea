// What has to hold on this machine for Codex to obey its settings.
import type { Diagnosis, Examination } from '../../model/agent.ts';
import { locationOf } from '../../model/settings.ts';
import { count } from '../../util/words.ts';
import { onPath, sandboxDiagnosis } from '../shared/doctor.ts';
import { isShifted } from './caveats.ts';
import { sandboxOf } from './decide/sandbox.ts';
import { trustOfHooks, trustTable } from './settings/hook-trust.ts';
import type { CodexSettings } from './settings/index.ts';
import { userFolder } from './settings/locations.ts';
import { settingAt } from './settings/profile.ts';

type Here = Examination<CodexSettings>;

function appending({ session }: Here, tables: readonly string[]): Diagnosis['trust'] {
  const path = `${userFolder(session.context)}/config.toml`;
  return tables.length > 0 ? { path, change: (text = '') => `${text}\n${tables.join('\n')}` } : undefined;
}

function trust(here: Here): Diagnosis {
  const { settings, context } = here.session;
  const personal = settings.layers.filter(({ scope }) => scope !== 'project');
  const level = [context.cwd, context.root]
    .map((folder) => settingAt(personal, ['projects', folder, 'trust_level']))
    .find(Boolean);
  if (level?.value === 'trusted') return { check: 'trust', status: 'ok', message: 'The project is trusted.' };
  const isListed = settingAt(personal, ['projects', context.root]) !== undefined;
  return {
    check: 'trust',
    status: 'fail',
    message: 'The project is not trusted, so none of its settings, rules or hooks load.',
    remedy: level
      ? `Set trust_level to "trusted" at ${locationOf(level)}.`
      : 'Start `codex` here and trust the project, or run `perms doctor --trust`.',
    trust: appending(here, isListed ? [] : [`[projects.${JSON.stringify(context.root)}]\ntrust_level = "trusted"\n`]),
  };
}

function hookTrust(here: Here): Diagnosis[] {
  const hooks = trustOfHooks(here.session.settings, here.session.context);
  const skipped = hooks.filter(({ isTrusted }) => !isTrusted);
  if (hooks.length === 0) return [];
  if (skipped.length === 0) return [{ check: 'hook-trust', status: 'ok', message: 'Every hook is trusted.' }];
  // Only a person may trust a hook that perms did not write.
  const trustable = skipped.filter(({ isOwn, isListed }) => isOwn && !isListed);
  return [
    {
      check: 'hook-trust',
      status: 'fail',
      message: `${count(skipped.length, 'hook is', 'hooks are')} not trusted or switched off, and \`codex exec\` skips such a hook without a word.`,
      remedy: `Review them with /hooks in Codex${trustable.length === skipped.length ? ', or run `perms doctor --trust`' : ''}.`,
      trust: appending(here, trustable.map(trustTable)),
    },
  ];
}

function start({ session: { settings, context, folder } }: Here): Diagnosis {
  return isShifted(settings, context)
    ? {
        check: 'start',
        status: 'fail',
        message: `Started in ${folder}, it counts the profile's paths from there.`,
        remedy: 'Start it at the repository\'s root, or add the folder to "startFolders" and run `perms init`.',
      }
    : { check: 'start', status: 'ok', message: `It starts in ${folder === '' ? "the repository's root" : folder}.` };
}

export async function diagnose(here: Here): Promise<Diagnosis[]> {
  const { session, run } = here;
  const isTried =
    sandboxOf(session.settings, session.context).isOn && process.platform !== 'win32' && onPath(run.binary);
  const remedy = 'On Linux, install bubblewrap and allow unprivileged user namespaces.';
  return [
    start(here),
    trust(here),
    ...hookTrust(here),
    ...(isTried ? [await sandboxDiagnosis(run, ['sandbox', '--'], remedy)] : []),
  ];
}
