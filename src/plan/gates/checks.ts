// The test, lint and type-check commands that may run unasked.
import { CHECK_NAME, CHECKERS, NOT_A_CHECK, REWRITING_OPTION, TASK_FILE, TOOLCHAINS } from '../../catalog/gates.ts';
import { otherSpellings } from '../../catalog/spellings.ts';
import { compareText, groupBy } from '../../core/collections.ts';
import { parentOf } from '../../core/paths.ts';
import type { CommandEntry } from '../../core/policy.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { launchedBy, programOf } from '../../repo/scripts/classify.ts';
import { follow, type Reach } from '../../repo/scripts/index.ts';
import { commandLine } from '../../shell/word.ts';
import { type GateSettings, gateFor, hazardsOf } from './hazards.ts';
import { managersOf, type Signs } from './signs.ts';
import type { FollowedTask } from './tasks.ts';

/** A monorepo can have hundreds. The shortest names are the ones that run the others. */
const MAX_TASKS = 12;
const ARGUMENT = 'an-extra-argument';

interface Candidate {
  readonly lines: readonly string[];
  /** Beginnings after which the runner hands every word to the task. */
  readonly open: readonly string[];
  /** Every folder in which the lines mean something else, since an allow holds after a `cd` too. */
  readonly folders: readonly string[];
  readonly evidence: string;
}

function packageLines(name: string, managers: readonly string[]): Pick<Candidate, 'lines' | 'open'> {
  const isShort = (manager: string): boolean => manager !== 'bun' && (manager !== 'npm' || name === 'test');
  const lines = managers.flatMap((each) => [...(isShort(each) ? [`${each} ${name}`] : []), `${each} run ${name}`]);
  // npm reads options such as `--prefix` up to a `--`, and pnpm reads them after `pnpm test`.
  const open = lines.flatMap((line) =>
    line.startsWith('npm ') ? `${line} --` : /^(pnpm|yarn) run /.test(line) ? line : [],
  );
  return { lines, open };
}

function taskCandidates({ files }: Snapshot, tasks: readonly FollowedTask[], signs: Signs): Candidate[] {
  const locked = managersOf(signs);
  const folders = [...new Set(['', ...files.filter((path) => TASK_FILE.test(path)).map(parentOf)])];
  const checks = tasks.filter(({ name, runner }) => {
    const own = runner ? name : /^(?:(?:bin|scripts?)\/)?([\w-]+)(?:\.sh)?$/.exec(name)?.[1];
    return own !== undefined && CHECK_NAME.test(own) && !NOT_A_CHECK.test(own);
  });
  return [...groupBy(checks, ({ runner, name }) => `${runner} ${name}`).values()]
    .map((group) => group[0] as FollowedTask)
    .sort((a, b) => a.name.length - b.name.length || compareText(a.name, b.name))
    .slice(0, MAX_TASKS)
    .map(({ name, runner }) => {
      const evidence = `the repository's ${name} ${runner ? 'task' : 'script'}, which reaches nothing gated`;
      if (runner === 'npm') return { ...packageLines(name, locked.length > 0 ? locked : ['npm']), folders, evidence };
      if (runner) return { lines: [`${runner} ${name}`], open: [], folders, evidence };
      const namesakes = files
        .filter((path) => path.endsWith(`/${name}`))
        .map((path) => path.slice(0, -name.length - 1));
      return {
        lines: [`./${name}`, ...(name.includes('/') ? [name] : [])],
        open: [],
        folders: ['', ...namesakes],
        evidence,
      };
    });
}

function toolchainCandidates(signs: Signs): Candidate[] {
  return TOOLCHAINS.filter(
    ({ files = [], dependencies = [] }) => files.some(signs.hasFile) || dependencies.some(signs.hasDependency),
  ).map(({ lines }) => ({
    lines,
    open: lines.filter((line) => CHECKERS.test(line.split(' ').at(-1) ?? '')),
    folders: [''],
    evidence: "a check of the repository's toolchain",
  }));
}

/** Whether what follows the typed command ends up with a test runner, and nowhere else. */
function feedsOnlyCheckers({ commands }: Reach): boolean {
  return commands
    .slice(1)
    .filter((argv) => argv.includes(ARGUMENT))
    .every((argv) => CHECKERS.test(programOf(launchedBy(argv).at(-1)?.[0])));
}

export async function checkAllows(
  snapshot: Snapshot,
  tasks: readonly FollowedTask[],
  signs: Signs,
  settings: GateSettings,
  isHeld: (line: string) => boolean,
): Promise<CommandEntry[]> {
  const entries: CommandEntry[] = [];
  for (const { lines, open, folders, evidence } of [
    ...taskCandidates(snapshot, tasks, signs),
    ...toolchainCandidates(signs),
  ]) {
    const reaches = (line: string): Promise<Reach[]> =>
      Promise.all(folders.map((folder) => follow(snapshot, line, folder)));
    const isClean = (reach: Reach): boolean =>
      reach.unread.length === 0 &&
      !reach.commands.flat().some((word) => REWRITING_OPTION.test(word)) &&
      !gateFor(hazardsOf(reach), settings);
    const found = (await Promise.all(lines.map(reaches))).flat();
    if (!found.every(isClean)) continue;
    // An allow must not become a way round a person's own rule, for another spelling or for what the check runs.
    const spellings = lines.flatMap((line) => otherSpellings(line.split(' ')).map(({ words }) => words));
    const ran = found.flatMap(({ commands }) => commands.flatMap(launchedBy));
    if ([...new Set([...spellings, ...ran].map(commandLine))].some(isHeld)) continue;
    // Where there is no such script, npm runs nothing, while the other managers look for a program of that name.
    const probe = `${open[0]?.replace(/^(pnpm|yarn) (.*)/, 'npm $2 --')} ${ARGUMENT}`;
    const takesArguments =
      open.length > 0 && (await reaches(probe)).every((each) => isClean(each) && feedsOnlyCheckers(each));
    const opened = takesArguments ? open : [];
    for (const line of new Set([...lines, ...opened])) {
      const reason = { origin: 'check', evidence } as const;
      entries.push({ verdict: 'allow', words: line.split(' '), isExact: !opened.includes(line), reason });
    }
  }
  return entries;
}
