import { nameOf } from '../../util/paths.ts';

interface Stack {
  /** File names that make their folder a project of this stack. */
  readonly manifest: RegExp;
  readonly source: RegExp;
  /** The first whose word is in the manifest applies. */
  readonly runners?: readonly (readonly [word: RegExp, command: string])[];
  readonly command: string;
  /** One run at the top measures the projects below it too. */
  readonly recursive?: boolean;
}

const JVM_SOURCE = /\.(java|kt|groovy|scala)$/;

export const STACKS: readonly Stack[] = [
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
