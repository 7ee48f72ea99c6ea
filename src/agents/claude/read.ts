import type { Context } from '../../model/agent.ts';
import { SCOPES, type Scope } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { joinPath, relativeInside } from '../../util/paths.ts';
import { LOCAL_FILE, MANAGED_FOLDER, PROJECT_FILE, userFolder } from './locations.ts';
import { type ClaudeSettings, settingsOf } from './settings.ts';
import { type ClaudeFile, parseSettingsFile } from './settings-file.ts';

export async function readSettings(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
): Promise<ClaudeSettings> {
  const files: ClaudeFile[] = [];
  for (const scope of SCOPES.filter((each) => scopes.includes(each))) {
    for (const path of await pathsOf(scope, snapshot, context)) {
      const text = await snapshot.read(path);
      if (text !== undefined) files.push(parseSettingsFile({ path, text }, scope));
    }
  }
  return settingsOf(files);
}

async function pathsOf(scope: Scope, snapshot: Snapshot, context: Context): Promise<string[]> {
  const start = relativeInside(context.root, context.cwd) ?? context.cwd;
  switch (scope) {
    case 'user':
      return [`${userFolder(context)}/settings.json`];
    case 'project':
      return [joinPath(start, PROJECT_FILE)];
    case 'local':
      // The root's local file loads from every subfolder; its shared file does not.
      return [...new Set([joinPath(start, LOCAL_FILE), LOCAL_FILE])];
    case 'managed': {
      const dropIns = `${MANAGED_FOLDER}/managed-settings.d`;
      const names = (await snapshot.list(dropIns)).filter((name) => /^[^.].*\.json$/.test(name));
      return [`${MANAGED_FOLDER}/managed-settings.json`, ...names.map((name) => `${dropIns}/${name}`)];
    }
  }
}
