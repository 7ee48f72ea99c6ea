/** Errors are rules that fail to protect, or files that do not load. Tidiness is `info`. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];
