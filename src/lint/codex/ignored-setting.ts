import { removalOf } from '../../agents/codex/rewrite.ts';
import type { ConfigFile } from '../../agents/codex/settings/file.ts';
import { select } from '../../agents/codex/settings/profile.ts';
import { entriesOf, tomlString, valueAt } from '../../agents/codex/settings/table.ts';
import { USER_ONLY_KEYS } from '../../agents/codex/settings/validate.ts';
import type { Finding } from '../check.ts';
import type { Project } from '../project.ts';
import { type CodexSubject, configFiles, placeIn } from './config-files.ts';
import { isProtective, strayKeys } from './stray-keys.ts';

const LEGACY = 'sandbox_workspace_write';

function* beyondScope(file: ConfigFile): Generator<Finding> {
  if (file.scope !== 'project') return;
  for (const key of USER_ONLY_KEYS.filter((each) => each in file.value)) {
    const isGuard = key === 'profile' && isProtective(valueAt(file.value, ['profiles', String(file.value.profile)]));
    yield {
      agent: 'codex',
      severity: isGuard ? 'error' : 'warning',
      place: placeIn(file, [key], 'key'),
      message: `a file in the repository cannot set ${key}, so Codex passes over it`,
      help: key.startsWith('profile')
        ? 'write the settings that the team needs at the top level of this file'
        : 'move it to ~/.codex/config.toml',
    };
  }
}

function* displacedMode(file: ConfigFile): Generator<Finding> {
  const { sandbox_mode: mode, default_permissions: profile } = file.value;
  const pair = file.placeOf(['sandbox_mode'])?.pair;
  if (typeof mode !== 'string' || typeof profile !== 'string' || !pair) return;
  yield {
    agent: 'codex',
    severity: mode === 'read-only' && profile !== ':read-only' ? 'error' : 'warning',
    place: placeIn(file, ['sandbox_mode'], 'key'),
    message: `default_permissions beats sandbox_mode in one file, so Codex uses the profile ${tomlString(profile)} and not ${tomlString(mode)}`,
    help: 'keep only the one that you mean',
    edits: [removalOf(file.text, pair)],
    // A release from before profiles still reads it.
    isRisky: true,
  };
}

/** Judged by this file and those below it, since a nearer layer is there to override. */
function* unselected({ settings: { layers } }: CodexSubject, file: ConfigFile): Generator<Finding> {
  const { source, isProfile, base } = select(layers.slice(0, layers.indexOf(file) + 1));
  if (!source) return;
  const chosen = `${isProfile ? 'the profile' : 'sandbox_mode'} ${tomlString(String(source.value))}`;
  const options = entriesOf(file.value[LEGACY]).map(([key]) => key);
  // A person's own file also serves projects that choose another mode.
  if (options.length > 0 && (isProfile || (base !== ':workspace' && file.scope !== 'user'))) {
    yield {
      agent: 'codex',
      severity: isProfile || base === ':danger-full-access' ? 'warning' : 'info',
      place: placeIn(file, [LEGACY], 'key'),
      message: `Codex does not read ${LEGACY} under ${chosen}, so ${options.join(' and ')} ${options.length === 1 ? 'has' : 'have'} no effect`,
      help: isProfile
        ? 'say it in the profile: `enabled` in its network table, and "write" entries in its filesystem table'
        : 'remove it, or set sandbox_mode = "workspace-write"',
    };
  }
  const [name] = entriesOf(file.value.permissions)[0] ?? [];
  if (name === undefined || isProfile || file.scope === 'user') return;
  yield {
    agent: 'codex',
    severity: isProtective(file.value.permissions) ? 'error' : 'warning',
    place: placeIn(file, ['permissions', name], 'key'),
    message: `nothing selects the profile ${tomlString(name)}, so Codex uses ${chosen} and none of its entries`,
    help: `write default_permissions = ${tomlString(name)} in place of sandbox_mode`,
  };
}

function* unshared({ lock, snapshot }: Project, subject: CodexSubject): Generator<Finding> {
  for (const file of subject.files) {
    if (!lock?.entries.some((entry) => entry.file === file.path) || snapshot.files.includes(file.path)) continue;
    yield {
      agent: 'codex',
      severity: 'error',
      place: { file, range: { offset: 0, length: 1 } },
      message: `git ignores ${file.path}, so no other clone gets what \`perms init\` wrote there`,
      help: `remove the pattern that \`git check-ignore -v ${file.path}\` shows, and commit the file`,
    };
  }
}

export function* codexFindings(project: Project): Generator<Finding> {
  for (const { subject, file } of configFiles(project)) {
    yield* strayKeys(file);
    yield* beyondScope(file);
    yield* displacedMode(file);
    yield* unselected(subject, file);
  }
  for (const subject of project.codex) yield* unshared(project, subject);
}
