// Writes the permission profile `perms`: everything is read-only, the scope and the build folders are writable, and
// secrets are hidden. Codex counts a profile's paths from where it starts, so a start folder gets a profile of its own.
// That one adds the repository's root as a second workspace root, since no path in a rule may climb with `..`.

import { posix } from 'node:path';
import type { Compiled, Loss, Target } from '../../../model/agent.ts';
import type { Verdict } from '../../../model/api.d.ts';
import type { BlockEntry, RuleEntry } from '../../../model/entry.ts';
import type { Policy, Reason } from '../../../model/policy.ts';
import { locationOf, type Place } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { escapePattern, folderPattern } from '../../../patterns/path-pattern.ts';
import { isInHome } from '../../../policy/lookup.ts';
import { hasFile, hasFolder } from '../../../repo/listing.ts';
import { compareText } from '../../../util/collections.ts';
import { foldersAbove, isInside, joinPath, resolvePath } from '../../../util/paths.ts';
import { lossOn } from '../../shared/compile.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE, PROFILE } from '../settings/locations.ts';
import { pathRuleText } from '../settings/path-rule.ts';
import { settingAt } from '../settings/profile.ts';
import { buildLosses, compileCaches, outputGrants } from './builds.ts';
import { hiddenMatcher, hiddenPaths } from './paths.ts';
import { chooseGrants, filesOf, type Grant, grantLosses, ignoredNeighbours } from './scope.ts';

const LEAST_SCAN_DEPTH = 8;

/**
 * Each rule of a start folder's profile applies below both of its roots. So an output folder outside the start folder,
 * such as Cargo's `target`, is opened only if it belongs to no other package and shares its name with no source.
 */
function isForFolder(folder: string, files: readonly string[], { path }: Grant): boolean {
  const [top = ''] = path.split('/');
  return (
    isInside(folder, path) || ![top, `${folder}/${top}`].some((each) => hasFolder(files, each) || hasFile(files, each))
  );
}

export function compileProfile(policy: Policy, target: Target<CodexSettings>, budget: number): Compiled {
  const { tree, kept, start } = target;
  const folder = start?.folder ?? '';
  const file = joinPath(folder, CONFIG_FILE);
  const name = start ? `${PROFILE}-${folder.replace(/[^\w-]/g, '-')}` : PROFILE;
  const block = (at: string, text: string, evidence: string, leads = false): BlockEntry => {
    return { kind: 'block', file, at, text, leads, origin: 'mode', evidence };
  };
  const files = filesOf(policy, tree).filter(({ path }) => isInside(folder, path));
  const chosen = chooseGrants(policy, files, tree, budget, folder);
  const outputs = outputGrants(policy, target, [...chosen, ...ignoredNeighbours(policy, target, chosen)], (grant) =>
    isForFolder(folder, tree.files, grant),
  );
  const git = gitGrants(policy, tree);
  const grants = [...outputs.grants, ...git.grants].sort((a, b) => compareText(`${a.path}/`, `${b.path}/`));
  const { hidden, losses } = hiddenPaths(policy, tree.files);
  const place = { kind: 'rule', file, at: 'profile' } as const;
  const rule = (text: string, verdict: Verdict, reason: Reason, pattern?: Partial<RuleEntry>): RuleEntry => {
    return { ...place, text, verdict, ...reason, ...pattern };
  };
  const denies = (inHome: boolean): RuleEntry[] =>
    hidden
      .filter(({ entry }) => isInHome(entry) === inHome)
      .map(({ path, entry }) => rule(pathRuleText(path, 'deny'), 'deny', entry.reason, { read: entry.pattern }));
  const isFile = new Set(tree.files);
  const inHome = denies(true);
  const inProject = [
    // Without this, a checkout inside a temporary folder would be writable.
    rule(pathRuleText('.', 'read'), 'ask', { origin: 'mode', evidence: 'what is not granted asks' }),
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
    `[permissions.${name}]`,
    'extends = ":read-only"',
    ...(start ? [`workspace_roots = { "${posix.relative(`/${folder}`, '/')}" = true }`] : []),
    '',
    `[permissions.${name}.filesystem]`,
    // Rounded up, so that one deeper file seldom changes the rules.
    `glob_scan_max_depth = ${4 * Math.ceil(deepest / 4)}`,
    pathRuleText(':tmpdir', 'write'),
    pathRuleText(':slash_tmp', 'write'),
    ...inHome.map((entry) => entry.text),
    '',
    `[permissions.${name}.filesystem.":workspace_roots"]`,
    ...inProject.map((entry) => entry.text),
  ].join('\n');
  const caches = start ? { entries: [], losses: [] } : compileCaches(policy, kept);
  const profileBlock = block('profile', text, 'what is not granted asks, and stops a script');
  const profile = [profileBlock, ...inHome, ...inProject, ...caches.entries];
  const selection = block('selection', `default_permissions = "${name}"`, 'puts the profile in force', true);

  // A folder's profile would displace one that people chose at the root, with all that it hides.
  const atRoot = start && teamSandboxOf(kept, CONFIG_FILE, PROFILE);
  const choice = teamSandboxOf(kept, file, name) ?? (atRoot && { ...atRoot, advice: 'Delete it', usesOurs: false });
  const scopeGrants = grants.filter(({ reason }) => reason.origin !== 'build');
  const all = [
    ...grantLosses(policy, files, scopeGrants),
    ...losses,
    ...caches.losses,
    ...outputs.losses,
    ...buildLosses(policy),
    ...git.losses,
  ];
  if (!choice) return { entries: [selection, ...profile], losses: all };
  if (choice.usesOurs) return { entries: profile, withheld: [selection], losses: all };
  const message = `No path is limited by perms: ${locationOf(choice)} has your own ${choice.what}, which was left in force. ${choice.advice}, and run \`perms init\` again`;
  return { entries: [], withheld: [selection, ...profile], losses: [{ message, paths: [], isGrave: true }] };
}

/** A sandbox that the team set up itself, which the generated profile must not displace. */
interface TeamSandbox extends Place {
  readonly what: string;
  readonly advice: string;
  /** They select the generated profile, or one that extends it. */
  readonly usesOurs?: boolean;
}

function teamSandboxOf(kept: CodexSettings, file: string, ours: string): TeamSandbox | undefined {
  const layers = kept.layers.filter(({ path }) => path === file);
  const sameName = settingAt(layers, ['permissions', ours]);
  if (sameName) return { ...sameName, what: `profile named "${ours}"`, advice: 'Rename it' };
  const selected = settingAt(layers, ['default_permissions']);
  if (selected) {
    const chain = new Set([selected.value]);
    for (const name of chain) chain.add(settingAt(layers, ['permissions', String(name), 'extends'])?.value);
    const advice = `Give it \`extends = "${ours}"\` or delete that line`;
    return { ...selected, what: `profile "${selected.value}"`, advice, usesOurs: chain.has(ours) };
  }
  const mode = settingAt(layers, ['sandbox_mode']);
  return mode && { ...mode, what: 'sandbox_mode', advice: 'Delete that line' };
}

/**
 * The grants for "openGit". `.git/commondir` cannot be protected: Codex mounts an empty file on a missing path, and git
 * refuses an empty one. Other paths that are often missing, such as `.git/modules`, are left out because such a mount
 * can fail as Codex starts.
 */
const OPEN_GIT: readonly Grant[] = [
  { path: '.git', access: 'write', reason: { origin: 'build', evidence: '"openGit" is set in the config' } },
  { path: '.git/config', access: 'read', reason: { origin: 'build', evidence: 'it can point git at other hooks' } },
  { path: '.git/hooks', access: 'read', reason: { origin: 'build', evidence: 'git hooks' } },
];

const GIT_CLOSED_LOSS: Loss = {
  message:
    'Git cannot write .git, so each branch and commit asks. `"openGit": true` in the config lifts that, but lets scripts change history and run code through your git',
  paths: [],
  brief: false,
};
const GIT_OPEN_LOSS: Loss = {
  message:
    '"openGit" lets any script that Codex runs destroy local history. It can also make your own next git command run its code outside the sandbox, through .git/commondir, although .git/hooks and .git/config stay read-only. On Linux, Codex will not start in a linked worktree',
  paths: [],
};
const WORKTREE_LOSS: Loss = {
  message: 'Here .git is a file, so with "openGit" Codex will not start on Linux. Use a full clone, or remove that key',
  paths: [],
  isGrave: true,
};

function gitGrants({ isGitOpen, paths }: Policy, tree: Snapshot): { grants: readonly Grant[]; losses: Loss[] } {
  const losses = [isGitOpen ? GIT_OPEN_LOSS : GIT_CLOSED_LOSS];
  if (isGitOpen && tree.kindOf(resolvePath(tree.root, '.git')) === 'file') losses.push(WORKTREE_LOSS);
  const hidden = tree.files.filter(hiddenMatcher(paths));
  const message =
    '`git diff` and `git add -A` fail on a hidden file that git does not ignore. Untrack and ignore these, or run `git update-index --assume-unchanged` on them';
  return { grants: isGitOpen ? OPEN_GIT : [], losses: [...losses, ...lossOn(hidden, message)] };
}
