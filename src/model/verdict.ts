// The two ordered scales: the verdict on a call, and the severity of a finding.
import type { Severity, Verdict } from './api.d.ts';

export type { Verdict };

/** From the loosest to the strictest. */
export const VERDICTS = ['allow', 'ask', 'deny'] as const satisfies Verdict[];

export function isLooser(verdict: Verdict, than: Verdict): boolean {
  return VERDICTS.indexOf(verdict) < VERDICTS.indexOf(than);
}

export function stricter(first: Verdict, second: Verdict): Verdict {
  return isLooser(first, second) ? second : first;
}

export type { Severity };

/** Errors are rules that fail to protect, or files that do not load. Tidiness is `info`. */
export const SEVERITIES = ['error', 'warning', 'info'] as const satisfies Severity[];
