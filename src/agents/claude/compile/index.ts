import type { Compiled, Target } from '../../../model/agent.ts';
import type { KeyEntry } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { LOCAL_FILE, PROJECT_FILE } from '../settings/locations.ts';
import { MODE_PATH } from '../settings/mode.ts';
import { absoluteRules } from './absolute-rules.ts';
import { commandRules } from './command-rules.ts';
import { fence } from './fence.ts';
import { pathRules } from './path-rules.ts';
import { sandboxEntries } from './sandbox.ts';
import { chooseScope } from './scope.ts';
import { toolRules } from './tool-rules.ts';

export function compile(policy: Policy, target: Target<ClaudeSettings>, budget: number): Compiled {
  const { kept, tree, isLocal, previous } = target;
  const file = isLocal ? LOCAL_FILE : PROJECT_FILE;
  const chosen = policy.scope ? chooseScope(policy.scope, policy.paths, budget) : [];
  const given = [...policy.paths, ...chosen];
  // This run creates the file for the sandbox's placeholders, and the next must give the same rules.
  const addsIgnoreFile = policy.isSandboxed && !isLocal && !tree.files.includes('.gitignore');
  const files = addsIgnoreFile ? [...tree.files, '.gitignore'].sort() : tree.files;
  const fenced = policy.isUnattended ? fence(given, files, policy.ignored, previous) : undefined;
  const wanted = [...given, ...(fenced?.entries ?? [])];
  const { entries, losses } = isLocal ? absoluteRules(wanted, file, tree) : pathRules(wanted, file, kept.rules);
  const mode: KeyEntry = {
    kind: 'key',
    file,
    at: MODE_PATH.join('.'),
    value: 'default',
    origin: 'mode',
    evidence: 'so that an edit outside the scope asks',
  };
  const commands = commandRules(policy.commands, file);
  const sandbox = policy.isSandboxed ? sandboxEntries(policy, given, file, target) : undefined;
  return {
    entries: [
      // A project's mode overrides each person's own, so it is written only where the policy depends on it.
      ...(policy.isScoped ? [mode] : []),
      ...entries,
      ...commands.entries,
      ...toolRules(policy.tools, file),
      ...(sandbox?.entries ?? []),
    ],
    losses: [...losses, ...commands.losses, ...(fenced?.losses ?? []), ...(sandbox?.losses ?? [])],
  };
}
