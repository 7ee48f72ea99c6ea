import { foldersAbove, isAbsolute } from '../../../util/paths.ts';
import { ownerOf } from '../folders.ts';
import type { Tree } from './tree.ts';

/** What a report's place says about the folder in which its tests ran. */
export interface Origin {
  /** The folders that its paths may start from, nearest first and ending with the root. */
  readonly homes: readonly string[];
  /** The folder that it was written for. */
  readonly owner: string;
  /** That folder has no files any more: the report outlived its package. */
  readonly orphaned: boolean;
}

/** `named` says that a person chose the report, who may have downloaded it to any folder. */
export function originOf(report: string, tree: Tree, named: boolean): Origin {
  if (isAbsolute(report)) return { homes: [''], owner: '', orphaned: false };
  // Nx and its like mirror the packages below one folder: coverage/packages/api/lcov.info.
  const mirrored = foldersAbove(report.replace(/^coverage\//, '')).filter((folder) => tree.projects.has(folder));
  const homes = [...new Set([...mirrored.reverse(), ...foldersAbove(report).reverse(), ''])];
  const owner = ownerOf(report);
  return { homes, owner, orphaned: !named && owner !== '' && !tree.folders.has(owner) };
}
