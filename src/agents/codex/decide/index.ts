// Predicts what Codex does with a call. Its sandbox decides paths and the network, and its rules decide commands.

import type { Context, Decision } from '../../../model/agent.ts';
import type { Call } from '../../../model/call.ts';
import { locationOf } from '../../../model/settings.ts';
import { isLooser } from '../../../model/verdict.ts';
import { resolvePath } from '../../../util/paths.ts';
import { denies } from '../../shared/decision.ts';
import { patchCalls } from '../hook.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type Confinement, decideCommand } from './commands.ts';
import { decidePath } from './paths.ts';
import { sandboxOf } from './sandbox.ts';
import { decideFetch, decideTool } from './tools.ts';

const SHELL_PATCH =
  /^apply_patch <<['"]?\w+['"]?\n\*\*\* Begin Patch\n\*\*\* \w+ File: \S.*\n\*\*\* End Patch\n\w+\s*$/s;

export function confinementOf(settings: CodexSettings, context: Context): Confinement {
  const { isOn, hasNetwork, hidesPaths } = sandboxOf(settings, context);
  const { isNever, rules } = settings.approvals;
  const approvalPolicy = isNever ? 'never' : rules ? 'on-request' : 'granular';
  return { isSandboxed: isOn, hasNetwork, approvalPolicy, hidesPaths };
}

export function decide(settings: CodexSettings, { kind, target }: Call, context: Context): Decision {
  const { refusal } = settings;
  if (refusal) return denies(`Codex refuses to start (${locationOf(refusal)}: ${refusal.message})`);
  switch (kind) {
    case 'bash': {
      // Codex treats a patch that is typed into the shell as a call of its patch tool.
      if (SHELL_PATCH.test(target)) {
        return patchCalls(target)
          .map((call) => decide(settings, { ...call, target: resolvePath(context.cwd, call.target) }, context))
          .reduce((worst, each) => (isLooser(worst.verdict, each.verdict) ? each : worst));
      }
      const decision = decideCommand(settings, target, confinementOf(settings, context));
      if (decision.verdict !== 'ask' || !decision.rule || settings.approvals.rules) return decision;
      const reason = `${decision.reason}, and approval_policy refuses instead of asking`;
      return { ...decision, verdict: 'deny', reason };
    }
    case 'fetch':
      return decideFetch(sandboxOf(settings, context));
    case 'tool':
      return decideTool(settings, target);
    default:
      return decidePath(sandboxOf(settings, context), kind, resolvePath(context.root, target));
  }
}
