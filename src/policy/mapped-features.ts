import { mapFault, readMaps } from '../facts/features/maps/index.ts';
import { selectedFiles } from '../facts/features/maps/selection.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { translateSelection } from './selection-patterns.ts';
import type { Translation } from './user-glob.ts';

export interface MappedFeature {
  readonly name: string;
  readonly aliases: readonly string[];
  /** The file that maps it. */
  readonly source: string;
  /** For a listing: far quicker than translating, and without its warnings. */
  files(): string[];
  translate(): Translation;
}

/** The features of the team's labeler, Codecov and CODEOWNERS files, in that order. Translating one may add warnings. */
export async function mappedFeatures(snapshot: Snapshot, warnings: string[]): Promise<MappedFeature[]> {
  const warnOnce = (message: string): void => {
    if (!warnings.includes(message)) warnings.push(message);
  };
  return (await readMaps(snapshot, warnOnce)).map(({ name, aliases, source, select }) => {
    const where = `"${name}" in ${source}`;
    const warn = (message: string): void => warnOnce(`${where}: ${message}`);
    function naming<Result>(work: () => Result): Result {
      try {
        return work();
      } catch (error) {
        throw mapFault(error, where);
      }
    }
    return {
      name,
      aliases,
      source,
      files: () =>
        naming(() =>
          selectedFiles(
            select(() => {}),
            snapshot.files,
          ),
        ),
      translate: () => naming(() => translateSelection(select(warn), snapshot.files, warn)),
    };
  });
}
