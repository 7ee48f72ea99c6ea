import type { Context } from '../../model/agent.ts';
import type { Scope, SourceFile } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { uniqueBy } from '../../util/collections.ts';
import { foldersAbove, joinPath, relativeInside, resolvePath } from '../../util/paths.ts';
import type { ConfigFile } from './config/file.ts';
import { SYSTEM_FOLDER, userFolder } from './locations.ts';
import type { RulesFile } from './rules/rule.ts';
import { type CodexSettings, settingsOf } from './settings.ts';

/** From the lowest precedence to the highest. Each folder from the root down to the start adds a layer. */
function foldersOf(context: Context): [string, Scope][] {
  const start = relativeInside(context.root, context.cwd) ?? '';
  return [
    [SYSTEM_FOLDER, 'managed'],
    [userFolder(context), 'user'],
    ...['', ...foldersAbove(`${start}/`)].map((folder): [string, Scope] => [joinPath(folder, '.codex'), 'project']),
  ];
}

export async function readSettings(
  snapshot: Snapshot,
  context: Context,
  scopes: readonly Scope[],
): Promise<CodexSettings> {
  const [layers, ruleFiles, hookFiles] = [[] as ConfigFile[], [] as RulesFile[], [] as SourceFile[]];
  async function sourcesAt(...paths: string[]): Promise<SourceFile[]> {
    const texts = await Promise.all(paths.map((path) => snapshot.read(path)));
    return paths.flatMap((path, index) => (texts[index] === undefined ? [] : [{ path, text: texts[index] }]));
  }
  async function addLayer(path: string, scope: Scope): Promise<void> {
    for (const source of await sourcesAt(path))
      layers.push((await import('./config/file.ts')).readConfigFile(source, scope));
  }
  const wanted = foldersOf(context).filter(([, scope]) => scopes.includes(scope));
  for (const [folder, scope] of uniqueBy(wanted, ([path]) => resolvePath(context.root, path))) {
    await addLayer(`${folder}/config.toml`, scope);
    const names = (await snapshot.list(`${folder}/rules`)).filter((name) => /.\.rules$/.test(name));
    for (const source of await sourcesAt(...names.map((name) => `${folder}/rules/${name}`)))
      ruleFiles.push(await (await import('./rules/file.ts')).readRulesFile(source, scope));
    hookFiles.push(...(await sourcesAt(`${folder}/hooks.json`)));
  }
  if (scopes.includes('managed')) await addLayer(`${SYSTEM_FOLDER}/managed_config.toml`, 'managed');
  return settingsOf({ layers, ruleFiles, hookFiles });
}
