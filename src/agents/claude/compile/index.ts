import type { Compiled, Target } from '../../../core/agent.ts';
import type { KeyEntry } from '../../../core/entry.ts';
import type { Policy } from '../../../core/policy.ts';
import { LOCAL_FILE, PROJECT_FILE } from '../locations.ts';
import { MODE_PATH } from '../mode.ts';
import type { ClaudeSettings } from '../settings.ts';
import { absoluteRules } from './absolute-rules.ts';
import { pathRules } from './path-rules.ts';
import { chooseScope } from './scope.ts';

export function compile(policy: Policy, { kept, tree, isLocal }: Target<ClaudeSettings>, budget: number): Compiled {
  const file = isLocal ? LOCAL_FILE : PROJECT_FILE;
  const chosen = policy.scope ? chooseScope(policy.scope, policy.paths, budget) : [];
  const wanted = [...policy.paths, ...chosen];
  const { entries, losses } = isLocal ? absoluteRules(wanted, file, tree) : pathRules(wanted, file, kept.rules);
  const mode: KeyEntry = {
    kind: 'key',
    file,
    at: MODE_PATH.join('.'),
    value: 'default',
    origin: 'mode',
    evidence: 'what no rule matches asks, whichever mode a plan starts in',
  };
  return { entries: [mode, ...entries], losses };
}
