// Commands whose effect cannot be undone by checking out a commit. `init` gates them, and the tasks that run them.
//
// To add a tool, copy a line of `ENTRIES`. This one gates `fly deploy` and `fly apps destroy` where there is a
// fly.toml:
//   { programs: 'fly flyctl', files: 'fly.toml', deploy: 'deploy', delete: 'apps destroy' }
// Lists have spaces between their items, unless a field says otherwise.
import { splitWords } from '../patterns/names.ts';
import { cachedFor } from '../util/collections.ts';
import type { Ecosystem } from './launchers.ts';

/** The most dangerous comes first. */
export const CATEGORIES = [
  'deploy',
  'publish',
  'migrate',
  'delete',
  'send',
  'install',
  'pay',
  'network',
  'shell',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** What a category's commands do, for a gate's reason. An entry's `does` overrides it. */
const EFFECTS: Readonly<Record<Category, string>> = {
  deploy: 'changes a live system',
  publish: 'publishes a release',
  migrate: 'migrates a database',
  delete: 'deletes data',
  send: 'sends something to other people',
  install: 'installs software',
  pay: 'moves money',
  network: 'sends data to another machine',
  shell: 'hides a command from every rule',
};

/**
 * A key such as `deploy` lists subcommands, with commas between. `a|b` is either word, and `''` is the bare program.
 */
interface Entry extends Partial<Record<Category, string>> {
  readonly programs: string;
  readonly does?: string;
  /** Gated in every repository. Other entries need a sign that the tool is used, which keeps the rules few. */
  readonly always?: true;
  /** Signs that it is used: names of files or folders, at any depth. `*` is any text, but braces do not expand. */
  readonly files?: string;
  /** Signs that it is used: packages that a manifest depends on. */
  readonly dependencies?: string;
  /** It is usually started through this ecosystem's launchers, such as `npx` or `uv run`. */
  readonly via?: Ecosystem;
  /** All the options before the subcommand that take the next word. Where this is absent, any option may. */
  readonly valued?: string;
  /** It is risky only with one of these options. */
  readonly flags?: string;
  /** It is risky only with an argument that matches, as the `example` arguments do. */
  readonly argument?: RegExp;
  readonly example?: readonly string[];
  /** Arguments that make it harmless, besides `--help` and `--dry-run`. */
  readonly unless?: string;
  /** Matches its arguments, joined by spaces, where they make it harmless. */
  readonly harmless?: RegExp;
  /** It is risky only where an operand names another machine. */
  readonly remote?: 'host' | 'path';
  /** The subcommand exists only where the project defines it. */
  readonly optional?: boolean;
  /** The gate covers the command even without `flags`. A task that runs it is still gated only with them. */
  readonly gatedWhole?: true;
  /** The gate's patterns, with commas between. Usually left out, and then derived from the subcommands. */
  readonly patterns?: string;
}

const NODE = 'package.json';
const PYTHON = 'pyproject.toml setup.py requirements*.txt';
const KUBERNETES = 'kustomization.y*ml Chart.yaml skaffold.y*ml';
const AWS = 'samconfig.* cdk.json buildspec.y*ml appspec.y*ml';
const GIT = { programs: 'git', always: true, valued: '-C -c --git-dir --work-tree --namespace' } as const;
const DISCARDS = { ...GIT, does: 'discards uncommitted work' } as const;
const LOSES_COMMITS = { ...GIT, does: 'can lose commits for good' } as const;
const DESTRUCTIVE_SQL = { delete: '', argument: /\b(drop|truncate|delete\s+from)\s/i } as const;

/** Patterns are case-sensitive, so each keyword gets one in upper case and one in lower. */
function sqlPatterns(start: string, keywords = 'DROP ,TRUNCATE ,DELETE FROM'): string {
  return [keywords, keywords.toLowerCase()]
    .flatMap((list) => list.split(',').map((keyword) => `${start} *${keyword}*`))
    .join(',');
}

// biome-ignore format: one tool a line
const ENTRIES: readonly Entry[] = [
  { ...GIT, does: 'pushes commits', send: 'push', unless: '-n' },
  { ...DISCARDS, delete: 'reset', flags: '--hard --merge', patterns: 'git reset *--hard*, git reset *--merge*, git -* reset *--hard*' },
  { ...DISCARDS, delete: 'clean', flags: '-f --force', unless: '-n', gatedWhole: true, patterns: 'git clean *, git -* clean -*' },
  { ...DISCARDS, delete: 'restore', unless: '--staged -S' },
  { ...DISCARDS, delete: 'restore', flags: '--worktree -W', gatedWhole: true },
  { ...DISCARDS, delete: 'checkout', flags: '-- . -f --force', patterns: 'git checkout* -- *, git checkout* -f*, git checkout* -qf*, git checkout* --f*, git -* checkout* -- *, git -* checkout* -f*' },
  // No pattern can tell a path from a branch. A dot or a final slash is the best sign, and also stops `git checkout v1.2`.
  { ...DISCARDS, delete: 'checkout', argument: /\.[a-z]\w*$|\/$/i, example: ['src/app.js'], unless: '-b -B', patterns: 'git checkout *.*, git checkout */, git checkout HEAD *, git -* checkout *.*' },
  { ...DISCARDS, delete: 'switch', flags: '-f --force --discard-changes', patterns: 'git switch* -f*, git switch* -qf*, git switch* --f*, git switch* --di*, git -* switch* -f*' },
  { ...DISCARDS, delete: 'stash drop|clear' },
  { ...DISCARDS, delete: 'rm, worktree remove', flags: '-f --force', patterns: 'git rm* -f*, git rm* -rf*, git rm* --f*, git worktree remove* -*' },
  { ...LOSES_COMMITS, delete: 'branch', flags: '-D -f --force', patterns: 'git branch* -D*, git branch* -f*, git branch* -df*, git branch* --forc*, git -* branch* -D*' },
  { ...LOSES_COMMITS, delete: 'switch', flags: '-C --force-create', patterns: 'git switch* -C*, git switch* --f*' },
  { ...LOSES_COMMITS, delete: 'tag', flags: '-d --delete', patterns: 'git tag* -d*, git tag* --d*' },
  { ...LOSES_COMMITS, delete: 'reflog expire|delete, filter-branch, filter-repo', patterns: 'git reflog expire*, git reflog delete*, git filter-*' },
  { ...LOSES_COMMITS, delete: 'gc', flags: '--prune', patterns: 'git gc *--prune*' },
  { ...LOSES_COMMITS, delete: 'update-ref', flags: '-d', patterns: 'git update-ref -d*' },
  { programs: 'rm', always: true, does: 'deletes files', delete: '', flags: '-r -R --recursive', gatedWhole: true },
  // A task may delete single files, but not secrets or a database that is not for tests.
  { programs: 'rm', does: 'deletes files', delete: '', argument: /^(?!.*test).*\.(env|sqlite3?|db)$/, example: ['.env'], patterns: 'rm *' },
  { programs: 'rimraf', via: 'node', does: 'deletes files', delete: '' },
  { programs: 'find', always: true, does: 'deletes files', delete: '', argument: /^(-delete|rm)$/, example: ['.', '-delete'], patterns: 'find* -delete*, find* -exec* rm *' },

  { programs: 'terraform', always: true, valued: '', deploy: 'apply, destroy', patterns: 'terraform* apply*, terraform* destroy*' },
  { programs: 'tofu terragrunt', files: '*.tf *.tofu terragrunt.hcl', valued: '', deploy: 'apply, destroy, run-all apply|destroy', patterns: 'tofu* apply*, tofu* destroy*, terragrunt* apply*, terragrunt* destroy*' },
  { programs: 'terraform tofu terragrunt', files: '*.tf *.tofu terragrunt.hcl', valued: '', deploy: 'import, state rm|mv|push', delete: 'workspace delete' },
  { programs: 'pulumi', files: 'Pulumi.y*ml', deploy: 'up, update, destroy', delete: 'stack rm' },
  { programs: 'cdk cdktf', via: 'node', files: 'cdk.json cdktf.json', dependencies: 'aws-cdk', deploy: 'deploy, destroy' },
  { programs: 'sam', files: 'samconfig.*', deploy: 'deploy, sync, delete' },
  { programs: 'serverless sls sst', via: 'node', files: 'serverless.* sst.config.*', dependencies: 'serverless sst', deploy: 'deploy, remove' },
  { programs: 'kubectl', always: true, deploy: 'drain', patterns: 'kubectl* drain*' },
  { programs: 'kubectl', always: true, delete: 'delete', patterns: 'kubectl* delete*' },
  { programs: 'kubectl', files: KUBERNETES, deploy: 'apply, create, replace, patch, scale, set, rollout restart|undo', unless: 'view-last-applied', patterns: 'kubectl* apply*, kubectl* create *, kubectl* replace *, kubectl* patch *, kubectl* scale *, kubectl* set *, kubectl* rollout restart*, kubectl* rollout undo*' },
  { programs: 'oc', files: '.openshift openshift', deploy: 'apply, create, replace, patch, scale, set, rollout restart|undo', delete: 'delete', unless: 'view-last-applied' },
  { programs: 'helm', always: true, deploy: 'uninstall, delete', patterns: 'helm* uninstall*, helm* delete*' },
  { programs: 'helm', files: 'Chart.yaml', deploy: 'upgrade, install, rollback', publish: 'push' },
  { programs: 'helmfile', files: 'helmfile.y*ml', deploy: 'apply, sync, destroy' },
  { programs: 'skaffold', files: 'skaffold.y*ml', deploy: 'run, deploy' },
  { programs: 'argocd', deploy: 'app sync|rollback' },
  { programs: 'ansible-playbook', via: 'python', files: 'ansible.cfg playbook*.y*ml', deploy: '', unless: '--check -C --syntax-check --list-tasks --list-hosts --list-tags' },
  { programs: 'aws', files: AWS, deploy: 'cloudformation deploy|create-stack|update-stack|delete-stack, lambda update-function-code, ecs update-service, deploy create-deployment', send: 'ses send-email, sns publish', unless: '--dryrun help' },
  { programs: 'aws', always: true, delete: 's3 rm|rb', unless: '--dryrun help', patterns: 'aws* s3 r*' },
  { programs: 'aws', always: true, delete: '', argument: /^(batch-)?(delete|terminate)-|^--delete$/, example: ['ec2', 'terminate-instances'], unless: '--dryrun help', patterns: 'aws *delete-*, aws *terminate-*, aws * --delete*' },
  { programs: 'aws', files: AWS, network: 's3 cp|sync|mv', unless: '--dryrun help' },
  { programs: 'gcloud', files: 'app.yaml cloudbuild.y*ml .gcloudignore', deploy: 'run|app|functions deploy' },
  { programs: 'gcloud', always: true, delete: '', argument: /^(delete|rm)$/, example: ['projects', 'delete'], patterns: 'gcloud * delete*, gcloud * rm *' },
  { programs: 'gsutil', always: true, delete: 'rm, rb', patterns: 'gsutil* r*' },
  { programs: 'az', files: '*.bicep', deploy: 'webapp deploy|up, deployment group|sub create, containerapp up|update' },
  { programs: 'az', always: true, delete: '', argument: /^delete(-batch)?$/, example: ['group', 'delete'], patterns: 'az * delete*' },
  { programs: 'azd', files: 'azure.yaml', deploy: 'up, deploy, provision, down' },
  { programs: 'vercel', via: 'node', files: 'vercel.json', dependencies: 'vercel', deploy: 'deploy, promote, rollback' },
  { programs: 'vercel', via: 'node', files: 'vercel.json', dependencies: 'vercel', deploy: '', flags: '--prod', unless: 'build pull ls list' },
  { programs: 'netlify', via: 'node', files: 'netlify.toml', dependencies: 'netlify-cli', deploy: 'deploy' },
  { programs: 'wrangler', via: 'node', files: 'wrangler.*', dependencies: 'wrangler', deploy: 'deploy, publish, rollback, pages|versions deploy', migrate: 'd1 migrations apply', delete: 'delete', unless: '--local' },
  { programs: 'fly flyctl', files: 'fly.toml', deploy: 'deploy', delete: 'apps destroy', unless: '--build-only' },
  { programs: 'firebase', via: 'node', files: 'firebase.json', dependencies: 'firebase-tools', deploy: 'deploy', delete: 'firestore:delete' },
  { programs: 'railway', files: 'railway.json railway.toml', deploy: 'up, redeploy' },
  { programs: 'heroku', files: 'Procfile heroku.yml', deploy: 'container:release, releases:rollback', delete: 'pg:reset, apps:destroy' },
  { programs: 'kamal', via: 'ruby', files: '.kamal', dependencies: 'kamal', deploy: 'deploy, redeploy, rollback' },
  { programs: 'cap', via: 'ruby', files: 'Capfile', dependencies: 'capistrano', deploy: 'production|staging deploy', optional: true },
  { programs: 'gh-pages', via: 'node', dependencies: 'gh-pages', deploy: '' },
  { programs: 'mkdocs', via: 'python', files: 'mkdocs.y*ml', deploy: 'gh-deploy' },
  { programs: 'docusaurus', via: 'node', files: 'docusaurus.config.*', deploy: 'deploy' },
  { programs: 'supabase', via: 'node', files: 'supabase', dependencies: 'supabase @supabase/supabase-js', deploy: 'functions deploy', migrate: 'db push', delete: 'db reset', unless: '--local' },
  { programs: 'eas', via: 'node', files: 'eas.json', publish: 'submit, update' },

  { programs: 'npm', files: NODE, publish: 'publish, unpublish, deprecate', patterns: 'npm publish *, npm -* publish*, npm unpublish *, npm -* unpublish*, npm deprecate *, npm -* deprecate*' },
  { programs: 'npm', files: NODE, install: 'install, i, add, ci, update', patterns: 'npm install *, npm i *, npm add *, npm ci *, npm up*, npm -* install*, npm -* i, npm -* i *, npm -* add *, npm -* ci*, npm -* update*' },
  { programs: 'pnpm', files: 'pnpm-lock.yaml', valued: '-C --dir -F --filter', publish: 'publish', patterns: 'pnpm publish *, pnpm -* publish, pnpm -* publish *' },
  { programs: 'pnpm', files: 'pnpm-lock.yaml', valued: '-C --dir -F --filter', install: 'install, i, add, update', patterns: 'pnpm install *, pnpm i *, pnpm add *, pnpm up*, pnpm -* install*, pnpm -* i, pnpm -* i *, pnpm -* add *, pnpm -* update*' },
  { programs: 'yarn', files: 'yarn.lock', publish: 'publish, npm publish', patterns: 'yarn publish *, yarn -* publish*, yarn* npm publish*, yarn workspace * publish*' },
  { programs: 'yarn', files: 'yarn.lock', install: 'install, add', patterns: 'yarn, yarn --immutable*, yarn --frozen*, yarn install *, yarn -* install*, yarn add *, yarn -* add *, yarn workspace * add *' },
  { programs: 'bun', files: 'bun.lock bun.lockb', publish: 'publish', install: 'install, add' },
  { programs: 'lerna changeset', via: 'node', files: 'lerna.json', dependencies: 'lerna @changesets/cli', publish: 'publish' },
  { programs: 'semantic-release release-it', via: 'node', dependencies: 'semantic-release release-it', publish: '', unless: '-d' },
  { programs: 'vsce ovsx', via: 'node', files: '.vscodeignore', dependencies: '@vscode/vsce ovsx', publish: 'publish' },
  { programs: 'deno', files: 'deno.json*', publish: 'publish' },
  { programs: 'jsr', via: 'node', files: 'jsr.json', publish: 'publish' },
  { programs: 'cargo', files: 'Cargo.toml', publish: 'publish, yank', patterns: 'cargo publish *, cargo -* publish*, cargo +* publish*, cargo yank *' },
  { programs: 'cargo', files: 'Cargo.toml', install: 'install, add', patterns: 'cargo install *, cargo add *' },
  { programs: 'twine', via: 'python', files: 'pyproject.toml setup.py', dependencies: 'twine', publish: 'upload' },
  { programs: 'uv', files: 'uv.lock', dependencies: 'tool.uv', publish: 'publish', install: 'add, sync, pip|tool install' },
  { programs: 'poetry pdm', files: 'poetry.lock pdm.lock', publish: 'publish', install: 'add, install' },
  { programs: 'hatch flit maturin', dependencies: 'hatch flit maturin', publish: 'publish' },
  { programs: 'pip pip3 pipx', files: PYTHON, install: 'install', patterns: 'pip* install*, python* -m pip install*' },
  { programs: 'gem', files: '*.gemspec', publish: 'push, yank', install: 'install' },
  { programs: 'bundle', files: 'Gemfile', install: 'install, add, update' },
  { programs: 'composer', files: 'composer.json', install: 'install, require, update' },
  { programs: 'go', files: 'go.mod', install: 'get, install' },
  { programs: 'goreleaser', files: '.goreleaser.y*ml', publish: 'release', unless: '--snapshot --skip=publish --skip-publish' },
  { programs: 'mvn mvnw', files: 'pom.xml', publish: 'deploy, clean deploy, release:perform', optional: true, patterns: 'mvn* deploy, mvn* deploy *, mvn* deploy:*, mvn* release:p*, mvn* site-deploy*' },
  { programs: 'gradle gradlew', files: 'build.gradle*', publish: 'publish, publishPlugins, clean publish', optional: true, patterns: 'gradle* publish*, gradle*:publish*' },
  { programs: 'dotnet', files: '*.csproj *.fsproj', publish: 'nuget push', migrate: 'ef database update', delete: 'ef database drop', install: 'add package' },
  { programs: 'dotnet-ef', files: '*.csproj *.fsproj', migrate: 'database update', delete: 'database drop' },
  { programs: 'dart flutter', files: 'pubspec.yaml', publish: 'pub publish' },
  { programs: 'pod', files: '*.podspec', publish: 'trunk push' },
  { programs: 'docker', files: 'Dockerfile* Containerfile', does: 'publishes an image', publish: 'push, image|compose|manifest push', patterns: 'docker* push, docker* push *' },
  { programs: 'podman', files: 'Containerfile', does: 'publishes an image', publish: 'push, image|compose|manifest push', patterns: 'podman* push, podman* push *' },
  { programs: 'docker', files: 'Dockerfile*', does: 'publishes an image', publish: 'buildx build|bake, build', flags: '--push', patterns: 'docker * --push*' },
  { programs: 'docker', files: 'Dockerfile* *compose*.y*ml', deploy: 'stack deploy', patterns: 'docker* stack deploy*' },
  { programs: 'docker podman', always: true, does: 'deletes containers, images or volumes', delete: 'rm, rmi, volume|system|image|container|network prune, volume|container|image|compose|service|stack|secret rm', patterns: 'docker* rm*, docker* volume remove*, docker* prune*, podman* rm*, podman* prune*' },
  { programs: 'docker', always: true, does: 'deletes volumes', delete: 'compose down', flags: '-v --volumes', patterns: 'docker* down *-v*' },
  { programs: 'sail', dependencies: 'laravel/sail', does: 'deletes volumes', delete: 'down', flags: '-v --volumes', patterns: 'sail* down *-v*' },
  { programs: 'docker-compose', always: true, does: 'deletes volumes', delete: 'down', flags: '-v --volumes', patterns: 'docker* down *-v*' },
  { programs: 'apt apt-get brew dnf yum', install: 'install' },

  { programs: 'prisma', via: 'node', files: '*.prisma', dependencies: 'prisma', migrate: 'migrate deploy|dev|reset, db push', unless: '--create-only' },
  { programs: 'drizzle-kit', via: 'node', files: 'drizzle.config.*', dependencies: 'drizzle-kit', migrate: 'migrate, push' },
  { programs: 'knex', via: 'node', files: 'knexfile.*', dependencies: 'knex', migrate: 'migrate:latest|migrate:up|migrate:down|migrate:rollback' },
  { programs: 'sequelize sequelize-cli', via: 'node', files: '.sequelizerc', dependencies: 'sequelize-cli', migrate: 'db:migrate|db:migrate:undo', delete: 'db:drop' },
  { programs: 'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm', via: 'node', dependencies: 'typeorm', migrate: 'migration:run|migration:revert|schema:sync', delete: 'schema:drop' },
  { programs: 'alembic', via: 'python', files: 'alembic.ini', dependencies: 'alembic', migrate: 'upgrade, downgrade', unless: '--sql' },
  { programs: 'manage.py django-admin', via: 'python', files: 'manage.py', migrate: 'migrate', delete: 'flush', unless: '--plan --check' },
  { programs: 'flask', via: 'python', dependencies: 'flask-migrate', migrate: 'db upgrade|downgrade', optional: true },
  { programs: 'rails', via: 'ruby', dependencies: 'rails', migrate: 'db:migrate|db:rollback|db:schema:load', delete: 'db:drop|db:reset|db:purge|db:truncate_all', unless: 'RAILS_ENV=test' },
  { programs: 'rake', via: 'ruby', dependencies: 'rails', migrate: 'db:migrate|db:rollback', delete: 'db:drop|db:reset', unless: 'RAILS_ENV=test', optional: true },
  { programs: 'artisan', via: 'php', files: 'artisan', migrate: 'migrate|migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback', delete: 'db:wipe', unless: '--pretend' },
  { programs: 'console', via: 'php', files: 'symfony.lock', migrate: 'doctrine:migrations:migrate', optional: true },
  { programs: 'mix', files: 'mix.exs', publish: 'hex.publish', migrate: 'ecto.migrate|ecto.rollback', delete: 'ecto.drop|ecto.reset' },
  { programs: 'flyway', files: 'flyway.conf flyway.toml', migrate: 'migrate', delete: 'clean' },
  { programs: 'liquibase', files: 'liquibase.properties', migrate: 'update, rollback' },
  { programs: 'goose dbmate migrate', dependencies: 'dbmate github.com/pressly/goose github.com/golang-migrate/migrate', migrate: 'up, down' },
  { programs: 'atlas', files: 'atlas.hcl', migrate: 'migrate|schema apply' },
  { programs: 'sqlx', dependencies: 'sqlx', migrate: 'migrate run|revert' },
  { programs: 'diesel', files: 'diesel.toml', migrate: 'migration run|revert|redo' },
  { programs: 'dropdb', always: true, delete: '' },
  { programs: 'psql', always: true, ...DESTRUCTIVE_SQL, example: ['-c', 'DROP TABLE users'], patterns: sqlPatterns('psql') },
  { programs: 'mysql', always: true, ...DESTRUCTIVE_SQL, example: ['-e', 'DROP TABLE users'], patterns: sqlPatterns('mysql') },
  { programs: 'sqlite3', always: true, ...DESTRUCTIVE_SQL, example: ['app.db', 'DROP TABLE users'], patterns: sqlPatterns('sqlite3', 'DROP ,DELETE FROM') },
  { programs: 'docker', files: '*compose*.y*ml', ...DESTRUCTIVE_SQL, example: ['exec', 'db', 'psql', '-c', 'DROP TABLE users'], patterns: `${sqlPatterns('docker* exec')}, docker* dropdb*` },
  { programs: 'redis-cli', dependencies: 'redis ioredis bullmq sidekiq', delete: '', argument: /^flush(all|db)$/i, example: ['FLUSHALL'], patterns: sqlPatterns('redis-cli', 'FLUSH') },
  { programs: 'mongosh', dependencies: 'mongodb mongoose pymongo mongoid', delete: '', argument: /\.(drop|deleteMany)/, example: ['--eval', 'db.dropDatabase()'], patterns: 'mongosh *.drop*, mongosh *.deleteMany*' },

  { programs: 'gh', always: true, does: 'can make a repository public', publish: 'repo create|edit' },
  { programs: 'gh', always: true, publish: 'release create|upload', send: 'pr create|comment|review|close|edit, issue edit, workflow run, gist create, secret set' },
  { programs: 'gh', always: true, send: 'pr merge', patterns: 'gh pr merge *, gh -* pr merge*' },
  { programs: 'gh', always: true, send: 'issue create|comment|close', patterns: 'gh issue c*' },
  { programs: 'gh', always: true, delete: 'repo|release|issue|gist|secret|variable|label|cache|run|codespace|project delete', patterns: 'gh * delete*, gh project *-delete*' },
  // `-i` takes no value, so another option can hide behind it, as in `-iX POST`.
  { programs: 'gh', always: true, send: 'api', flags: '-X --method -f -F --field --raw-field --input', unless: 'GET', harmless: /^api graphql (?!.*mutation).*\bquery=\s*(query\b|\{)/s, patterns: 'gh api* -X*, gh api* -f*, gh api* -F*, gh api* -i*, gh api* --method*, gh api* --*field*, gh api* --input*' },
  { programs: 'glab', files: '.gitlab-ci.yml', publish: 'release create', send: 'mr create|merge|note, issue create|note' },
  { programs: 'sendmail mail mutt', does: 'sends mail', send: '' },
  { programs: 'stripe', dependencies: 'stripe', pay: 'charges|refunds|payouts|transfers|payment_intents|subscriptions create, post' },
  // Short options can be bundled, as in `-sd`. `*d ` would match too much, so only the usual bundles are listed.
  { programs: 'curl', always: true, network: '', flags: '-d -F -T -X --data --data-binary --data-raw --data-urlencode --form --json --upload-file --request -sd -sSd -fsSLd -sF -sT -sX -sSX -sXPOST', unless: 'GET HEAD', patterns: 'curl* -d*, curl* -F*, curl* -T*, curl* -X*, curl* --data*, curl* --form*, curl* --json*, curl* --upload*, curl* --request*, curl *-*sd *, curl *-*Sd *, curl *-*Ld *, curl *-*F *, curl *-*T *, curl *-*X *, curl *-*XP*' },
  { programs: 'wget', always: true, network: '', flags: '--post-data --post-file --body-data --body-file', patterns: 'wget *--post-*, wget *--body-*' },
  { programs: 'rsync', always: true, does: 'copies files to another machine', network: '', remote: 'path', unless: '-n --list-only', patterns: 'rsync *:*' },
  { programs: 'rsync', always: true, does: 'deletes files', delete: '', argument: /^--(del|remove-source)/, example: ['--delete'], unless: '-n', patterns: 'rsync *--del*, rsync *--remove-s*' },
  { programs: 'scp', always: true, does: 'copies files to another machine', network: '', remote: 'path' },
  { programs: 'ssh', always: true, does: 'runs commands on another machine', network: '', remote: 'host', unless: '-V -G -N git@github.com' },
  { programs: 'sh bash zsh', always: true, shell: '', argument: /^-\w*c$/, example: ['-c'], patterns: 'sh -*c *, bash -*c *, zsh -*c *' },
  { programs: 'pwsh powershell', always: true, shell: '', argument: /^-c(ommand)?$/i, example: ['-Command'], patterns: 'pwsh* -*, powershell* -*' },
];

/** One program and subcommand of an entry. */
export interface RiskyCommand
  extends Pick<Entry, 'always' | 'via' | 'argument' | 'harmless' | 'remote' | 'optional' | 'gatedWhole'> {
  readonly category: Category;
  /** The program, then its subcommand. */
  readonly words: readonly string[];
  /** A whole command that is risky, such as `git reset --hard`. */
  readonly example: readonly string[];
  /** The programs that share its subcommands and signs, itself included. */
  readonly programs: readonly string[];
  readonly does: string;
  /** Any one of these shows that a repository uses the tool. */
  readonly signs: { readonly files: readonly string[]; readonly dependencies: readonly string[] };
  readonly valued: readonly string[] | undefined;
  readonly flags: readonly string[];
  readonly unless: readonly string[];
  readonly patterns: readonly string[] | undefined;
}

function expand(programs: string, subcommand: string): string[][] {
  return splitWords(subcommand).reduce(
    (starts, choice) => starts.flatMap((start) => choice.split('|').map((word) => [...start, word])),
    splitWords(programs).map((program) => [program]),
  );
}

function commandsOf(entry: Entry): RiskyCommand[] {
  const { always, via, argument, harmless, remote, optional, gatedWhole } = entry;
  const flags = splitWords(entry.flags);
  const shared = {
    ...{ always, via, argument, harmless, remote, optional, gatedWhole, flags },
    programs: splitWords(entry.programs),
    signs: { files: splitWords(entry.files), dependencies: splitWords(entry.dependencies) },
    valued: entry.valued === undefined ? undefined : splitWords(entry.valued),
    unless: splitWords(entry.unless),
    patterns: entry.patterns?.split(/, ?/),
  };
  const ending = entry.example ?? (remote ? ['host:/srv'] : flags.slice(0, 1));
  return CATEGORIES.flatMap((category) =>
    (entry[category]?.split(',') ?? [])
      .flatMap((subcommand) => expand(entry.programs, subcommand))
      .map((words) => ({
        category,
        words,
        example: [...words, ...ending],
        does: entry.does ?? EFFECTS[category],
        ...shared,
      })),
  );
}

// The hook needs only one program's, so an entry is expanded when it is first asked for.
const expanded = cachedFor(commandsOf);
const byProgram = new Map<string, readonly RiskyCommand[]>();

export function riskyCommands(): readonly RiskyCommand[] {
  return ENTRIES.flatMap(expanded);
}

export function riskyCommandsOf(program: string): readonly RiskyCommand[] {
  const known = byProgram.get(program);
  if (known) return known;
  const entries = ENTRIES.filter(
    ({ programs }) => programs.includes(program) && splitWords(programs).includes(program),
  );
  const commands = entries.flatMap(expanded).filter(({ words }) => words[0] === program);
  if (commands.length > 0) byProgram.set(program, commands);
  return commands;
}
