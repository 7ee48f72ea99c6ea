// What a stack's tools need to work in the sandbox. Cargo needs nothing: it builds from a read-only ~/.cargo.
import { BUILD_TOOLS } from '../../../catalog/build-tools.ts';
import type { Build } from '../../../model/builds.ts';
import type { Entry } from '../../../model/entry.ts';
import { words } from '../../../patterns/names.ts';
import { nameOf } from '../../../util/paths.ts';

/**
 * These do not start on a read-only cache. It cannot move to a temporary folder, since the sandbox's own differs from
 * user to user, and one that does not exist yet cannot be opened.
 */
const NEED_THEIR_CACHE = ['Go', 'uv'];

export function toolEntries(builds: readonly Build[], files: readonly string[], file: string): Entry[] {
  const used = BUILD_TOOLS.filter(
    ({ name }) => NEED_THEIR_CACHE.includes(name) && builds.some(({ tool }) => tool === name),
  );
  const grants = used.flatMap(({ name, caches = [] }) =>
    caches
      .flatMap(({ usual = '' }) => words(usual))
      .map(
        (text): Entry => ({
          kind: 'rule',
          file,
          at: 'sandbox.filesystem.allowWrite',
          text,
          verdict: 'allow',
          origin: 'sandbox',
          evidence: `${name} fails on a read-only cache`,
        }),
      ),
  );
  const noUpdateCheck: Entry = {
    kind: 'key',
    file,
    at: 'env.NPM_CONFIG_UPDATE_NOTIFIER',
    value: 'false',
    origin: 'sandbox',
    evidence: "or else npm's update check asks for the network",
  };
  return files.some((path) => nameOf(path) === 'package.json') ? [...grants, noUpdateCheck] : grants;
}
