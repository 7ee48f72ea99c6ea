// The commands of daily work, which `init` allows: local git, reading from GitHub, and test runners, linters and the
// like.
// To add such a tool, copy a line of `ENTRIES`, and list under `unsafe` its options that can run another program.
import { splitWords, words } from '../patterns/names.ts';
import type { Ecosystem } from './launchers.ts';

interface CommandGroup {
  /** A final ` *` stands for any arguments, or none. */
  readonly allow: readonly string[];
  /** The harmful options of those commands, which still ask. Those that destroy work also have a gate of their own. */
  readonly except: readonly string[];
}

const list = (text: string): string[] => text.split(/,\s+/);

/** There is no `git *`, since `git -c` runs any program, and no `git commit *`, since `-F .env` prints a secret. */
export const LOCAL_GIT: readonly CommandGroup[] = [
  // `-f` stages ignored files, and a path list is echoed in the error, whatever file it comes from.
  { allow: ['git add *'], except: list('git add* -f*, git add* -Af*, git add* --f*, git * --pathspec-fr*') },
  {
    allow: list(
      'git commit -m *, git commit -am *, git commit -q -m *, git commit --amend -m *, git commit --amend --no-edit',
    ),
    except: list('git commit* --no-v*, git commit* -n*, git * --pathspec-fr*'),
  },
  { allow: list('git checkout -b *, git switch *'), except: [] },
  // `--all` also stashes ignored files, `.env` among them.
  {
    allow: list('git stash, git stash push *, git stash pop, git stash apply'),
    except: list('git stash* -a*, git stash* --a*'),
  },
  { allow: list('git reset HEAD *, git reset --soft *'), except: ['git * --pathspec-fr*'] },
  // `+main:main` overwrites a local branch.
  { allow: ['git fetch *'], except: list('git fetch *--upl*, git fetch *:*') },
  // The agent runs these with no rule, but only with the options that it knows.
  { allow: list('git status *, git diff *, git log *, git show *'), except: ['git * --output*'] },
];

/** `gh api` takes any URL, and so could carry data to another host. With options that write, it is gated. */
export const GITHUB_READS: readonly string[] = list(`gh pr view *, gh pr list *, gh pr diff *, gh pr checks *,
  gh issue view *, gh issue list *, gh run view *, gh run list *, gh run watch *, gh repo view *, gh api repos/*`);

interface Entry {
  /** With commas between. */
  readonly commands: string;
  /** A project installs it for itself, and starts it through this ecosystem's launcher. */
  readonly via?: Ecosystem;
  /** Signs that it is used, as in risky-commands.ts. A tool with none is allowed only through a task that runs it. */
  readonly files?: string;
  readonly dependencies?: string;
  /** Options that run another program or empty a folder. A leading `*` also matches inside an option's value. */
  readonly unsafe?: string;
  /** Its arguments are more goals, as in `mvn test deploy`. One with a colon can run any plugin. */
  readonly takesGoals?: true;
  /** Its arguments would be tasks that `perms` cannot read, so it is allowed only without any. */
  readonly exact?: true;
  /** The same program also runs the project, as `cargo run -- --config a.toml` does, where `unsafe` must not ask. */
  readonly runsProject?: true;
  /** `npx` would fetch an unrelated package of this name if the tool is not installed. */
  readonly avoidsNpx?: true;
}

const MAVEN = { takesGoals: true, unsafe: '-Djvm -DargLine -Dmaven.ext' } as const;

// biome-ignore format: one tool a line
const ENTRIES: readonly Entry[] = [
  { commands: 'vitest', via: 'node', dependencies: 'vitest', unsafe: '--coverage.reportsD' },
  { commands: 'jest', via: 'node', dependencies: 'jest', unsafe: '--globalSetup --globalTeardown' },
  { commands: 'mocha', via: 'node', dependencies: 'mocha', unsafe: '--require --node-option' },
  { commands: 'ava', via: 'node', dependencies: 'ava', unsafe: '--node-arguments' },
  { commands: 'playwright test', via: 'node', dependencies: '@playwright/test', unsafe: '--output' },
  { commands: 'tsc', via: 'node', dependencies: 'typescript' },
  { commands: 'vue-tsc', via: 'node', dependencies: 'vue-tsc' },
  { commands: 'svelte-check', via: 'node', dependencies: 'svelte-check' },
  { commands: 'eslint', via: 'node', dependencies: 'eslint' },
  { commands: 'oxlint', via: 'node', dependencies: 'oxlint' },
  { commands: 'prettier', via: 'node', dependencies: 'prettier' },
  { commands: 'oxfmt', via: 'node', dependencies: 'oxfmt' },
  { commands: 'biome check, biome lint, biome format', via: 'node', dependencies: '@biomejs/biome', avoidsNpx: true },
  { commands: 'bun test', files: 'bun.lock bun.lockb', unsafe: '--preload' },
  { commands: 'deno test, deno lint, deno fmt, deno check', files: 'deno.json deno.jsonc' },
  { commands: 'next build, next lint, stylelint, markdownlint' },

  { commands: 'pytest', via: 'python', files: 'pytest.ini conftest.py', dependencies: 'pytest tool.pytest.ini_options', unsafe: '--basetemp --tx --pastebin' },
  { commands: 'ruff check, ruff format', via: 'python', files: 'ruff.toml .ruff.toml', dependencies: 'ruff tool.ruff' },
  { commands: 'mypy', via: 'python', files: 'mypy.ini', dependencies: 'mypy tool.mypy', unsafe: '--install-types --python-exec' },
  { commands: 'pyright', via: 'python', files: 'pyrightconfig.json', dependencies: 'pyright', unsafe: '--pythonpath' },
  { commands: 'ty check', via: 'python', dependencies: 'ty' },
  { commands: 'black', via: 'python', dependencies: 'black' },
  { commands: 'isort', via: 'python', dependencies: 'isort' },
  { commands: 'flake8', via: 'python', files: '.flake8', dependencies: 'flake8' },
  { commands: 'pylint', via: 'python', files: '.pylintrc', dependencies: 'pylint', unsafe: '--init-hook --evaluation' },
  { commands: 'python manage.py test', via: 'python', files: 'manage.py' },

  { commands: 'go test, go build, go vet, go fmt, go doc', files: 'go.mod', unsafe: '-exec --exec *-toolexec *-vettool *-extld' },
  // `-r` rewrites code by a pattern.
  { commands: 'gofmt', files: 'go.mod', unsafe: '-r' },
  { commands: 'golangci-lint run', files: '.golangci.*' },
  { commands: 'cargo test, cargo build, cargo check, cargo clippy, cargo fmt', files: 'Cargo.toml', unsafe: '--config', runsProject: true },
  { commands: 'cargo nextest run', files: 'nextest.toml', unsafe: '--config', runsProject: true },

  { commands: './mvnw test, ./mvnw verify, ./mvnw compile, ./mvnw package, ./mvnw clean test, ./mvnw clean verify, ./mvnw -q test', files: 'mvnw', ...MAVEN },
  { commands: 'mvn test, mvn verify, mvn compile, mvn package, mvn clean test, mvn clean verify, mvn -q test', files: 'pom.xml', ...MAVEN },
  { commands: './gradlew test, ./gradlew build, ./gradlew check, ./gradlew assemble', files: 'gradlew', exact: true },
  { commands: './gradlew test --tests', files: 'gradlew', unsafe: '-I --init-script' },
  { commands: 'gradle test, gradle build, gradle check', files: 'build.gradle*', exact: true },
  // Some properties name a command, a tool or more targets to run.
  { commands: 'dotnet test, dotnet build, dotnet format', files: '*.csproj *.fsproj', unsafe: '*BuildEvent *Targets= *ToolPath *ToolExe -t: /t: *-target' },

  { commands: 'rspec', via: 'ruby', files: '.rspec', dependencies: 'rspec rspec-rails', unsafe: '--require' },
  { commands: 'rubocop', via: 'ruby', files: '.rubocop.yml', dependencies: 'rubocop', unsafe: '--require' },
  { commands: 'standardrb', via: 'ruby', files: '.standard.yml', unsafe: '--require' },
  { commands: 'rails test', via: 'ruby', dependencies: 'rails' },
  { commands: 'rake test', via: 'ruby', files: 'test_helper.rb', exact: true },
  { commands: 'phpunit', via: 'php', files: 'phpunit.xml*', dependencies: 'phpunit/phpunit', unsafe: '--bootstrap' },
  { commands: 'pest', via: 'php', dependencies: 'pestphp/pest', unsafe: '--bootstrap' },
  { commands: 'phpstan analyse', via: 'php', files: 'phpstan.neon*', dependencies: 'phpstan/phpstan', unsafe: '--autoload-file' },
  { commands: 'psalm', via: 'php', dependencies: 'vimeo/psalm', unsafe: '--plugin' },
  { commands: 'pint', via: 'php', dependencies: 'laravel/pint' },
  { commands: 'php-cs-fixer fix', via: 'php', dependencies: 'friendsofphp/php-cs-fixer' },
  { commands: 'phpcs', via: 'php', dependencies: 'squizlabs/php_codesniffer', unsafe: '--bootstrap' },
  { commands: 'php artisan test', files: 'artisan', unsafe: '--bootstrap' },
  { commands: 'mix test, mix compile, mix format', files: 'mix.exs' },
];

/** One command of a test runner, linter, type checker, formatter or build tool. */
export interface CheckTool extends Pick<Entry, 'via' | 'takesGoals' | 'exact' | 'runsProject' | 'avoidsNpx'> {
  readonly words: readonly string[];
  readonly signs: { readonly files: readonly string[]; readonly dependencies: readonly string[] };
  readonly unsafe: readonly string[];
}

export const CHECK_TOOLS: readonly CheckTool[] = ENTRIES.flatMap(({ commands, files, dependencies, unsafe, ...rest }) =>
  list(commands).map((command) => ({
    ...rest,
    words: splitWords(command),
    signs: { files: splitWords(files), dependencies: splitWords(dependencies) },
    unsafe: splitWords(unsafe),
  })),
);

/** Files that define tasks. An edit to one can make an allowed task do what a gate would have stopped. */
export const TASK_FILE =
  /(^|\/)(package\.json|composer\.json|mvnw|gradlew|(GNU)?makefile|\.?justfile|taskfile(\.dist)?\.ya?ml|\.?mise(\/config)?\.toml|\.?mise[-/]tasks\/.+)$/i;

/** The names of tasks that test, lint, check types, format or build, such as `test` and `lint:fix`. */
export const CHECK_NAME =
  /^(tests?|lint|type-?check|tsc|check|vet|clippy|format|fmt|build|compile|verify|coverage)([:_-][\w:-]+)?$/;

/** A word in such a name which suggests that the task never exits, updates snapshots, or acts on another machine. */
export const NOT_A_CHECK =
  /(^|[:_-])(update|watch|dev|serve|ui|open|debug|headed|prod|production|staging|live|remote|deploy|publish|release|push|upload|migrate|seed|reset)($|[:_-])/;

/** Names of build output, which can be deleted without loss. */
export const BUILD_OUTPUT =
  /^(dist|build|out|target|obj|coverage|htmlcov|node_modules|__pycache__|.*\.(egg-info|tsbuildinfo|pyc|pyo|o)|\.(coverage|next|nuxt|svelte-kit|turbo|cache|tox|nyc_output|pytest_cache|mypy_cache|ruff_cache))$/;

/** The script that a repository runs in place of an installed build tool, where it has one. */
export const WRAPPER_SCRIPTS: Readonly<Record<string, string>> = { mvn: 'mvnw', gradle: 'gradlew' };

const NPM_LIKE = 'audit build exec info init link list ls outdated pack remove run start test uninstall update why';

const SUBCOMMANDS: Readonly<Record<string, string>> = {
  git: `add am apply bisect blame branch checkout cherry-pick clean clone commit config diff fetch grep init log merge
    mv pull rebase remote reset restore revert rm show stash status submodule switch tag worktree`,
  gh: 'api auth issue pr release repo run search workflow',
  npm: NPM_LIKE,
  pnpm: NPM_LIKE,
  yarn: NPM_LIKE,
  bun: NPM_LIKE,
  cargo: 'bench build check clean clippy doc fmt run test tree update',
  go: 'build doc env fmt generate list mod run test vet',
  docker: 'build compose exec images inspect logs ps pull run start stop',
  kubectl: 'config describe exec get logs port-forward',
  terraform: 'fmt init output plan show validate',
  dotnet: 'build format restore run test',
  uv: 'lock pip run sync venv',
  poetry: 'lock run show',
  pip: 'freeze list show uninstall',
  bundle: 'exec update',
  mvn: 'clean compile package test verify',
  gradle: 'build check clean test',
  ruff: 'check format',
};

/** Commands that `perms stats` may show by name, since these words cannot be anything private from a log. */
export const EVERYDAY_COMMANDS: readonly string[] = [
  ...words('black eslint jest mocha mypy playwright prettier pytest rspec rubocop tsc vitest'),
  ...Object.entries(SUBCOMMANDS).flatMap(([program, names]) => words(names).map((name) => `${program} ${name}`)),
];
