// Finds the source files that nobody would write a test for, so that their coverage is not held against them.
import { APPLICATION_FOLDERS } from '../catalog/deploy.ts';
import * as catalog from '../catalog/file-kinds.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { nameSet } from '../patterns/names.ts';
import { PermsError } from '../util/errors.ts';
import { extensionOf, nameOf, perFolder } from '../util/paths.ts';
import { hasNothingToRun } from './declarations.ts';

/** `support` is an example or a test helper. `declarations` has nothing to run. */
export type Exemption = 'support' | 'declarations';

/** How many files are read, the likeliest first. The rest count as ordinary source. */
const MAX_READS = 2000;
const READS_AT_ONCE = 50;

const DEFINES_VALUE = /^\s*((export )?const (?!enum)|[A-Za-z_]\w* *=)/m;

const hasSupportName = nameSet([...catalog.DEMO_NAMES, ...catalog.TEST_HELPER_NAMES]);

/** Inside the application, as in `src/samples` or `com/example`, such a folder is part of the product. */
const isInDemoFolder = perFolder((folder) => {
  const folders = folder.toLowerCase().split('/');
  const first = folders.find(
    (name) => catalog.DEMO_FOLDERS.has(name) || APPLICATION_FOLDERS.has(name) || /^(com|org|apps)$/.test(name),
  );
  return catalog.DEMO_FOLDERS.has(first ?? '');
});

async function exemptionByText(snapshot: Snapshot, path: string, lines: number): Promise<Exemption | undefined> {
  // Not `textOrEmpty`: a file that cannot be read must not pass for an empty one.
  const text = await snapshot.read(path).catch((error: unknown) => {
    if (!(error instanceof PermsError)) throw error;
  });
  if (text === undefined) return undefined;
  if (catalog.USES_TEST_FRAMEWORK.some((sign) => sign.test(text.trimStart()))) return 'support';
  // A report that counts more lines than there are has seen other code under this name.
  if (!hasNothingToRun(path, text.trimStart()) || lines > text.split('\n').length) return undefined;
  // Values that a report finds unloaded, such as prices or limits, steer untested code unless the name says otherwise.
  const isUntestedData = lines > 0 && DEFINES_VALUE.test(text) && !catalog.LIKELY_DECLARATIONS.test(path);
  return isUntestedData ? undefined : 'declarations';
}

/** Each file comes with the number of lines that a report counts in it. */
export async function findExemptions(
  snapshot: Snapshot,
  sources: readonly { path: string; total: number }[],
): Promise<Map<string, Exemption>> {
  const found = new Map<string, Exemption>();
  for (const { path } of sources) if (hasSupportName(nameOf(path)) || isInDemoFolder(path)) found.set(path, 'support');
  const programs = sources.filter(
    ({ path }) => !found.has(path) && catalog.PROGRAM_EXTENSIONS.has(extensionOf(nameOf(path))),
  );
  const isLikely = ({ path }: { path: string }): boolean =>
    catalog.LIKELY_DECLARATIONS.test(path) || /test/i.test(path);
  const unread = [...programs.filter(isLikely), ...programs.filter((file) => !isLikely(file))].slice(0, MAX_READS);
  while (unread.length > 0) {
    await Promise.all(
      unread.splice(0, READS_AT_ONCE).map(async ({ path, total }) => {
        const exemption = await exemptionByText(snapshot, path, total);
        if (exemption) found.set(path, exemption);
      }),
    );
  }
  return found;
}
