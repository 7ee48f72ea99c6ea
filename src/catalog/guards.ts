// Migrations, git hooks and coverage settings, which an agent should not edit unasked.
// To add a tool, copy a line of its list. Lists of names are written as in deploy.ts.
import { words } from '../patterns/names.ts';

export const MIGRATION_FOLDERS = words(`migrations db_migrations db-migrations db/{migrate,post_migrate,migration}
  db/*_migrate db/changelog {database,store,sql,resources}/migration alembic/versions conf/evolutions liquibase flyway`);

/** These names have other meanings too, so the folder counts only when it contains SQL or numbered files. */
export const POSSIBLE_MIGRATION_FOLDERS = words('migration migrate drizzle');

/** One file with all of a project's migrations. `migrate.go` is not here: it is usually the program that runs them. */
export const MIGRATION_FILES = words(
  '{,db_,db-,db.,schema_,schema-}migrations.{go,py,rb,rs,js,mjs,cjs,ts,php,java,kt,cs,swift,dart,ex,sql}',
);

export const GIT_HOOK_TOOLS: readonly { what: string; folders?: string; files?: string }[] = [
  { what: 'husky', folders: '.husky', files: '.huskyrc .huskyrc.{json,js,yml,yaml} husky.config.{js,cjs}' },
  { what: 'lefthook', folders: '.lefthook', files: '{.,}lefthook{,-local}.{yml,yaml,toml,json}' },
  { what: 'pre-commit', files: '.pre-commit-config.{yaml,yml} prek.toml' },
  { what: 'lint-staged', files: '.lintstagedrc .lintstagedrc.* lint-staged.config.{js,cjs,mjs,ts}' },
  { what: 'simple-git-hooks', files: '{.,}simple-git-hooks.{json,js,cjs,mjs}' },
  { what: 'Overcommit', files: '.overcommit.yml' },
  { what: 'PHP git hooks', files: 'captainhook.json grumphp.yml' },
  { what: 'git hooks', folders: '.githooks .git-hooks .git_hooks .cargo-husky' },
];

/** A script with one of these names is a git hook, which people link or copy into `.git/hooks`. */
export const GIT_HOOK_NAMES =
  words(`{,git-}{pre-commit,pre-push,commit-msg,prepare-commit-msg}{,-hook,.hook}{,.sh,.bash,.py,.js,.mjs,.rb}
  {post-checkout,post-merge,post-commit,post-rewrite,pre-rebase,pre-merge-commit,pre-receive,post-receive}{,.sh,.bash}`);

const SCRIPT = '{js,cjs,mjs,ts,cts,mts}';

/** Files that set coverage thresholds or what coverage leaves out. With `text`, only where it matches. */
export const COVERAGE_SETTINGS: readonly { what: string; files: string; text?: readonly RegExp[] }[] = [
  { what: 'Codecov', files: '{.,}codecov.{yml,yaml}' },
  { what: 'nyc', files: '.nycrc .nycrc.* nyc.config.{js,cjs,mjs}' },
  { what: 'c8', files: '.c8rc .c8rc.json' },
  { what: 'coverage.py', files: '.coveragerc .coveragerc.toml' },
  { what: 'SimpleCov', files: '.simplecov' },
  { what: 'Go coverage', files: '.testcoverage.{yml,yaml} .octocov.{yml,yaml}' },
  { what: 'Tarpaulin', files: '{.,}tarpaulin.toml' },
  { what: 'ExCoveralls', files: 'coveralls.json' },
  { what: 'gcovr', files: 'gcovr.{cfg,toml}' },
  {
    what: 'Jest',
    files: `jest.config*.${SCRIPT} jest.config.json package.json`,
    text: [/coverageThreshold|coveragePathIgnorePatterns|collectCoverageFrom/],
  },
  { what: 'nyc or c8', files: 'package.json', text: [/"(nyc|c8)" *: *\{|check-coverage|coverage\.thresholds/] },
  {
    what: 'Vitest',
    files: `{vite,vitest}.*.${SCRIPT}`,
    text: [/\bcoverage["']? *: *\{/, /\b(thresholds|exclude|include|lines)["']? *:/],
  },
  { what: 'Karma', files: `karma.conf.${SCRIPT}`, text: [/coverage/i, /\b(check|thresholds) *:/] },
  {
    what: 'coverage.py',
    files: 'pyproject.toml setup.cfg tox.ini pytest.ini',
    text: [/^\[(tool\.coverage|coverage:)|fail[-_]under/m],
  },
  {
    what: 'SimpleCov',
    files: '{spec,test,rails}_helper.rb',
    text: [/SimpleCov/, /minimum_coverage|add_filter|maximum_coverage_drop/],
  },
  {
    what: 'JaCoCo',
    files: 'pom.xml',
    text: [/jacoco-maven-plugin(?:(?!<\/plugin>)[\s\S]){0,4000}<(minimum|exclude)>/],
  },
  {
    what: 'JaCoCo or Kover',
    files: '*.gradle *.gradle.kts',
    text: [/jacoco|kover/i, /violationRules|minBound|minValue|classDirectories|\bexcludes *\{/],
  },
  { what: 'PHPUnit', files: 'phpunit.xml phpunit.xml.dist', text: [/<(coverage|source|whitelist)\b/] },
  { what: 'Coverlet', files: '*.runsettings Directory.Build.props', text: [/<(Threshold|ExcludeByFile|ModulePaths)>/] },
  { what: 'Sonar', files: 'sonar-project.properties', text: [/sonar\.coverage\.exclusions/] },
];
