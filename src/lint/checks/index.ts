// The list of checks. Each agent's `Linter` adds its own explanations, examples and checks to it.
import type { Agent } from '../../model/agent.ts';
import type { CheckMeta, Linter } from '../../model/lint.ts';
import { nearest } from '../../util/words.ts';
import type { Check } from '../project.ts';
import { agentMismatch } from './agent-mismatch.ts';
import { broadAllow } from './broad-allow.ts';
import { deadCommand } from './dead-command.ts';
import { deletedRule } from './deleted-rule.ts';
import { destructiveAllow } from './destructive-allow.ts';
import { editableGuard } from './editable-guard.ts';
import { duplicateKey, invalidSetting, invalidSyntax, malformedRule } from './file-faults.ts';
import { leakyDeny } from './leaky-deny.ts';
import { liftedDeny } from './lifted-deny.ts';
import { missingDeployDeny } from './missing-deploy-deny.ts';
import { readableSecret } from './readable-secret.ts';
import { redundantRule } from './redundant-rule.ts';
import { secretInRule } from './secret-in-rule.ts';
import { shadowedRule } from './shadowed-rule.ts';
import { staleException } from './stale-exception.ts';
import { ungatedCommand } from './ungated-command.ts';
import { unmatchedPath } from './unmatched-path.ts';
import { unprotectedFolder } from './unprotected-folder.ts';

/** Where several checks object to one rule, the earliest here reports it. A string is the id of one agent's own check. */
const CHECKS: readonly (Check | string)[] = [
  // Files
  invalidSyntax,
  invalidSetting,
  duplicateKey,
  {
    id: 'ignored-setting',
    stage: 'text',
    summary:
      'a misplaced, misspelt or retired key, a setting that this file cannot make, or generated settings that git ignores',
  },
  'unsafe-mode',

  // The text of a rule
  secretInRule,
  malformedRule,
  'unknown-tool',
  'write-rule',
  'unknown-server',

  // Paths
  { id: 'misanchored-path', stage: 'text', summary: 'a path that counts from another folder than was meant' },
  {
    id: 'unsupported-pattern',
    stage: 'text',
    summary: 'path syntax that the agent reads in another way than a shell would',
  },
  unmatchedPath,
  'unanchored-path',

  // Commands
  deadCommand,
  broadAllow,
  ungatedCommand,
  destructiveAllow,
  leakyDeny,
  'powershell-bypass',
  'overbroad-deny',

  // Guards that are not rules
  'dead-hook',
  'sandbox-gap',
  'ignore-file',

  // What is left open
  deletedRule,
  unprotectedFolder,
  missingDeployDeny,
  readableSecret,
  editableGuard,
  liftedDeny,
  agentMismatch,

  // Tidiness
  shadowedRule,
  redundantRule,
  staleException,
];

/** Every check in order, with the agents' metadata merged in. An agent's check that is not listed above comes last. */
export function allChecks(linters: ReadonlyMap<Agent, Linter>): (Check & CheckMeta)[] {
  const common = new Map(CHECKS.map((check) => (typeof check === 'string' ? [check, undefined] : [check.id, check])));
  const ownIds = [...linters.values()].flatMap(({ checks = [] }) => checks.map(({ id }) => id));
  return [...new Set([...common.keys(), ...ownIds])].map((id) => {
    const check = common.get(id);
    const parts = [...linters.values()].map(({ checks, explanations, examples }) => ({
      explanation: explanations?.[id],
      example: examples?.[id],
      ...checks?.find((each) => each.id === id),
    }));
    const { stage = 'effect', summary = id, needsRepository } = check ?? parts.find((part) => part.id) ?? {};
    const passages = [check?.explanation, ...parts.map((part) => part.explanation), check?.closing];
    const example = parts.find((part) => part.example)?.example ?? {};
    return { ...check, id, stage, summary, needsRepository, explanation: passages.filter(Boolean).join(' '), example };
  });
}

export function unknownCheckHelp(id: string, checks: readonly Check[]): string {
  const closest = nearest(
    id,
    checks.map((check) => check.id),
  );
  return closest ? `did you mean "${closest}"?` : '`perms checks` lists them';
}
