import type { Severity } from './api.d.ts';

export type { Severity };

/** Errors are rules that fail to protect, or files that do not load. Tidiness is `info`. */
export const SEVERITIES = ['error', 'warning', 'info'] as const satisfies Severity[];
