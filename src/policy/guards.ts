// The files that decide what an agent may do, which it must therefore not be free to edit.

import type { Origin } from '../model/api.d.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { PathEntry, PathPattern, ToolEntry } from '../model/policy.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import type { Verdict } from '../model/verdict.ts';
import { escapePattern, folderPattern } from '../patterns/path-pattern.ts';
import { CONFIG_FILE } from '../project/config.ts';
import type { Layer } from '../project/extends.ts';
import { hasFile } from '../repo/listing.ts';
import { editEntryFinder, isInHome } from './lookup.ts';

export const GUIDANCE_EVIDENCE = "the agent's action rules";

export function editEntry(verdict: Verdict, origin: Origin, pattern: PathPattern, evidence: string): PathEntry {
  return { access: 'edit', verdict, pattern, reason: { origin, evidence } };
}

function permissionFiles(agents: readonly AgentInfo[]): PathEntry[] {
  return agents.flatMap(({ title, manifest: { folder, protectedPaths } }) => {
    const patterns = protectedPaths ?? [`${folder}/**`, `~/${folder}/**`];
    return patterns.map((pattern) => editEntry('deny', 'guard', pattern, `${title}'s permissions`));
  });
}

/** Denied in every repository, whether they exist or not. No pin lifts them. `agents` are all that perms knows. */
export function alwaysDenied(agents: readonly AgentInfo[]): PathEntry[] {
  return [
    editEntry('deny', 'deploy', '.github/workflows/**', 'GitHub Actions'),
    editEntry('deny', 'guard', '.perms/**', "the team's policy"),
    ...permissionFiles(agents).filter((entry) => !isInHome(entry)),
  ];
}

/** The copies of a protected file or folder that lie in subfolders, such as `web/.agent/**` for `.agent/**`. */
function nestedCopy(path: string, pattern: PathPattern): PathPattern | undefined {
  if (!pattern.endsWith('/**')) return path.endsWith(`/${pattern}`) ? escapePattern(path) : undefined;
  const folder = `/${pattern.slice(0, -3)}`;
  const start = path.lastIndexOf(`${folder}/`);
  return start > 0 ? folderPattern(path.slice(0, start) + folder) : undefined;
}

/**
 * What is denied too, unless a pin says otherwise: settings in home and in subfolders, git's hooks, and link targets.
 * With start folders there are many in subfolders, so one pattern stands for all.
 */
export function otherGuards(snapshot: Snapshot, agents: readonly AgentInfo[], hasStartFolders: boolean): PathEntry[] {
  const files = permissionFiles(agents);
  const patterns = files.filter((entry) => !isInHome(entry)).map(({ pattern }) => pattern);
  const nested = hasStartFolders
    ? patterns.map((pattern) => `**/${pattern}`)
    : snapshot.files.flatMap((path) => patterns.map((each) => nestedCopy(path, each)).find(Boolean) ?? []);
  const linked = [...agents.map(({ manifest }) => manifest.settingsFile), CONFIG_FILE].flatMap((path) => {
    const real = realInside(snapshot, path);
    return real && real !== path ? [escapePattern(real)] : [];
  });
  return [
    ...files.filter(isInHome),
    editEntry('deny', 'guard', '.git/hooks/**', 'git hooks'),
    editEntry('deny', 'guard', '.git/config', 'it can point git at other hooks'),
    ...[...new Set([...nested, ...linked])].map((each) => editEntry('deny', 'guard', each, "an agent's permissions")),
  ];
}

/** The shared policies that lie in this repository. A package's is not among them, since an install has to replace it. */
export function sharedPolicyGuards(snapshot: Snapshot, layers: readonly Layer[]): PathEntry[] {
  return layers
    .map(({ path }) => realInside(snapshot, path) ?? '')
    .filter((path) => hasFile(snapshot.files, path) && !path.startsWith('.perms/'))
    .map((path) => editEntry('deny', 'guard', escapePattern(path), "the team's policy"));
}

/** Keeps agents from changing their guidance, under any of the file's names, and from renaming a gated server. */
export function instructionGuards(
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
  knownAgents: readonly AgentInfo[],
  tools: readonly ToolEntry[],
): PathEntry[] {
  const instructionFiles = knownAgents.flatMap(({ manifest }) => manifest.instructionFiles ?? []);
  const guidanceGuards = agents.flatMap(({ manifest: { guidance } }) => {
    if (!guidance) return [];
    const { file, overrideFile, isShared } = guidance;
    const real = realInside(snapshot, file) ?? file;
    const links = instructionFiles.filter((path) => realInside(snapshot, path) === real);
    return [...new Set([file, real, ...links, overrideFile ?? file])].map((path) =>
      editEntry(isShared ? 'ask' : 'deny', 'guard', escapePattern(path), GUIDANCE_EVIDENCE),
    );
  });
  const isDenied = editEntryFinder(alwaysDenied(knownAgents));
  const serverFiles = [...new Set(tools.map(({ file }) => file))].filter((file) => !isDenied(file));
  return [
    ...guidanceGuards,
    ...serverFiles.map((file) => editEntry('ask', 'guard', file, 'it names the gated MCP servers')),
  ];
}
