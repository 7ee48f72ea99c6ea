import { getOrCreate } from '../../../util/collections.ts';
import { nameOf } from '../../../util/paths.ts';
import type { ReportedFile } from '../report.ts';
import type { Origin } from './origin.ts';
import { onlyOne, type Tree } from './tree.ts';

/** A folder at which package paths start. Its first group is the module's folder, its second the source set. */
const SOURCE_ROOT = /^(?:(.*?)\/)??(?:src\/([^/]+)\/(?:java|kotlin|groovy|scala)|src\/main|src|java|source)$/;

interface Source {
  readonly path: string;
  readonly module: string;
}

/** Maps `package/File.java`, which names neither its module nor its source root. */
export function mapJvmPackages(files: readonly ReportedFile[], tree: Tree, origin: Origin): (string | undefined)[] {
  if (origin.orphaned) return files.map(() => undefined);
  const sources = sourcesByPackagePath(new Set(files.map(({ path }) => nameOf(path))), tree, origin.owner);
  const inOwner = ({ module }: Source): boolean => module === origin.owner;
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
  for (const path of [...names].flatMap((name) => tree.byName.get(name) ?? [])) {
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
