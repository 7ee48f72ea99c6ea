import { posix } from 'node:path';
import type { Snapshot } from '../../../model/snapshot.ts';
import { isAbsolute, relativeInside } from '../../../util/paths.ts';
import { isInDependency } from '../folders.ts';
import type { Report } from '../report.ts';
import { goModuleMapping } from './go-modules.ts';
import { mapJvmPackages } from './jvm-packages.ts';
import { type Origin, originOf } from './origin.ts';
import { inferMapping, type Spellings } from './shift.ts';
import { onlyOne, treeOf } from './tree.ts';

/** The repository path of each of a report's files, in order: undefined where it has none, or more than one. */
export async function mapPaths(
  snapshot: Snapshot,
  report: Report,
  { path, named }: { path: string; named: boolean },
): Promise<(string | undefined)[]> {
  const tree = treeOf(snapshot);
  const origin = originOf(path, tree, named);
  if (report.format === 'jacoco') return mapJvmPackages(report.files, tree, origin);

  const paths = report.files.map((file) => cleanPath(file.path));
  // Converters carry Go's import paths into other formats.
  const byModule = paths.some((file) => file.endsWith('.go')) ? await goModuleMapping(snapshot) : undefined;
  const imported = paths.map((file) => (file.endsWith('.go') ? byModule?.(file) : undefined));
  const allImported = report.format === 'go' && imported.some(Boolean);
  const isImportPath = (file: string): boolean =>
    !!byModule && !isAbsolute(file) && (allImported || /^[\w-]+\.[\w.-]+\/.*\.go$/.test(file));

  const sources = (report.sources ?? []).map(cleanPath);
  const spell = (folders: readonly string[]): Spellings[] =>
    paths.map((file, index) => {
      if (imported[index] || isImportPath(file)) return [];
      return isAbsolute(file) || folders.length === 0 ? [file] : folders.map((folder) => posix.join(folder, file));
    });
  let mapped = mapSpellings(snapshot, spell(sources), origin);
  // A container's folder may stand for any package, so the relative paths alone can say more than with it.
  const isElsewhere = (folder: string): boolean =>
    isAbsolute(folder) && relativeInside(snapshot.root, folder) === undefined && !isInDependency(folder);
  if (sources.length === 1 && sources.every(isElsewhere) && !mapped.some(Boolean)) {
    mapped = mapSpellings(
      snapshot,
      spell([]).map((file) => file.filter((name) => name.includes('/'))),
      origin,
    );
  }
  return mapped.map((file, index) => imported[index] ?? file);
}

function mapSpellings(snapshot: Snapshot, files: readonly Spellings[], origin: Origin): (string | undefined)[] {
  const tree = treeOf(snapshot);
  const infer = (parts: readonly Spellings[]): (string | undefined)[] =>
    parts.map(
      inferMapping(
        parts.filter((file) => file.length > 0),
        tree,
        origin,
      ),
    );
  const isRelative = (path: string): boolean => !isAbsolute(path);
  if (files.every((file) => file.every(isRelative))) return infer(files);
  const absolute = files.map((file) => file.filter(isAbsolute));
  const local = absolute.map((file) => file.flatMap((path) => relativeInside(snapshot.root, path) ?? []));
  // In a report that was made in this very folder, a path outside it is not ours.
  const byAbsolute = local.some((file) => file.length > 0)
    ? local.map((file) => onlyOne(file.map(tree.find)))
    : infer(absolute);
  const byRelative = infer(files.map((file) => file.filter(isRelative)));
  return byAbsolute.map((file, index) => onlyOne([file, byRelative[index]]));
}

function cleanPath(path: string): string {
  if (path !== '' && !/[\\:]|\/\/|(^|\/)\./.test(path)) return path;
  const plain = path.startsWith('file://') ? decodeUrlPath(path.slice('file://'.length)) : path;
  // Windows paths also come as /C:/ in URLs, and with a lower-case drive.
  const slashed = plain.replaceAll('\\', '/').replace(/^\/?([a-z]):\//i, (_, drive) => `${drive.toUpperCase()}:/`);
  return posix.normalize(slashed);
}

function decodeUrlPath(path: string): string {
  return path.replace(/(%[0-9a-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
}
