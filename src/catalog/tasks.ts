// What is known of a repository's tasks: where they are written, and what their names say.

/** Files that say what a task runs. An edit to one can make an allowed check do what a gate would have stopped. */
export const TASK_FILE =
  /(^|\/)(package\.json|composer\.json|mvnw|gradlew|(GNU)?makefile|\.?justfile|taskfile(\.dist)?\.ya?ml|\.?mise(\/config)?\.toml|\.?mise[-/]tasks\/.+)$/i;

/** The names of tasks that test, lint, check types, format or build, such as `test` and `lint:fix`. */
export const CHECK_NAME =
  /^(tests?|lint|type-?check|tsc|check|vet|clippy|format|fmt|build|compile|verify|coverage)([:_-][\w:-]+)?$/;

/** A part of such a name which says that the task never ends, rewrites what tests expect, or leaves this machine. */
export const NOT_A_CHECK =
  /(^|[:_-])(update|watch|dev|serve|ui|open|debug|headed|prod|production|staging|live|remote|deploy|publish|release|push|upload|migrate|seed|reset)($|[:_-])/;

/** What a build or a test makes again, so that nothing is lost with it. */
export const BUILD_OUTPUT =
  /^(dist|build|out|target|obj|coverage|htmlcov|node_modules|__pycache__|.*\.(egg-info|tsbuildinfo|pyc|pyo|o)|\.(coverage|next|nuxt|svelte-kit|turbo|cache|tox|nyc_output|pytest_cache|mypy_cache|ruff_cache))$/;

/** The script that a repository runs in place of an installed build tool, where it has one. */
export const WRAPPER_SCRIPTS: Readonly<Record<string, string>> = { mvn: 'mvnw', gradle: 'gradlew' };
