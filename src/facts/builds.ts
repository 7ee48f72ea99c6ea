// Finds the repository's projects for each build tool of the catalog, with the paths that they need in a sandbox.
import { posix } from 'node:path';
import { BUILD_TOOLS, type BuildTool } from '../catalog/build-tools.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { words } from '../patterns/names.ts';
import { filesNamed, hasFile } from '../repo/listing.ts';
import { cachedFor } from '../util/collections.ts';
import { foldersAbove, isAbsolute, joinPath, parentOf, resolvePath } from '../util/paths.ts';
import { isNonProductionFolder, textOrEmpty } from './file-kind.ts';

/** Paths count from the repository's root. */
export interface ToolProject {
  readonly tool: BuildTool;
  readonly folder: string;
  readonly outputs: readonly string[];
  /** The env files that exist. */
  readonly envFiles: readonly string[];
}

/** A folder and those above it, the nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return ['', ...foldersAbove(`${folder}/`)].reverse();
}

/** Vite reads none from the project's folder if its config sets `envDir`. */
async function envFilesOf(snapshot: Snapshot, tool: BuildTool, folder: string): Promise<string[]> {
  const present = words(tool.envFiles)
    .map((name) => joinPath(folder, name))
    .filter((path) => snapshot.kindOf(resolvePath(snapshot.root, path)) === 'file');
  if (present.length === 0) return [];
  const configs = words('vite{st,}.config.{ts,mts,js,mjs,cts,cjs}').map((name) => joinPath(folder, name));
  const config = configs.find((path) => hasFile(snapshot.files, path));
  return config && /\benvDir\s*:/.test(await textOrEmpty(snapshot, config)) ? [] : present;
}

async function projectAt(snapshot: Snapshot, tool: BuildTool, sign: string): Promise<ToolProject[]> {
  const folder = parentOf(sign);
  const text = tool.text || tool.outputSetting ? await textOrEmpty(snapshot, sign) : '';
  if (tool.text && !tool.text.test(text)) return [];
  if (tool.packageText && !tool.packageText.test(await textOrEmpty(snapshot, joinPath(folder, 'package.json'))))
    return [];
  const named = tool.outputSetting?.exec(text)?.[1];
  const outputs = (named ? [named] : words(tool.outputs))
    .filter((path) => !isAbsolute(path))
    .map((path) => posix.join(folder, path).replace(/\/$/, ''))
    .filter((path) => !/^\.\.?(\/|$)/.test(path));
  return [{ tool, folder, outputs, envFiles: await envFilesOf(snapshot, tool, folder) }];
}

/** Projects among examples, fixtures and vendored code are left out. */
export const findToolProjects = cachedFor(async (snapshot: Snapshot): Promise<ToolProject[]> => {
  const projects: ToolProject[] = [];
  for (const tool of BUILD_TOOLS) {
    const signs = filesNamed(snapshot.files, words(tool.signs)).filter((path) => !isSample(path));
    for (const sign of signs) projects.push(...(await projectAt(snapshot, tool, sign)));
  }
  return projects;
});

/** A .NET solution keeps real projects under `tests/`. */
function isSample(path: string): boolean {
  return !path.endsWith('proj') && parentOf(path).split('/').some(isNonProductionFolder);
}
