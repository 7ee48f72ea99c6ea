// The repository's tests, linters, type checks, formatters and builds, in the spellings that it uses.
import {
  CHECK_NAME,
  CHECK_TOOLS,
  type CheckTool,
  NOT_A_CHECK,
  TASK_FILE,
  WRAPPER_SCRIPTS,
} from '../../catalog/daily-commands.ts';
import { launchedBy, programOf } from '../../facts/tasks/classify.ts';
import type { CommandPattern } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { compareText, groupBy, uniqueBy } from '../../util/collections.ts';
import { nameOf, parentOf } from '../../util/paths.ts';
import { managersOf, managersOfTasks, type NodePackage, pythonRunnerOf, type Signs } from './signs.ts';
import type { FollowedTask } from './tasks.ts';

/** A monorepo can have hundreds. The shortest names are the ones that run the others. */
const MOST_TASKS = 16;
const MOST_WORKSPACE_TASKS = 100;
/** The tasks that are run for one package of a workspace, the likeliest first. */
const WORKSPACE_TASKS = ['test', 'build', 'lint', 'typecheck', 'type-check', 'check'];
/** An option this long is unlikely to mean something else to another tool. */
const DISTINCT_OPTION = '--basetemp'.length;
/** `pnpm test` is a command of pnpm's own, which reads these options after it. */
const PNPM_OPTIONS = ['-C', '--dir', '*script-shell', '*node-options'];

/** One way to type a check. It is allowed only if it turns out to reach nothing gated. */
export interface Check {
  readonly line: string;
  /** The beginning after which every word goes to the check. Absent where a further word could run something else. */
  readonly beforeArguments?: string;
  /** Where it is typed directly. A task's tools are found by following it. */
  readonly tool?: CheckTool;
  /** Every folder in which the line means something else, since an allow applies after a `cd` too. */
  readonly folders: readonly string[];
  readonly isSpelling: boolean;
  readonly evidence: string;
}

type Spelling = Pick<Check, 'line' | 'beforeArguments'>;

const withArguments = (line: string): Spelling => ({ line, beforeArguments: line });
/** npm and mise read options of their own, such as `--prefix`, up to a `--`. */
const withArgumentsAfterDashes = (line: string): Spelling => ({ line, beforeArguments: `${line} --` });

/** The most usual comes first. */
function scriptSpellings(manager: string, name: string): Spelling[] {
  if (manager === 'npm')
    return [...(name === 'test' ? ['npm test'] : []), `npm run ${name}`].map(withArgumentsAfterDashes);
  // `bun test` and `bun build` are not the scripts of those names.
  return [...(manager === 'bun' ? [] : [`${manager} ${name}`]), `${manager} run ${name}`].map(withArguments);
}

/** A star cannot stand for the package, since it would also match `--filter web exec rm -r . test`. */
function workspaceSpellings({ manager, name = '' }: NodePackage, script: string): Spelling[] {
  if (!/^[\w@][\w@/.-]*$/.test(name)) return [];
  if (manager === 'npm')
    return [`-w ${name}`, `--workspace=${name}`].map((each) => withArgumentsAfterDashes(`npm run ${script} ${each}`));
  if (manager === 'yarn') return [withArguments(`yarn workspace ${name} ${script}`)];
  if (manager === 'bun') return [withArguments(`bun run --filter ${name} ${script}`)];
  return [...new Set([name, nameOf(name)])].map((each) => withArguments(`pnpm --filter ${each} ${script}`));
}

function taskSpellings(group: readonly FollowedTask[], signs: Signs): Spelling[] {
  const { name, runner } = group[0] as FollowedTask;
  if (runner === undefined) return [{ line: `./${name}` }, ...(name.includes('/') ? [{ line: name }] : [])];
  if (runner === 'mise') return [withArgumentsAfterDashes(`mise run ${name}`)];
  // A further word would be another target, as in `make test deploy`.
  if (runner !== 'npm') return [{ line: `${runner} ${name}` }];
  return managersOfTasks(signs, group).flatMap((manager) => scriptSpellings(manager, name));
}

/** Such as `test:unit` and `build-docs`, beside `test` and `build`. */
const isVariant = (name: string): boolean => /[:_-]/.test(name) && !name.endsWith('type-check');

function isCheck({ name, runner }: FollowedTask): boolean {
  const shortName = runner ? name : /^(?:(?:bin|scripts?)\/)?([\w-]+)(?:\.sh)?$/.exec(name)?.[1];
  return shortName !== undefined && CHECK_NAME.test(shortName) && !NOT_A_CHECK.test(shortName);
}

function toolStarts(
  { words, via, avoidsNpx, signs: { dependencies } }: CheckTool,
  signs: Signs,
  { files }: Snapshot,
): string[] {
  const [program = ''] = words;
  if (via === 'node') {
    const starts = { npm: ['npx '], pnpm: ['pnpm exec ', 'pnpm '], yarn: ['yarn '], bun: ['bunx ', 'bun run '] };
    const ofManagers = managersOf(signs, dependencies).flatMap((manager) => starts[manager as keyof typeof starts]);
    return [...new Set([...ofManagers, 'npx '])].filter((start) => !(avoidsNpx && start.endsWith('x ')));
  }
  if (via === 'python') {
    const runner = pythonRunnerOf(signs);
    if (runner) return [`${runner} run `, ...(program === 'pytest' ? [`${runner} run python -m `] : [])];
    return ['', ...(program === 'pytest' ? ['python -m ', 'python3 -m '] : [])];
  }
  if (via === 'ruby') return [...(files.includes(`bin/${program}`) ? ['bin/'] : []), 'bundle exec '];
  return via === 'php' ? ['vendor/bin/', './vendor/bin/'] : [''];
}

function toolsIn(signs: Signs): CheckTool[] {
  return CHECK_TOOLS.filter(({ words: [program = ''], signs: { files, dependencies } }) => {
    const wrapper = WRAPPER_SCRIPTS[program];
    return (
      !(wrapper && signs.hasFile(wrapper)) && (files.some(signs.hasFile) || dependencies.some(signs.hasDependency))
    );
  });
}

/** What may be worth an allow, the most useful first. */
export function checksIn(snapshot: Snapshot, tasks: readonly FollowedTask[], signs: Signs): Check[] {
  const { files } = snapshot;
  const taskFolders = [...new Set(['', ...files.filter((path) => TASK_FILE.test(path)).map(parentOf)])];
  const checks = (spellings: readonly Spelling[], rest: Omit<Check, 'line' | 'isSpelling'>): Check[] =>
    spellings.map((spelling, index) => ({ ...spelling, ...rest, isSpelling: index > 0 }));

  const ofTasks = [...groupBy(tasks.filter(isCheck), ({ runner, name }) => `${runner} ${name}`).values()]
    .map((group) => ({ ...(group[0] as FollowedTask), group }))
    .sort(
      (a, b) =>
        Number(isVariant(a.name)) - Number(isVariant(b.name)) ||
        a.name.length - b.name.length ||
        compareText(a.name, b.name),
    )
    .slice(0, MOST_TASKS)
    .flatMap(({ name, runner, group }) => {
      const foldersWithSamePath = (): string[] =>
        files.filter((path) => path.endsWith(`/${name}`)).map((path) => path.slice(0, -name.length - 1));
      return checks(taskSpellings(group, signs), {
        folders: runner ? taskFolders : ['', ...foldersWithSamePath()],
        evidence: `the repository's ${name} ${runner ? 'task' : 'script'}, which reaches nothing gated`,
      });
    });

  const ofTools = toolsIn(signs).flatMap((tool) => {
    const lines = toolStarts(tool, signs, snapshot).map((start) => start + tool.words.join(' '));
    return checks(
      lines.map((line) => (tool.exact ? { line } : withArguments(line))),
      // `pnpm tsc` runs the script of that name, where a package has one.
      { tool, folders: tool.via === 'node' ? taskFolders : [''], evidence: "a check of the repository's toolchain" },
    );
  });

  const scripts = new Set(tasks.map(({ file, name }) => `${file} ${name}`));
  const ofWorkspaces = WORKSPACE_TASKS.flatMap((script) =>
    signs.packages
      .filter(({ file, isInWorkspace }) => isInWorkspace && scripts.has(`${file} ${script}`))
      .flatMap((each) => workspaceSpellings(each, script))
      .map(
        (spelling): Check => ({
          ...spelling,
          folders: [''],
          isSpelling: true,
          evidence: `a package's ${script} task, which reaches nothing gated`,
        }),
      ),
  ).slice(0, MOST_WORKSPACE_TASKS);

  const all = uniqueBy([...ofTasks, ...ofTools], ({ line }) => line);
  // Agents type `npx tsc` in every repository, and a workspace filter more often than `pnpm run lint`.
  const RAREST = 3;
  const rank = ({ line, tool, isSpelling }: Check): number =>
    isSpelling ? (line.startsWith('npx ') ? 1 : RAREST) : !tool && isVariant(line) ? 2 : 0;
  const ranked = all.toSorted((a, b) => rank(a) - rank(b));
  return [
    ...ranked.filter((each) => rank(each) < RAREST),
    ...ofWorkspaces,
    ...ranked.filter((each) => rank(each) === RAREST),
  ];
}

/** The tool that a command runs, behind any launcher. */
export function toolRunBy(argv: readonly string[]): CheckTool | undefined {
  const layers = launchedBy(argv);
  return CHECK_TOOLS.find(
    ({ words: [name, ...rest], exact, takesGoals }) =>
      !exact &&
      !takesGoals &&
      layers.some(
        ([program, ...args]) => programOf(program) === programOf(name) && rest.every((word, at) => args[at] === word),
      ),
  );
}

/** The uses of a check that must ask, once it may take arguments and these tools get them. */
export function unsafeUses({ line }: Check, tools: readonly CheckTool[]): CommandPattern[] {
  // An ask also applies to a program that is named with its folder.
  const program = nameOf(line.split(' ')[0] ?? '');
  // One pattern serves every check that starts with the program, unless `npx` or the like gives the option to others too.
  const startFor = (tool: CheckTool, option: string): string =>
    (nameOf(tool.words[0] ?? '') === program && !tool.runsProject) || option.length >= DISTINCT_OPTION ? program : line;
  return [
    ...tools.flatMap((tool) => tool.unsafe.map((option) => `${startFor(tool, option)}* ${option}*`)),
    ...(tools.some(({ takesGoals }) => takesGoals) ? [`${line} *:*`] : []),
    ...(/^pnpm (--filter \S+ )?test$/.test(line) ? PNPM_OPTIONS.map((option) => `pnpm* test* ${option}*`) : []),
    // `:::` starts another task.
    ...(program === 'mise' ? ['mise * ::: *'] : []),
  ];
}
