// Finds the repository's file for each path in a report. A report may have been made in a container, in another
// checkout or in a package's folder, and Go and JaCoCo write package names in place of paths.
import { posix } from 'node:path';
import type { Snapshot } from '../../model/snapshot.ts';
import { getOrCreate } from '../../util/collections.ts';
import { foldersAbove, isAbsolute, joinPath, nameOf, parentOf, relativeInside } from '../../util/paths.ts';
import type { Report, ReportedFile } from './report.ts';
import { inferPaths, type Location, locateReport, onlyOne, type PathChoices, type Tree, treeOf } from './shift.ts';
import { isInDependency } from './stacks.ts';

/** The repository path of each of a report's files, in order: undefined where it has none, or more than one. */
export async function mapPaths(
  snapshot: Snapshot,
  report: Report,
  { path, named }: { path: string; named: boolean },
): Promise<(string | undefined)[]> {
  const tree = treeOf(snapshot);
  const location = locateReport(path, tree, named);
  if (report.format === 'jacoco') return mapJvmPackages(report.files, tree, location);

  const paths = report.files.map((file) => cleanPath(file.path));
  // Converters carry Go's import paths into other formats.
  const byModule = paths.some((file) => file.endsWith('.go')) ? await goModuleMapping(snapshot) : undefined;
  const imported = paths.map((file) => (file.endsWith('.go') ? byModule?.(file) : undefined));
  const allImported = report.format === 'go' && imported.some(Boolean);
  const isImportPath = (file: string): boolean =>
    !!byModule && !isAbsolute(file) && (allImported || /^[\w-]+\.[\w.-]+\/.*\.go$/.test(file));

  const sources = (report.sources ?? []).map(cleanPath);
  const pathChoices = (folders: readonly string[]): PathChoices[] =>
    paths.map((file, index) => {
      if (imported[index] || isImportPath(file)) return [];
      return isAbsolute(file) || folders.length === 0 ? [file] : folders.map((folder) => posix.join(folder, file));
    });
  let mapped = mapChoices(snapshot, pathChoices(sources), location);
  // A source folder such as a container's `/app` could be any package, so try the relative paths without it.
  const isElsewhere = (folder: string): boolean =>
    isAbsolute(folder) && relativeInside(snapshot.root, folder) === undefined && !isInDependency(folder);
  if (sources.length === 1 && sources.every(isElsewhere) && !mapped.some(Boolean)) {
    const withFolders = pathChoices([]).map((file) => file.filter((name) => name.includes('/')));
    mapped = mapChoices(snapshot, withFolders, location);
  }
  return mapped.map((file, index) => imported[index] ?? file);
}

function mapChoices(snapshot: Snapshot, files: readonly PathChoices[], location: Location): (string | undefined)[] {
  const tree = treeOf(snapshot);
  const infer = (parts: readonly PathChoices[]): (string | undefined)[] => inferPaths(parts, tree, location);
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

const MAJOR_VERSION = /\/v\d+$/;

/** Maps import paths by the repository's go.mod files. Undefined where none of them names a module. */
async function goModuleMapping(snapshot: Snapshot): Promise<((path: string) => string | undefined) | undefined> {
  const tree = treeOf(snapshot);
  const exact = new Map<string, string[]>();
  const anyVersion = new Map<string, string[]>();
  for (const manifest of tree.named('go.mod')) {
    if (isInDependency(manifest)) continue;
    const module = /^\uFEFF?[ \t]*module[ \t]+"?([^\s"]+)/m.exec((await snapshot.read(manifest)) ?? '')?.[1];
    if (!module) continue;
    getOrCreate(exact, module, () => []).push(parentOf(manifest));
    getOrCreate(anyVersion, module.replace(MAJOR_VERSION, ''), () => []).push(parentOf(manifest));
  }
  if (exact.size === 0) return undefined;
  return (path) => {
    for (const module of foldersAbove(path).reverse()) {
      const folders = exact.get(module) ?? anyVersion.get(module.replace(MAJOR_VERSION, ''));
      // A last step such as v2 may also be a plain folder of the module above.
      const isFolder = (folder: string): boolean => tree.folders.has(joinPath(folder, module.split('/').at(-1) ?? ''));
      if (!folders || (!exact.has(module) && MAJOR_VERSION.test(module) && folders.some(isFolder))) continue;
      return onlyOne(folders.map((folder) => tree.find(joinPath(folder, path.slice(module.length + 1)))));
    }
    return undefined;
  };
}

/** A folder at which package paths start. Its first group is the module's folder, its second the source set. */
const SOURCE_ROOT = /^(?:(.*?)\/)??(?:src\/([^/]+)\/(?:java|kotlin|groovy|scala)|src\/main|src|java|source)$/;

interface Source {
  readonly path: string;
  readonly module: string;
}

/** Maps `package/File.java`, which names neither its module nor its source root. */
function mapJvmPackages(files: readonly ReportedFile[], tree: Tree, location: Location): (string | undefined)[] {
  if (location.orphaned) return files.map(() => undefined);
  const sources = sourcesByPackagePath(new Set(files.map(({ path }) => nameOf(path))), tree, location.owner);
  const inOwner = ({ module }: Source): boolean => module === location.owner;
  const owned = files.filter(({ path }) => sources.get(path)?.some(inOwner)).length;
  const ofOneModule = owned > 0 && owned * 2 >= files.length;
  const modules = new Set([...tree.projects].map(nameOf));
  return files.map(({ path, module }) => {
    let options = sources.get(path) ?? [];
    if (module && (modules.has(module) || options.length > 1)) {
      options = options.filter((source) => nameOf(source.module) === module);
    } else if (!module && ofOneModule) options = options.filter(inOwner);
    return onlyOne(options.map((source) => source.path));
  });
}

function sourcesByPackagePath(names: ReadonlySet<string>, tree: Tree, owner: string): Map<string, Source[]> {
  const sources = new Map<string, Source[]>();
  for (const path of [...names].flatMap((name) => tree.named(name))) {
    const steps = path.split('/');
    for (let depth = 0; depth < steps.length; depth++) {
      const root = steps.slice(0, depth).join('/');
      const match = SOURCE_ROOT.exec(root);
      if (/test|fixtures/i.test(match?.[2] ?? '') || (!match && root !== owner)) continue;
      getOrCreate(sources, steps.slice(depth).join('/'), () => []).push({
        path,
        module: match ? (match[1] ?? '') : root,
      });
    }
  }
  return sources;
}
