// The policy's limits as managed settings, which hold in every project and which no other file can lift.
import type { Compiled } from '../../../model/agent.ts';
import type { RuleEntry } from '../../../model/entry.ts';
import type { PathEntry, Policy } from '../../../model/policy.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { lossOn } from '../../shared/compile.ts';
import { globsExcluding } from '../../shared/globs-excluding.ts';
import { spellPattern } from '../settings/gitignore.ts';
import { MANAGED_FILE } from '../settings/locations.ts';
import { commandRules } from './commands.ts';
import { anyBut, anywhere, pathRules, ruleFromDiskRoot } from './paths.ts';

const EXAMPLES = ['.env.example', '.env.sample', '.env.template'];

/**
 * A managed rule counts from the folder in which Claude Code starts, which may be below a repository's root. A name
 * such as `.github/workflows` means the same wherever it lies, so its rule can match from the disk's root.
 */
function holdsAnywhere(entry: PathEntry): boolean {
  return /^(\*\*\/|\.)/.test(entry.pattern) && (!entry.except?.length || entry.pattern.startsWith('**/.env'));
}

function anywhereRules(entry: PathEntry): RuleEntry[] {
  const { globs } = globsExcluding(entry, EXAMPLES, anyBut);
  const plain = spellPattern(anywhere(entry.pattern)).text;
  return (globs.length > 0 ? globs : [plain]).map((glob) => ruleFromDiskRoot(entry, glob, MANAGED_FILE));
}

export function compileManaged(policy: Pick<Policy, 'paths' | 'commands' | 'wrappers'>): Compiled {
  // The sandbox ignores a rule with `//**`, so a deny on reading is written in both ways.
  const fromStart = policy.paths.filter((entry) => entry.access === 'read' || !holdsAnywhere(entry));
  const [paths, commands] = [pathRules(fromStart, MANAGED_FILE, []), commandRules(policy, MANAGED_FILE)];
  const shifting = fromStart.filter((entry) => !isInHome(entry) && !holdsAnywhere(entry)).map(({ pattern }) => pattern);
  return {
    entries: [...paths.entries, ...policy.paths.filter(holdsAnywhere).flatMap(anywhereRules), ...commands.entries],
    losses: [
      ...paths.losses,
      ...lossOn(shifting, 'These paths count from the folder in which it starts'),
      { message: 'A script that it runs can get past every rule, unless the sandbox is on', paths: [] },
    ],
  };
}
