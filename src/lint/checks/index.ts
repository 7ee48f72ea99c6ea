import type { Check } from '../check.ts';
import { invalidSyntax } from './invalid-syntax.ts';
import { missingDeployDeny } from './missing-deploy-deny.ts';
import { unanchoredPath } from './unanchored-path.ts';
import { writeRule } from './write-rule.ts';

/** Where several checks object to one rule, the earliest here speaks. */
export const CHECKS: readonly Check[] = [invalidSyntax, writeRule, unanchoredPath, missingDeployDeny];
