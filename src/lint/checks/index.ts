import type { Check } from '../check.ts';
import { agentMismatch } from './agent-mismatch.ts';
import { broadAllow } from './broad-allow.ts';
import { deadCommand } from './dead-command.ts';
import { duplicateKey } from './duplicate-key.ts';
import { editableGuard } from './editable-guard.ts';
import { ignoredSetting } from './ignored-setting.ts';
import { invalidSetting } from './invalid-setting.ts';
import { invalidSyntax } from './invalid-syntax.ts';
import { leakyDeny } from './leaky-deny.ts';
import { malformedRule } from './malformed-rule.ts';
import { misanchoredPath } from './misanchored-path.ts';
import { missingDeployDeny } from './missing-deploy-deny.ts';
import { readableSecret } from './readable-secret.ts';
import { redundantRule } from './redundant-rule.ts';
import { secretInRule } from './secret-in-rule.ts';
import { shadowedRule } from './shadowed-rule.ts';
import { staleException } from './stale-exception.ts';
import { unanchoredPath } from './unanchored-path.ts';
import { ungatedCommand } from './ungated-command.ts';
import { unknownTool } from './unknown-tool.ts';
import { unmatchedPath } from './unmatched-path.ts';
import { unsafeMode } from './unsafe-mode.ts';
import { unsupportedPattern } from './unsupported-pattern.ts';
import { writeRule } from './write-rule.ts';

/** Where several checks object to one rule, the earliest here speaks. */
export const CHECKS: readonly Check[] = [
  // Files
  invalidSyntax,
  invalidSetting,
  duplicateKey,
  ignoredSetting,
  unsafeMode,

  // The text of a rule
  secretInRule,
  malformedRule,
  unknownTool,
  writeRule,

  // Paths
  misanchoredPath,
  unsupportedPattern,
  unmatchedPath,
  unanchoredPath,

  // Commands
  deadCommand,
  broadAllow,
  ungatedCommand,
  leakyDeny,

  // What is left open
  missingDeployDeny,
  readableSecret,
  editableGuard,
  agentMismatch,

  // Tidiness
  shadowedRule,
  redundantRule,
  staleException,
];
