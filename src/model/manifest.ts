// What there is to know about an agent without reading its settings.
import type { AgentId } from './api.d.ts';
import type { CallKind } from './call.ts';

/** Paths count from the repository's root. */
export interface Manifest {
  /** The folder of its settings. A repository that has one uses this agent. */
  readonly folder: string;
  /** The team's settings. `init` writes no file of an agent but those of `generatedFiles`. */
  readonly settingsFile: string;
  /** One person's settings in the repository, which `init --local` writes. */
  readonly localFile?: string;
  /** The file of generated command rules, where those are not among the settings. */
  readonly rulesFile?: string;
  /** Where `init --enforce` installs the hook. An agent that names one has its dialect in `hook.ts`. */
  readonly hooksFile?: string;
  /** For each kind of call, the names by which a hook's matcher chooses it. */
  readonly hookTools?: Partial<Record<CallKind, readonly string[]>>;
  /** It sets this environment variable for the commands that it runs. */
  readonly childVariable?: string;
  /** The release whose behaviour was recorded. */
  readonly recordedVersion?: string;
  /** Further files and folders of the team's settings that it loads at the root. */
  readonly otherSettings?: readonly string[];
  /** The environment variable by which its hooks' commands refer to the project's folder. */
  readonly projectVariable?: string;
  /** Without it, `init` writes no guidance for the agent. */
  readonly guidance?: Guidance;
  /** Its own files of instructions, which people write. */
  readonly instructionFiles?: readonly string[];
  /** The file in which a repository configures its MCP servers. */
  readonly serversFile?: string;
  /**
   * What no agent may edit, since it could change this one's permissions. Each is a file or `folder/**`, from the root
   * or from `~/`. The default is all of `folder`, in both places.
   */
  readonly protectedPaths?: readonly string[];
  /** The file by which an administrator limits every project on a machine. */
  readonly managed?: Managed;
  /** Started in a subfolder, it still loads the root's command rules and hooks. */
  readonly inheritsFromRoot?: boolean;
  /** It always runs commands in a sandbox, and always asks before an edit that no rule allows. */
  readonly isConfined?: boolean;
  /** People often ignore `folder` in their own git config, which `init` must not overrule. */
  readonly isFolderOftenIgnored?: boolean;
  /** The key in its settings that turns on a sandbox which is off by default. `init --sandbox` is for such agents. */
  readonly sandboxKey?: string;
  /** Matches one of its rules, to catch a rule pasted where the config takes a command. */
  readonly ruleSyntax?: RegExp;
  /** The environment variable that moves the user's own settings out of their usual folder. */
  readonly userFolderVariable?: string;
  /** The folder in which it makes git worktrees of its own. */
  readonly worktreeFolder?: string;
  /** Its rules can allow exactly the edits that a policy allows, so `perms diff` takes them for the team's intent. */
  readonly hasExactScope?: boolean;
}

/** The part of an `Agent` that is known without reading its settings. */
export interface AgentInfo {
  readonly id: AgentId;
  readonly title: string;
  readonly manifest: Manifest;
}

interface Managed {
  readonly file: string;
  /** Where the agent reads it on this operating system. */
  readonly folder: string;
  /** The name of a folder beside it, whose files count too. */
  readonly dropIns?: string;
  /** Tells it from another tool's file of the same name. */
  readonly sign?: RegExp;
}

/** Where an agent is told its limits in words. */
interface Guidance {
  readonly file: string;
  /** The path that the guidance cites for the full rules. */
  readonly rulesIn: string;
  /** People write in the file too and may want an agent's help with it, so an edit asks instead of being denied. */
  readonly isShared?: boolean;
  /** A file that the agent reads instead, if it exists. */
  readonly overrideFile?: string;
}

/** The files of an agent that `init` may write. */
export function generatedFiles({ settingsFile, localFile, rulesFile, hooksFile, guidance }: Manifest): string[] {
  return [...new Set([settingsFile, localFile, rulesFile, hooksFile, guidance?.file])].filter(
    (file) => file !== undefined,
  );
}

/** The start folder for which `init` writes this file of an agent: empty for the root, undefined if it writes no such file. */
export function startFolderOf(manifest: Manifest, file: string): string | undefined {
  if (generatedFiles(manifest).includes(file)) return '';
  const folder = file.endsWith(`/${manifest.settingsFile}`) ? file.slice(0, -manifest.settingsFile.length - 1) : '';
  return /(^|[\\/])\.{0,2}([\\/]|$)|^[a-z]:/i.test(folder) ? undefined : folder;
}

/** The folders below the root for which these entries were written. */
export function foldersWritten({ manifest }: AgentInfo, entries: readonly { readonly file: string }[]): string[] {
  return [...new Set(entries.map(({ file }) => file))].flatMap((file) => startFolderOf(manifest, file) || []);
}

/** The agent for which `init` writes a file. */
export function agentOfFile<Each extends AgentInfo>(agents: readonly Each[], file: string): Each | undefined {
  return agents.find(({ manifest }) => startFolderOf(manifest, file) !== undefined);
}

/** The agents as seen from a folder of an administrator's files, where each has only its managed file. */
export function asManaged(agents: readonly AgentInfo[]): AgentInfo[] {
  return agents.flatMap(({ id, title, manifest: { managed } }) =>
    managed ? { id, title, manifest: { folder: '', settingsFile: managed.file } } : [],
  );
}
