import type { Compiled, Target } from '../../../model/agent.ts';
import type { BlockEntry, Entry, RuleEntry } from '../../../model/entry.ts';
import type { Policy, Reason } from '../../../model/policy.ts';
import { locationOf } from '../../../model/settings.ts';
import { escapePattern, folderPattern } from '../../../patterns/path-pattern.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { compareText } from '../../../util/collections.ts';
import { foldersAbove } from '../../../util/paths.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { pathRuleText } from '../settings/path-rule.ts';
import { compileCaches } from './caches.ts';
import { gitGrants } from './git.ts';
import { chooseGrants, filesOf } from './grants.ts';
import { hiddenPaths } from './hidden.ts';
import { ignoredNeighbours } from './ignored.ts';
import { buildLosses, grantLosses } from './losses.ts';
import { outputGrants } from './outputs.ts';
import { PROFILE, teamChoice } from './team-choice.ts';

const LEAST_SCAN_DEPTH = 8;

function block(at: string, text: string, evidence: string, leads = false): BlockEntry {
  return { kind: 'block', file: CONFIG_FILE, at, text, leads, origin: 'mode', evidence };
}

export function compileProfile(policy: Policy, target: Target<CodexSettings>, budget: number): Compiled {
  const { tree, kept } = target;
  const files = filesOf(policy, tree);
  const chosen = chooseGrants(policy, files, tree, budget);
  const outputs = outputGrants(policy, target, [...chosen, ...ignoredNeighbours(policy, target, chosen)]);
  const git = gitGrants(policy, tree);
  const grants = [...outputs.grants, ...git.grants].sort((a, b) => compareText(`${a.path}/`, `${b.path}/`));
  const { hidden, losses } = hiddenPaths(policy, tree.files);
  const rule = (
    text: string,
    verdict: RuleEntry['verdict'],
    reason: Reason,
    pattern: Partial<RuleEntry>,
  ): RuleEntry => ({
    kind: 'rule',
    file: CONFIG_FILE,
    at: 'profile',
    text,
    verdict,
    ...reason,
    ...pattern,
  });
  const denies = (inHome: boolean): RuleEntry[] =>
    hidden
      .filter(({ entry }) => isInHome(entry) === inHome)
      .map(({ path, entry }) => rule(pathRuleText(path, 'deny'), 'deny', entry.reason, { read: entry.pattern }));
  const isFile = new Set(tree.files);
  const inHome = denies(true);
  const inProject = [
    // Or a checkout in a temporary folder would be writable.
    rule(pathRuleText('.', 'read'), 'ask', { origin: 'mode', evidence: 'what is not granted asks' }, {}),
    ...grants
      .filter(({ path }) => !hidden.some((each) => each.path === path))
      .map(({ path, access, reason }) =>
        rule(pathRuleText(path, access), access === 'write' ? 'allow' : 'ask', reason, {
          edit: isFile.has(path) ? escapePattern(path) : folderPattern(path),
        }),
      ),
    ...denies(false),
  ];
  const deepest = tree.files.reduce((most, path) => Math.max(most, foldersAbove(path).length + 2), LEAST_SCAN_DEPTH);
  const text = [
    `[permissions.${PROFILE}]`,
    'extends = ":read-only"',
    '',
    `[permissions.${PROFILE}.filesystem]`,
    // Rounded up, so that one deeper file seldom changes the rules.
    `glob_scan_max_depth = ${4 * Math.ceil(deepest / 4)}`,
    pathRuleText(':tmpdir', 'write'),
    pathRuleText(':slash_tmp', 'write'),
    ...inHome.map((entry) => entry.text),
    '',
    `[permissions.${PROFILE}.filesystem.":workspace_roots"]`,
    ...inProject.map((entry) => entry.text),
  ].join('\n');
  const profile: Entry[] = [
    block('profile', text, 'what is not granted asks, and stops a script'),
    ...inHome,
    ...inProject,
  ];
  const selection = block('selection', `default_permissions = "${PROFILE}"`, 'puts the profile in force', true);

  const choice = teamChoice(kept);
  const caches = compileCaches(policy, kept);
  profile.push(...caches.entries);
  const all = [
    ...grantLosses(
      policy,
      files,
      grants.filter(({ reason }) => reason.origin !== 'build'),
    ),
    ...losses,
    ...caches.losses,
    ...outputs.losses,
    ...buildLosses(policy),
    ...git.losses,
  ];
  if (!choice) return { entries: [selection, ...profile], losses: all };
  if (choice.usesOurs) return { entries: profile, withheld: [selection], losses: all };
  const message = `No path is limited by perms: ${locationOf(choice)} has your own ${choice.what}, which was left in force. ${choice.advice}`;
  return { entries: [], withheld: [selection, ...profile], losses: [{ message, paths: [], isGrave: true }] };
}
