import { nameOf } from '../../core/paths.ts';
import type { Snapshot } from '../../core/snapshot.ts';

const OUTPUT_FOLDER =
  /^(dist|build|out|target|tmp|obj|bin|\.(next|nuxt|svelte-kit|turbo|cache|gradle|tox|pytest_cache|mypy_cache|ruff_cache))$/;

/** Ignored folders that builds and tests write, which a sandbox holds shut until the team pins them. */
export async function outputFolders(snapshot: Snapshot, canWrite: (path: string) => boolean): Promise<string[]> {
  return (await snapshot.ignored())
    .flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : []))
    .filter((folder) => OUTPUT_FOLDER.test(nameOf(folder)) && !canWrite(`${folder}/x`));
}
