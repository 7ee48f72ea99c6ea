// How each language's projects measure coverage, so that a missing report comes with the command that makes one.
// To add a language, copy an entry of `STACKS`.
import type { Snapshot } from '../../model/snapshot.ts';
import { groupBy } from '../../util/collections.ts';
import { foldersAbove, nameOf, parentOf } from '../../util/paths.ts';

interface Stack {
  /** File names that make their folder a project of this stack. */
  readonly manifest: RegExp;
  readonly source: RegExp;
  /** Commands for particular test runners. The first whose word is in the manifest replaces `command`. */
  readonly runners?: readonly (readonly [word: RegExp, command: string])[];
  readonly command: string;
  /** One run at the top measures the projects below it too. */
  readonly recursive?: boolean;
}

const JVM_SOURCE = /\.(java|kt|groovy|scala)$/;

const STACKS: readonly Stack[] = [
  {
    manifest: /^package\.json$/,
    source: /\.([cm]?[jt]sx?|vue|svelte)$/,
    runners: [
      [/\bvitest\b/, 'npx vitest run --coverage --coverage.reporter=lcov'],
      [/\bjest\b/, 'npx jest --coverage --coverageReporters=lcov'],
    ],
    command: 'npx c8 --all --reporter=lcov npm test',
  },
  {
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|tox\.ini|pytest\.ini|manage\.py)$/,
    source: /\.py$/,
    runners: [
      [/DJANGO_SETTINGS_MODULE = |execute_from_command_line/, 'coverage run --source=. manage.py test && coverage xml'],
    ],
    command: 'pytest --cov=. --cov-report=xml',
    recursive: true,
  },
  { manifest: /^go\.mod$/, source: /\.go$/, command: 'go test -coverprofile=coverage.out ./...' },
  {
    manifest: /^pom\.xml$/,
    source: JVM_SOURCE,
    command: 'mvn org.jacoco:jacoco-maven-plugin:prepare-agent test org.jacoco:jacoco-maven-plugin:report',
    recursive: true,
  },
  {
    manifest: /^(build|settings)\.gradle(\.kts)?$/,
    source: JVM_SOURCE,
    command: 'gradle test jacocoTestReport  # with the jacoco plugin and reports.xml.required = true',
    recursive: true,
  },
  {
    manifest: /^Gemfile$|\.gemspec$/,
    source: /\.rb$/,
    runners: [[/\brspec\b/, 'bundle exec rspec  # with SimpleCov.start at the top of spec_helper.rb']],
    command: 'bundle exec rake test  # with SimpleCov.start at the top of test_helper.rb',
    recursive: true,
  },
  {
    manifest: /\.(slnx?|[cf]sproj|vbproj)$/,
    source: /\.(cs|fs|vb)$/,
    command: 'dotnet test --collect:"XPlat Code Coverage"',
    recursive: true,
  },
  { manifest: /^composer\.json$/, source: /\.php$/, command: 'vendor/bin/phpunit --coverage-clover clover.xml' },
  {
    manifest: /^Cargo\.toml$/,
    source: /\.rs$/,
    command: 'cargo llvm-cov --workspace --lcov --output-path lcov.info',
    recursive: true,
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

/** Shell commands, to run from the root, that make reports for these files. The one that measures most is first. */
export async function coverageCommands(snapshot: Snapshot, forFiles?: readonly string[]): Promise<string[]> {
  const commands: { text: string; files: number }[] = [];
  for (const { manifest, source, runners = [], command, recursive } of STACKS) {
    const manifests = groupBy(
      snapshot.files.filter((path) => manifest.test(nameOf(path)) && !isDependencyOrSample(path)),
      parentOf,
    );
    const projectOf = (path: string): string | undefined => {
      const projects = ['', ...foldersAbove(path)].filter((folder) => manifests.has(folder));
      return recursive ? projects[0] : projects.at(-1);
    };
    const sources = (forFiles ?? snapshot.files).filter((path) => source.test(path) && !isDependencyOrSample(path));
    const projects = groupBy(sources, projectOf);
    // Sources alone show the language where there is no manifest, and a manifest alone where there are no sources.
    if (manifests.size > 0) projects.delete(undefined);
    if (!forFiles && sources.length === 0) for (const folder of manifests.keys()) projects.set(folder, []);
    for (const [folder = '', files] of projects) {
      // A package of a workspace often leaves its test runner to the root.
      const paths = runners.length > 0 ? [folder, ''].flatMap((place) => manifests.get(place) ?? []) : [];
      const texts = await Promise.all(paths.map((path) => snapshot.read(path)));
      const run = texts.flatMap((text) => runners.filter(([word]) => word.test(text ?? '')))[0]?.[1] ?? command;
      commands.push({ text: folder === '' ? run : `cd ${quoted(folder)} && ${run}`, files: files.length });
    }
  }
  return [...new Set(commands.sort((a, b) => b.files - a.files).map(({ text }) => text))];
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
