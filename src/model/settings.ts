// An agent's settings as loaded, in the terms that all agents share: files, rules and their places in the text.
import { cachedFor } from '../util/collections.ts';
import { type Position, positionFinder, type Range, type SourceFile } from '../util/source-file.ts';
import type { AgentId } from './api.d.ts';
import type { Verdict } from './verdict.ts';

export type { AgentId, SourceFile };

/** The levels of settings. `project` is the team's shared file, and `local` one person's file in the repository. */
export const SCOPES = ['user', 'project', 'local', 'managed'] as const;
export type Scope = (typeof SCOPES)[number];

export interface Place {
  readonly file: SourceFile;
  readonly range: Range;
}

/** Why an agent does not load a file. */
export interface Fault {
  readonly kind: 'syntax' | 'value';
  readonly range: Range;
  readonly message: string;
}

export interface SettingsFile extends SourceFile {
  readonly scope: Scope;
  /** With any fault, nothing in the file is in force. */
  readonly faults: readonly Fault[];
}

export interface Rule extends Place {
  readonly file: SettingsFile;
  readonly text: string;
  readonly verdict: Verdict;
}

/** Why an agent does not start at all. */
export interface Refusal extends Place {
  readonly message: string;
}

/** What one agent loads when it starts in one folder. */
export interface Settings {
  readonly files: readonly SettingsFile[];
  /** The rules in force. */
  readonly rules: readonly Rule[];
  readonly refusal?: Refusal | undefined;
}

const finderOf = cachedFor((file: SourceFile) => positionFinder(file.text));

export function positionOf({ file, range }: Place): Position {
  return finderOf(file)(range.offset);
}

/** `file:line`, which editors and terminals open. */
export function locationOf(place: Place): string {
  return `${place.file.path}:${positionOf(place).line}`;
}
/** An MCP server that a repository configures for an agent. */
export interface McpServer {
  readonly name: string;
  /** The file that defines it. */
  readonly file: string;
  /** Its command and arguments, or its address. They may contain secrets, so they are never shown. */
  readonly launch: readonly string[];
}

export function mcpServerOf(file: string, name: string, definition: unknown): McpServer {
  const { command, args, url } = (definition ?? {}) as Record<string, unknown>;
  return { name, file, launch: [command, args, url].flat().filter((each) => typeof each === 'string') };
}
