// The limits that every repository gets before any scope or pin: deployment, secrets, hooks and the rules themselves.
import { findDeployPlaces } from '../facts/deploy-places.ts';
import {
  findCoverageThresholds,
  findGitHooks,
  findMigrations,
  findSecrets,
  type GuardedPlace,
} from '../facts/guard-places.ts';
import { filesRunBy, isServer, scriptsRunBy } from '../facts/hook-scripts.ts';
import { standardSecrets } from '../facts/secret-files.ts';
import type { Hook } from '../model/agent.ts';
import type { Origin } from '../model/api.d.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { PathEntry, PathPattern } from '../model/policy.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { isLooser, type Verdict } from '../model/verdict.ts';
import { escapePattern } from '../patterns/path-pattern.ts';
import { uniqueBy } from '../util/collections.ts';
import { alwaysDenied, editEntry, otherGuards } from './guards.ts';
import { editEntryFinder } from './lookup.ts';

/** Terraform applies every `.tf` file of a folder, so a new one beside a denied one is as good as an edit. */
function widenToTerraformModule(place: GuardedPlace): GuardedPlace {
  return { ...place, pattern: place.pattern.replace(/(?<=\/)[^/*]+(?=\.(tf|tofu)$)/, '*') };
}

/** `agents` are all that perms knows. `reports` are the places where coverage reports have been seen. */
export async function baseline(
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  reports: readonly PathPattern[],
  hooks: readonly Hook[],
  hasStartFolders = false,
): Promise<PathEntry[]> {
  const secret = ({ pattern, what, except }: { pattern: PathPattern; what: string; except?: string[] }): PathEntry => ({
    access: 'read',
    verdict: 'deny',
    pattern,
    except: except?.map((name) => `**/${name}`),
    reason: { origin: 'secret', evidence: what },
  });
  const entries = [...alwaysDenied(agents), ...otherGuards(snapshot, agents, hasStartFolders)];
  /** Skips a place whose files an earlier entry already limits as strictly. */
  const add = (places: readonly GuardedPlace[], verdict: Verdict, origin: Origin): void => {
    const earlier = editEntryFinder(entries);
    const isOpen = (path: string): boolean => isLooser(earlier(path)?.verdict ?? 'allow', verdict);
    const needed = places.filter(({ files }) => files.some(isOpen));
    entries.push(...needed.map(({ pattern, what }) => editEntry(verdict, origin, pattern, what)));
  };
  add(
    uniqueBy((await findDeployPlaces(snapshot)).map(widenToTerraformModule), ({ pattern }) => pattern),
    'deny',
    'deploy',
  );
  add(findGitHooks(snapshot), 'deny', 'guard');
  const hookScripts: GuardedPlace[] = [];
  for (const { event, command } of hooks) {
    // What a server imports is often the product itself, which the agent is there to edit.
    const paths = await (isServer({ event }) ? scriptsRunBy : filesRunBy)(command, snapshot, agents);
    hookScripts.push(
      ...paths.map((path) => ({ pattern: escapePattern(path), what: `run for ${event}`, files: [path] })),
    );
  }
  add(
    uniqueBy(hookScripts, ({ pattern }) => pattern),
    'deny',
    'guard',
  );
  add(findMigrations(snapshot), 'ask', 'migration');
  add(await findCoverageThresholds(snapshot), 'ask', 'guard');
  entries.push(
    ...reports.map((pattern) => ({ ...editEntry('ask', 'guard', pattern, 'a coverage report'), isOutput: true })),
  );
  const deployFirst = entries.toSorted(
    (a, b) => Number(b.reason.origin === 'deploy') - Number(a.reason.origin === 'deploy'),
  );
  return [...deployFirst, ...[...(await standardSecrets(snapshot)), ...findSecrets(snapshot)].map(secret)];
}
