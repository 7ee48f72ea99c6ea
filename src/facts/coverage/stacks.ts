// How each language's projects measure coverage, so that a missing report comes with the command that makes one.
// To add a language, copy an entry of `STACKS`.
import { NODE_LOCK_FILES, PYTHON_LOCK_FILES } from '../../catalog/package-managers.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { hasFile } from '../../repo/listing.ts';
import { groupBy, sumOf } from '../../util/collections.ts';
import { foldersAbove, joinPath, nameOf, parentOf } from '../../util/paths.ts';
import { isTestFolder, isTestName, textOrEmpty } from '../file-kind.ts';
import { follow, listTasks } from '../tasks/index.ts';

/** A folder with a manifest. */
interface Project {
  /** The texts of its manifests, then of the root's: a package of a workspace often leaves its tools to the root. */
  readonly texts: readonly string[];
  has(name: string): boolean;
  /** The package manager that the nearest of these files shows. */
  managerBy(files: ReadonlyMap<string, string>): string | undefined;
}

interface Stack {
  /** File names that make their folder a project of this stack. */
  readonly manifest: RegExp;
  readonly source: RegExp;
  readonly command: string | ((project: Project) => string);
  /** Matches the commands of a project's own task, one a line, if they write a report that perms reads. */
  readonly writesReport?: RegExp;
  /** One run at the top measures the projects below it too. */
  readonly recursive?: boolean;
}

const JVM_SOURCE = /\.(java|kt|groovy|scala)$/;
const NODE_EXEC: Readonly<Record<string, string>> = { npm: 'npx', pnpm: 'pnpm exec', yarn: 'yarn', bun: 'bunx' };

function nodeManager({ texts, managerBy }: Project): string {
  const named = /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@/.exec(texts.join('\n'))?.[1];
  return named ?? managerBy(NODE_LOCK_FILES) ?? 'npm';
}

function nodeCommand(project: Project): string {
  const manager = nodeManager(project);
  const bun = 'bun test --coverage --coverage-reporter=lcov';
  const runners = [
    [/\bbun test\b/, bun],
    [/\bvitest\b/, `${NODE_EXEC[manager]} vitest run --coverage --coverage.reporter=lcov`],
    [/\breact-scripts test\b/, `${NODE_EXEC[manager]} react-scripts test --coverage --watchAll=false`],
    [/\bjest\b(?!-dom)/, `${NODE_EXEC[manager]} jest --coverage --coverageReporters=lcov`],
  ] as const;
  // What the test script runs says more than what is installed.
  const texts = project.texts.flatMap((text) => [/"test"\s*:.*/.exec(text)?.[0] ?? '', text]);
  const known = texts.flatMap((text) => runners.filter(([word]) => word.test(text)))[0]?.[1];
  return known ?? (manager === 'bun' ? bun : `npx c8 --all --reporter=lcov ${manager} test`);
}

function pythonCommand({ texts, has, managerBy }: Project): string {
  const manager = managerBy(PYTHON_LOCK_FILES);
  const run = manager ? `${manager} run ` : '';
  return has('manage.py') && !texts.some((text) => /\bpytest\b/.test(text))
    ? `${run}coverage run --source=. manage.py test && ${run}coverage xml`
    : `${run}pytest --cov=. --cov-report=xml`;
}

const STACKS: readonly Stack[] = [
  {
    manifest: /^package\.json$/,
    source: /\.([cm]?[jt]sx?|vue|svelte)$/,
    command: nodeCommand,
    // Unlike Vitest and Jest, the others only print a table unless they are given a format.
    writesReport:
      /\b(vitest|jest)\b.* --coverage(?!=false)|\b(c8|nyc|bun test|node)\b.*reporter[= ](lcov|json|clover|cobertura)/,
  },
  {
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|tox\.ini|pytest\.ini|manage\.py)$/,
    source: /\.py$/,
    command: pythonCommand,
    writesReport: /--cov-report[= ](xml|lcov|json)|\bcoverage run\b[\s\S]*\bcoverage (xml|lcov|json)\b/,
    recursive: true,
  },
  {
    manifest: /^go\.mod$/,
    source: /\.go$/,
    command: 'go test -coverprofile=coverage.out ./...',
    writesReport: /\b(go test|gotestsum)\b.*-coverprofile[= ][^\s/]/,
  },
  {
    manifest: /^pom\.xml$/,
    source: JVM_SOURCE,
    command: ({ has }) =>
      `${has('mvnw') ? './mvnw' : 'mvn'} org.jacoco:jacoco-maven-plugin:prepare-agent test org.jacoco:jacoco-maven-plugin:report`,
    recursive: true,
  },
  {
    manifest: /^(build|settings)\.gradle(\.kts)?$/,
    source: JVM_SOURCE,
    command: ({ has }) =>
      `${has('gradlew') ? './gradlew' : 'gradle'} test jacocoTestReport  # with the jacoco plugin and reports.xml.required = true`,
    recursive: true,
  },
  {
    manifest: /^Gemfile$|\.gemspec$/,
    source: /\.rb$/,
    command: ({ texts }) =>
      texts.some((text) => /\brspec\b/.test(text))
        ? 'bundle exec rspec  # with SimpleCov.start at the top of spec_helper.rb'
        : 'bundle exec rake test  # with SimpleCov.start at the top of test_helper.rb',
    recursive: true,
  },
  {
    manifest: /\.(slnx?|[cf]sproj|vbproj)$/,
    source: /\.(cs|fs|vb)$/,
    command: 'dotnet test --collect:"XPlat Code Coverage"',
    recursive: true,
  },
  {
    manifest: /^composer\.json$/,
    source: /\.php$/,
    command: ({ texts }) =>
      `vendor/bin/${texts[0]?.includes('"pestphp/pest"') ? 'pest' : 'phpunit'} --coverage-clover clover.xml`,
    writesReport: /--coverage-(clover|cobertura)\b/,
  },
  {
    manifest: /^Cargo\.toml$/,
    source: /\.rs$/,
    command: 'cargo llvm-cov --workspace --lcov --output-path lcov.info',
    writesReport: /\bllvm-cov\b.* --(lcov|cobertura)\b.* --output-path/,
    recursive: true,
  },
  {
    manifest: /^deno\.jsonc?$/,
    source: /\.[jt]sx?$/,
    command: 'deno test --coverage && deno coverage --lcov --output=lcov.info',
  },
];

/** What tools record while tests run, and the command that turns it into a report. */
const RAW_DATA: readonly (readonly [name: RegExp, command: string])[] = [
  [/^\.coverage$/, '`coverage xml`'],
  [/^\.coverage\./, '`coverage combine && coverage xml`'],
  [/^(jacoco.*|test)\.exec$/, '`mvn org.jacoco:jacoco-maven-plugin:report` or `gradle jacocoTestReport`'],
  [/.\.coverage$/, '`dotnet-coverage merge --output-format cobertura --output coverage.cobertura.xml *.coverage`'],
];

export function rawDataAdvice(path: string): string | undefined {
  return RAW_DATA.find(([name]) => name.test(nameOf(path)))?.[1];
}

const ANY_MANIFEST = new RegExp(STACKS.map(({ manifest }) => manifest.source).join('|'));

export function isManifest(path: string): boolean {
  return ANY_MANIFEST.test(nameOf(path));
}

/** A project with no tests and less than this share of the source is tooling or a docs site. */
const LEAST_SHARE = 0.2;
const MOST_PROJECTS = 20;

interface Found {
  readonly stack: Stack;
  readonly folder: string;
  readonly files: readonly string[];
  /** Its own, then the root's. */
  readonly manifests: readonly string[];
}

function projectsIn(files: readonly string[]): Found[] {
  return STACKS.flatMap((stack) => {
    const manifests = groupBy(
      files.filter((path) => stack.manifest.test(nameOf(path))),
      parentOf,
    );
    const projects = groupBy(
      files.filter((path) => stack.source.test(path)),
      (path) => ['', ...foldersAbove(path)].filter((folder) => manifests.has(folder)).at(stack.recursive ? 0 : -1),
    );
    if (manifests.size > 0) projects.delete(undefined);
    if (projects.size === 0) for (const folder of manifests.keys()) projects.set(folder, []);
    return [...projects].map(([folder = '', sources]) => ({
      stack,
      folder,
      files: sources,
      manifests: [...new Set([folder, ''])].flatMap((place) => manifests.get(place) ?? []),
    }));
  });
}

/** The projects that are worth measuring, the largest first. */
function mainProjects(files: readonly string[]): Found[] {
  const all = projectsIn(files).sort((a, b) => b.files.length - a.files.length);
  const declared = all.filter(({ manifests }) => manifests.length > 0);
  // Sources alone show the language only where nothing has a manifest.
  if (declared.length === 0) return all.slice(0, 1);
  const least = LEAST_SHARE * sumOf(declared, (each) => each.files.length);
  const isTest = (path: string): boolean => isTestName(nameOf(path)) || parentOf(path).split('/').some(isTestFolder);
  return declared.filter((each, index) => index === 0 || each.files.length >= least || each.files.some(isTest));
}

const COVERAGE_TASK = /^[\w:.-]*(cov|test)[\w:.-]*$/i;
const NOT_THE_WHOLE_SUITE = /watch|(^|[^a-z])(ui|dev)($|[^a-z])|debug|open|serve|upload|codecov|coveralls|e2e|update/i;

/** The command line of a task in this folder that writes a report and does nothing risky. */
async function ownTask(
  snapshot: Snapshot,
  stack: Stack,
  folder: string,
  project: Project,
): Promise<string | undefined> {
  if (!stack.writesReport) return undefined;
  const tasks = (await listTasks(snapshot, folder))
    .filter(
      ({ name, file }) => parentOf(file) === folder && COVERAGE_TASK.test(name) && !NOT_THE_WHOLE_SUITE.test(name),
    )
    .sort((a, b) => Number(/cov/i.test(b.name)) - Number(/cov/i.test(a.name)) || a.name.length - b.name.length);
  for (const { name, file, invocations } of tasks) {
    const line = nameOf(file) === 'package.json' ? `${nodeManager(project)} run ${name}` : (invocations[0] ?? '');
    const { commands, risks } = await follow(snapshot, line, folder);
    const text = commands.map((words) => words.join(' ')).join('\n');
    const isLocal = !/--watch\b|\b(codecov|coveralls|goveralls)\b/.test(text);
    if (isLocal && risks.length === 0 && stack.writesReport.test(text)) return line;
  }
  return undefined;
}

async function commandFor(snapshot: Snapshot, { stack, folder, manifests }: Found): Promise<string> {
  const has = (name: string, place = folder): boolean => hasFile(snapshot.files, joinPath(place, name));
  const places = [folder, ...foldersAbove(folder).reverse(), ''];
  const project: Project = {
    texts: await Promise.all(manifests.map((path) => textOrEmpty(snapshot, path))),
    has,
    managerBy: (files) => places.flatMap((place) => [...files].filter(([name]) => has(name, place)))[0]?.[1],
  };
  // The root's task serves all the packages of a workspace.
  const isMember =
    manifests.includes('package.json') &&
    (has('pnpm-workspace.yaml', '') || /"workspaces"/.test(project.texts.at(-1) ?? ''));
  const shared = isMember && folder !== '' ? await ownTask(snapshot, stack, '', project) : undefined;
  if (shared) return shared;
  const usual = typeof stack.command === 'string' ? stack.command : stack.command(project);
  const run = (await ownTask(snapshot, stack, folder, project)) ?? usual;
  // Bun finds the tests of every package from the root.
  return folder === '' || (isMember && run.startsWith('bun test')) ? run : `cd ${quoted(folder)} && ${run}`;
}

/** Shell commands, to run from the root, that make reports for these files. The one that measures most is first. */
export async function coverageCommands(snapshot: Snapshot, forFiles?: readonly string[]): Promise<string[]> {
  const wanted = forFiles && new Set(forFiles);
  const sizeOf = ({ files }: Found): number => files.filter((path) => wanted?.has(path) ?? true).length;
  const projects = mainProjects(snapshot.files.filter((path) => !isDependencyOrSample(path)))
    .filter((project) => !wanted || sizeOf(project) > 0)
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, MOST_PROJECTS);
  return [...new Set(await Promise.all(projects.map((project) => commandFor(snapshot, project))))];
}

function quoted(folder: string): string {
  return /^[\w.@][\w.@/-]*$/.test(folder) ? folder : `'./${folder.replaceAll("'", "'\\''")}'`;
}

/** Where tools put reports, or a folder on the way there. */
export const OUTPUT_FOLDER =
  /^([._]?(coverage|cov)([-_.].*)?|.*[-_]coverage|build|target|out|\.?(artifacts|reports?|tmp)|test[-_]?(results|reports|output))$/i;

const DEPENDENCY_STEP =
  /(?:^|\/)(?:node_modules|bower_components|vendor|(?:site|dist)-packages|\.(?:tox|nox|yarn|cargo|nuget|m2)|\.?venv)(?:\/|$)/;

/** Whether a path leads through other people's code. */
export function isInDependency(path: string): boolean {
  return DEPENDENCY_STEP.test(path);
}

/** Reports and manifests in such a folder are test data, and say nothing about this repository. */
const SAMPLE_FOLDER =
  /^(_*(test[-_]?)?fixtures?_*|test[-_]?(data|files|assets)|_*(mocks|snapshots)_*|resources|samples?|_?examples?)$/i;

export function hasStepMatching(path: string, folder: RegExp): boolean {
  return path.split('/').some((step) => folder.test(step));
}

export function isDependencyOrSample(path: string): boolean {
  return isInDependency(path) || hasStepMatching(path, SAMPLE_FOLDER);
}

/** The project that a report was written for: the part of its path above the output folder. */
export function ownerOf(report: string): string {
  const steps = report.split('/').slice(0, -1);
  const output = steps.findIndex((step) => OUTPUT_FOLDER.test(step));
  return (output < 0 ? steps : steps.slice(0, output)).join('/');
}
