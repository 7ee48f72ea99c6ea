import type { Snapshot } from '../../model/snapshot.ts';
import { groupBy } from '../../util/collections.ts';
import { foldersAbove, nameOf, parentOf } from '../../util/paths.ts';
import { isForeign } from './folders.ts';
import { STACKS } from './stacks.ts';

/** Shell commands, to run from the root, that make reports for these files. The one that measures most is first. */
export async function coverageCommands(snapshot: Snapshot, forFiles?: readonly string[]): Promise<string[]> {
  const commands: { text: string; files: number }[] = [];
  for (const { manifest, source, runners = [], command, recursive } of STACKS) {
    const manifests = groupBy(
      snapshot.files.filter((path) => manifest.test(nameOf(path)) && !isForeign(path)),
      parentOf,
    );
    const projectOf = (path: string): string | undefined => {
      const projects = ['', ...foldersAbove(path)].filter((folder) => manifests.has(folder));
      return recursive ? projects[0] : projects.at(-1);
    };
    const sources = (forFiles ?? snapshot.files).filter((path) => source.test(path) && !isForeign(path));
    const projects = groupBy(sources, projectOf);
    // With no manifest the stack is still plain from the sources, and with no sources from the manifest.
    if (manifests.size > 0) projects.delete(undefined);
    if (!forFiles && sources.length === 0) for (const folder of manifests.keys()) projects.set(folder, []);
    for (const [folder = '', files] of projects) {
      // A package of a workspace often leaves its test runner to the root.
      const paths = runners.length > 0 ? [folder, ''].flatMap((place) => manifests.get(place) ?? []) : [];
      const texts = await Promise.all(paths.map((path) => snapshot.read(path)));
      const run = texts.flatMap((text) => runners.filter(([word]) => word.test(text ?? '')))[0]?.[1] ?? command;
      commands.push({ text: folder === '' ? run : `cd ${quoted(folder)} && ${run}`, files: files.length });
    }
  }
  return [...new Set(commands.sort((a, b) => b.files - a.files).map(({ text }) => text))];
}

function quoted(folder: string): string {
  return /^[\w.@][\w.@/-]*$/.test(folder) ? folder : `'./${folder.replaceAll("'", "'\\''")}'`;
}
