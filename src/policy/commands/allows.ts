// The daily work that runs unasked: local git, reading from GitHub, and the repository's checks.
import { GITHUB_READS, LOCAL_GIT } from '../../catalog/daily-commands.ts';
import { riskyCommands } from '../../catalog/risky-commands.ts';
import { otherSpellings } from '../../catalog/spellings.ts';
import { launchedBy } from '../../facts/tasks/classify.ts';
import type { CommandEntry, CommandPattern } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { filesIn, hasFile } from '../../repo/listing.ts';
import { commandLine } from '../../shell/word.ts';
import { type Check, toolRunBy, unsafeUses } from './checks.ts';
import { type GateSettings, gateFor, settingOf } from './hazards.ts';
import type { Signs } from './signs.ts';
import type { Follow } from './team.ts';

/** Typed after a check, to see where its arguments end up. */
const MARKER = 'an-extra-argument';

/** Whether a rule that a person wrote asks about a command line, or denies it. */
export type IsGatedByHand = (line: string) => boolean;

/** `pnpm -r run test ARGUMENT` hands the argument to the script, which is followed in its turn. */
function passesOn(argv: readonly string[]): boolean {
  return /^(pnpm|yarn)$/.test(argv[0] ?? '') && launchedBy(argv).length === 1;
}

function dailyEntry(pattern: CommandPattern, evidence: string, except: readonly CommandPattern[] = []): CommandEntry {
  const words = pattern.replace(/ \*$/, '').replace('*', 'x').split(' ');
  return { verdict: 'allow', words, patterns: [pattern], prefixes: [], except, reason: { origin: 'daily', evidence } };
}

export function dailyAllows(
  { files }: Snapshot,
  signs: Signs,
  settings: GateSettings,
  isGatedByHand: IsGatedByHand,
): CommandEntry[] {
  // `gh api repos/*` is safe only beside the gate on `-X`. With that gate off, the allow goes too.
  const ungated = riskyCommands().filter((command) => command.always && settingOf(command, settings) === 'off');
  const needsGate = ({ words, patterns }: CommandEntry): boolean =>
    patterns.some((pattern) => pattern.includes('*')) &&
    ungated.some((command) => command.words.every((word, index) => words[index] === word));
  const localGit = 'local git, which can be undone';
  // Where a folder has the branch's name, the same words discard its changes.
  const branches = ['main', 'master'].filter((name) => !hasFile(files, name) && filesIn(files, name).length === 0);
  const isOnGitHub = signs.hasFile('.github') || !['.gitlab-ci.yml', 'bitbucket-pipelines.yml'].some(signs.hasFile);
  return [
    ...LOCAL_GIT.flatMap(({ allow, except }) => allow.map((pattern) => dailyEntry(pattern, localGit, except))),
    ...branches.map((name) => dailyEntry(`git checkout ${name}`, localGit)),
    ...(isOnGitHub ? GITHUB_READS : []).map((pattern) => dailyEntry(pattern, 'it only reads from GitHub')),
    // Alone, `cd` needs no rule. Before a commit with a here-document, it does.
    ...['cd *', 'mkdir -p *'].map((pattern) => ({ ...dailyEntry(pattern, 'it changes no file'), isSpelling: true })),
  ].filter((entry) => !needsGate(entry) && !isGatedByHand(entry.words.join(' ')));
}

export async function checkAllows(
  checks: readonly Check[],
  follow: Follow,
  settings: GateSettings,
  isGatedByHand: IsGatedByHand,
): Promise<CommandEntry[]> {
  /** The commands that a line runs in each folder, or undefined unless all of them are known to be harmless. */
  async function harmlessRuns(line: string, folders: readonly string[]): Promise<(readonly string[])[][] | undefined> {
    const traces = await Promise.all(folders.map((folder) => follow(line, folder)));
    const isHarmless = traces.every(({ unread, hazards }) => unread.length === 0 && !gateFor(hazards, settings));
    return isHarmless ? traces.map(({ commands }) => [...commands]) : undefined;
  }

  /** The uses that must ask if the check takes arguments. Undefined where they would reach more than known tools. */
  async function argumentLimits(check: Check): Promise<CommandPattern[] | undefined> {
    const { beforeArguments, folders, tool } = check;
    if (beforeArguments === undefined) return undefined;
    const runs = await harmlessRuns(`${beforeArguments} ${MARKER}`, folders);
    if (!runs) return undefined;
    // A package that lacks the script has pnpm, Yarn or Bun look for a program of that name, which is not there.
    const name = check.line.split(' ').at(-1);
    const receivers = runs
      .flatMap((commands) => commands.slice(1))
      .filter((argv) => argv.includes(MARKER) && argv[0] !== name && !passesOn(argv));
    const tools = [...(tool ? [tool] : []), ...receivers.map(toolRunBy)];
    return tools.length > 0 && tools.every((each) => each !== undefined) ? unsafeUses(check, tools) : undefined;
  }

  const entries: CommandEntry[] = [];
  for (const check of checks) {
    const { line, beforeArguments, folders, isSpelling, evidence } = check;
    const words = line.split(' ');
    const runs = await harmlessRuns(line, folders);
    if (!runs) continue;
    // An allow must not become a way round a person's own rule, for another spelling or for what the check runs.
    const related = [...otherSpellings(words).map((each) => each.words), ...runs.flat().flatMap(launchedBy)];
    if ([...new Set(related.map(commandLine))].some(isGatedByHand)) continue;
    const except = await argumentLimits(check);
    const patterns = except ? [...(beforeArguments === line ? [] : [line]), `${beforeArguments} *`] : [line];
    entries.push({
      verdict: 'allow',
      words,
      patterns,
      prefixes: [],
      except,
      isSpelling,
      reason: { origin: 'check', evidence },
    });
  }
  return entries;
}
