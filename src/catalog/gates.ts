// What is known of commands beyond their risk: which ones check work, and how to name the risky ones in a gate.

/** Where a gate needs other options than those that make a command risky. With none, it holds the whole subcommand. */
export const GATE_FLAGS: ReadonlyMap<string, readonly string[]> = new Map([
  ['git reset', ['--hard']],
  ['git clean', []],
  ['gh api', []],
  [
    'curl',
    '-d -F -T -X --data --data-binary --data-raw --data-urlencode --form --json --upload-file --request'.split(' '),
  ],
  ['rm', ['-r', '-rf', '-fr', '-R', '-Rf', '-fR', '--recursive']],
]);

/**
 * Short options bundled into one word, each with the ending by which a wildcard knows its kind. A space ends the word.
 * A lone `d` or `r` ends too many other words, so those go with the letters that usually precede them.
 */
export const BUNDLED_FLAGS: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map<
  string,
  Record<string, string>
>([
  [
    'curl',
    {
      '-sd': 'sd ',
      '-sSd': 'Sd ',
      '-fsSLd': 'Ld ',
      '-sF': 'F ',
      '-sT': 'T ',
      '-sX': 'X ',
      '-sSX': 'X ',
      '-sXPOST': 'XP',
    },
  ],
  ['rm', { '-vrf': 'rf ', '-vfr': 'fr ', '-vr': 'vr ', '-fvr': 'vr ' }],
]);

/** What a program does when it is given no subcommand. */
export const DEFAULT_COMMANDS: ReadonlySet<string> = new Set(['yarn install', 'bundle install', 'vercel deploy']);

/** Stand-ins for a commoner program, which that program's files do not show. */
export const OWN_SIGNS: ReadonlyMap<string, readonly string[]> = new Map([
  ['podman', ['Containerfile']],
  ['oc', ['.openshift', 'openshift']],
]);

/** Programs that are usually started through another, or by a path, beside those that have a runner. */
export const LAUNCHED =
  /^(manage\.py|artisan|console|rails|rake|pip3?|docusaurus|release-it|ovsx|cdktf|jsr|mkdocs|sequelize-cli|typeorm-.*)$/;

/** Folders that a build or a test makes again, so that nothing is lost with them. */
export const REBUILT_FOLDER =
  /^(dist|build|out|target|obj|coverage|htmlcov|node_modules|__pycache__|.*\.(egg-info|tsbuildinfo)|\.(coverage|next|nuxt|svelte-kit|turbo|cache|tox|nyc_output|pytest_cache|mypy_cache|ruff_cache))$/;

/** Files that say what a task runs. An edit to one can make an allowed check do what a gate would have stopped. */
export const TASK_FILE = /(^|\/)(package\.json|composer\.json|(GNU)?makefile|\.?justfile|taskfile(\.dist)?\.ya?ml)$/i;

/** The names of tasks that test, lint or check types. */
export const CHECK_NAME = /^((tests?|lint|type-?check|check[:_-]types|vet)([:_-][\w:-]+)?|check|tsc)$/;

/** A part of such a name which says that the task rewrites files, never ends, or leaves this machine. */
export const NOT_A_CHECK =
  /(^|[:_-])(fix|write|update|watch|ui|open|debug|prod|production|staging|live|remote|deploy|publish|release|migrate|seed|reset)($|[:_-])/;

/** Test runners, whose arguments choose what to test. A linter's can make it rewrite any file. */
export const CHECKERS = /^(vitest|jest|mocha|ava|pytest|rspec)$/;

/** With one of these a linter rewrites files, whatever the path rules say. */
export const REWRITING_OPTION = /^--(fix|write|apply|apply-unsafe|autocorrect|autocorrect-all)(=true)?$/;

export interface Toolchain {
  /** Any one of these shows that a repository uses it. */
  readonly files?: readonly string[];
  readonly dependencies?: readonly string[];
  readonly lines: readonly string[];
}

/** Checks that need no task. `go test -exec` and `cargo test --config` start any program, so none takes arguments. */
export const TOOLCHAINS: readonly Toolchain[] = [
  { files: ['go.mod'], lines: ['go test ./...', 'go vet ./...'] },
  { files: ['.golangci.*'], lines: ['golangci-lint run'] },
  { files: ['Cargo.toml'], lines: ['cargo test', 'cargo check', 'cargo clippy'] },
  { files: ['pytest.ini', 'conftest.py'], dependencies: ['pytest'], lines: ['pytest'] },
  { files: ['ruff.toml', '.ruff.toml'], dependencies: ['ruff'], lines: ['ruff check', 'ruff check .'] },
  { files: ['mypy.ini'], dependencies: ['mypy'], lines: ['mypy .'] },
  { files: ['manage.py'], lines: ['python manage.py test'] },
  { files: ['.rspec'], dependencies: ['rspec', 'rspec-rails'], lines: ['bundle exec rspec'] },
  { files: ['.rubocop.yml'], lines: ['bundle exec rubocop'] },
  { files: ['mix.exs'], lines: ['mix test'] },
  { files: ['gradlew'], lines: ['./gradlew test'] },
  { files: ['pom.xml'], lines: ['mvn test'] },
  { files: ['*.csproj', '*.fsproj'], lines: ['dotnet test'] },
];
