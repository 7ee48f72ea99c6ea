import type { CallJson } from './api.d.ts';

export type { CallJson };

export const PATH_KINDS = ['edit', 'write', 'read', 'script'] as const;
export const CALL_KINDS = [...PATH_KINDS, 'bash', 'fetch', 'tool'] as const satisfies CallKind[];
export type PathKind = (typeof PATH_KINDS)[number];
export type CallKind = keyof CallJson;

/**
 * Something that an agent might do. `edit` changes a file, `write` creates one, and `script` asks whether a
 * program that is already running could write it. A path is absolute, or counts from the repository's root.
 */
export interface Call {
  readonly kind: CallKind;
  readonly target: string;
}

export function callToJson(call: Call): CallJson {
  return { [call.kind]: call.target };
}

export function isPathKind(kind: CallKind): kind is PathKind {
  return (PATH_KINDS as readonly CallKind[]).includes(kind);
}

export function bash(target: string): Call {
  return { kind: 'bash', target };
}
