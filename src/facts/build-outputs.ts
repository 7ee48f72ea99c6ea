// The folders that builds and tests write, which must be writable in a sandbox.

import ignore, { type Ignore } from 'ignore';
import { CACHE_ROOT } from '../catalog/build-tools.ts';
import type { Build } from '../model/builds.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isCostly } from '../repo/git-process.ts';
import { hasFile, hasFolder } from '../repo/listing.ts';
import { getOrCreate } from '../util/collections.ts';
import { joinPath, nameOf, parentOf, relativeInside } from '../util/paths.ts';
import { findToolProjects, foldersUpFrom } from './builds.ts';
import { textOrEmpty } from './file-kind.ts';

const OUTPUT_FOLDER =
  /^(dist|build|out|target|tmp|obj|bin|\.(next|nuxt|svelte-kit|turbo|cache|gradle|tox|pytest_cache|mypy_cache|ruff_cache))$/;

/** Ignored folders that builds and tests write, and that stay read-only until the team pins them. */
export async function closedOutputFolders(snapshot: Snapshot, canWrite: (path: string) => boolean): Promise<string[]> {
  return (await snapshot.ignored())
    .flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []))
    .filter((folder) => OUTPUT_FOLDER.test(nameOf(folder)) && !canWrite(`${folder}/x`));
}

/** Reads the committed `.gitignore` files itself. Git would also apply personal excludes, which other clones lack. */
function ignoredByTeam(snapshot: Snapshot): (folder: string) => Promise<boolean> {
  const lists = new Map<string, Promise<Ignore>>();
  const read = async (path: string): Promise<Ignore> => {
    const text = hasFile(snapshot.files, path) ? await textOrEmpty(snapshot, path) : '';
    return ignore({ ignorecase: false }).add(text.split(/\r?\n/).filter((line) => !isCostly(line)));
  };
  return async (folder) => {
    for (const above of foldersUpFrom(parentOf(folder))) {
      const list = await getOrCreate(lists, above, () => read(joinPath(above, '.gitignore')));
      const path = relativeInside(above, folder);
      // Asking about a file in it also finds a pattern such as `/tmp/*`.
      if (list.ignores(`${path}/any`)) return true;
      if (list.test(`${path}/`).unignored) return false;
    }
    return false;
  };
}

/** A package with no `node_modules` of its own uses one further up. */
function withHoisted({ files }: Snapshot, path: string): string[] {
  const [, folder, rest] = /^(.*)\/(node_modules\/.*)$/.exec(path) ?? [];
  if (!folder || !rest) return [path];
  return foldersUpFrom(folder)
    .filter((each) => hasFile(files, joinPath(each, 'package.json')))
    .map((each) => joinPath(each, rest));
}

export async function findBuilds(snapshot: Snapshot): Promise<Build[]> {
  const isIgnored = ignoredByTeam(snapshot);
  const builds: Build[] = [];
  for (const { tool, outputs: written, envFiles } of await findToolProjects(snapshot)) {
    const outputs: string[] = [];
    for (const path of written.flatMap((each) => withHoisted(snapshot, each))) {
      const isTracked = hasFolder(snapshot.files, path) || hasFile(snapshot.files, path);
      if (!isTracked && (await isIgnored(path))) outputs.push(path);
    }
    builds.push({
      tool: tool.name,
      variables: Object.fromEntries(
        (tool.caches ?? []).map(({ variable, name }) => [variable, `${CACHE_ROOT}/${name}`]),
      ),
      outputs,
      emptiesOutputs: tool.emptiesOutputs ?? false,
      envFiles,
      publicFile: tool.publicFile,
      listens: tool.listens ?? false,
    });
  }
  return builds;
}
