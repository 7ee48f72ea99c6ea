// Commands whose effect cannot be undone by checking out a commit.
import { splitWords } from './names.ts';

export const CATEGORIES = ['deploy', 'publish', 'migrate', 'delete', 'send', 'install', 'pay', 'network'] as const;
export type Category = (typeof CATEGORIES)[number];

/** What a category does, unless a tool says it better. */
const EFFECTS: Readonly<Record<Category, string>> = {
  deploy: 'changes a live system',
  publish: 'publishes a release',
  migrate: 'migrates a database',
  delete: 'deletes data',
  send: 'sends something to other people',
  install: 'installs software',
  pay: 'moves money',
  network: 'sends data to another machine',
};

/** Under each category stand its subcommands, with commas between. `a|b` is either word, and none is the bare program. */
interface Entry extends Partial<Record<Category, string>> {
  readonly programs: string;
  readonly does?: string;
  /** Names of files, in any folder, that show that a repository uses the tool. A `*` is any text. */
  readonly files?: string;
  readonly dependencies?: string;
  /** All the options before the subcommand that take the next word. Where this is absent, any option may. */
  readonly valued?: string;
  /** It is risky only with one of these options. */
  readonly flags?: string;
  /** Words with which it changes nothing, beside `--help` and `--dry-run`. */
  readonly unless?: string;
  /** It is risky only where an operand names another machine. */
  readonly remote?: 'host' | 'path';
  /** The subcommand exists only where the project defines it. */
  readonly optional?: boolean;
}

const NODE = 'package.json';
const PYTHON = 'pyproject.toml setup.py requirements*.txt';
const KUBERNETES = 'kustomization.y*ml Chart.yaml skaffold.y*ml';

// biome-ignore format: one tool a line
const ENTRIES: readonly Entry[] = [
  { programs: 'terraform tofu terragrunt', files: '*.tf *.tofu terragrunt.hcl', valued: '', deploy: 'apply, destroy, import, state rm|mv|push, run-all apply|destroy' },
  { programs: 'pulumi', files: 'Pulumi.y*ml', deploy: 'up, update, destroy' },
  { programs: 'cdk cdktf', files: 'cdk.json cdktf.json', dependencies: 'aws-cdk', deploy: 'deploy, destroy' },
  { programs: 'sam', files: 'samconfig.*', deploy: 'deploy, sync, delete' },
  { programs: 'serverless sls sst', files: 'serverless.* sst.config.*', dependencies: 'serverless sst', deploy: 'deploy, remove' },
  { programs: 'kubectl oc', files: KUBERNETES, deploy: 'apply, create, replace, patch, scale, set, drain, rollout restart|undo', delete: 'delete', unless: 'view-last-applied' },
  { programs: 'helm', files: 'Chart.yaml', deploy: 'upgrade, install, rollback, uninstall', publish: 'push' },
  { programs: 'helmfile', files: 'helmfile.y*ml', deploy: 'apply, sync, destroy' },
  { programs: 'skaffold', files: 'skaffold.y*ml', deploy: 'run, deploy' },
  { programs: 'argocd', deploy: 'app sync|rollback' },
  { programs: 'ansible-playbook', files: 'ansible.cfg playbook*.y*ml', deploy: '', unless: '--check -C --syntax-check --list-tasks --list-hosts --list-tags' },
  { programs: 'aws', files: 'samconfig.* cdk.json buildspec.y*ml appspec.y*ml', deploy: 'cloudformation deploy|create-stack|update-stack|delete-stack, lambda update-function-code, ecs update-service, deploy create-deployment', network: 's3 cp|sync|mv', delete: 's3 rm|rb, ec2 terminate-instances, rds delete-db-instance', send: 'ses send-email, sns publish', unless: '--dryrun help' },
  { programs: 'gcloud', files: 'app.yaml cloudbuild.y*ml .gcloudignore', deploy: 'run|app|functions deploy', delete: 'projects delete, sql|compute instances delete' },
  { programs: 'az', files: '*.bicep', deploy: 'webapp deploy|up, deployment group|sub create, containerapp up|update', delete: 'group delete' },
  { programs: 'azd', files: 'azure.yaml', deploy: 'up, deploy, provision, down' },
  { programs: 'vercel', files: 'vercel.json', dependencies: 'vercel', deploy: 'deploy, promote, rollback' },
  { programs: 'vercel', files: 'vercel.json', dependencies: 'vercel', deploy: '', flags: '--prod', unless: 'build pull ls list' },
  { programs: 'netlify', files: 'netlify.toml', dependencies: 'netlify-cli', deploy: 'deploy' },
  { programs: 'wrangler', files: 'wrangler.*', dependencies: 'wrangler', deploy: 'deploy, publish, rollback, pages|versions deploy', migrate: 'd1 migrations apply', delete: 'delete', unless: '--local' },
  { programs: 'fly flyctl', files: 'fly.toml', deploy: 'deploy', delete: 'apps destroy', unless: '--build-only' },
  { programs: 'firebase', files: 'firebase.json', dependencies: 'firebase-tools', deploy: 'deploy', delete: 'firestore:delete' },
  { programs: 'railway', files: 'railway.json railway.toml', deploy: 'up, redeploy' },
  { programs: 'heroku', files: 'Procfile heroku.yml', deploy: 'container:release, releases:rollback', delete: 'pg:reset, apps:destroy' },
  { programs: 'kamal', files: '.kamal', dependencies: 'kamal', deploy: 'deploy, redeploy, rollback' },
  { programs: 'cap', files: 'Capfile', dependencies: 'capistrano', deploy: 'production|staging deploy', optional: true },
  { programs: 'gh-pages', dependencies: 'gh-pages', deploy: '' },
  { programs: 'mkdocs', files: 'mkdocs.y*ml', deploy: 'gh-deploy' },
  { programs: 'docusaurus', files: 'docusaurus.config.*', deploy: 'deploy' },
  { programs: 'supabase', dependencies: 'supabase @supabase/supabase-js', deploy: 'functions deploy', migrate: 'db push', delete: 'db reset', unless: '--local' },
  { programs: 'eas', files: 'eas.json', publish: 'submit, update' },

  { programs: 'npm', files: NODE, publish: 'publish, unpublish, deprecate', install: 'install, i, add, ci, update' },
  { programs: 'pnpm', files: 'pnpm-lock.yaml', valued: '-C --dir -F --filter', publish: 'publish', install: 'install, i, add, update' },
  { programs: 'yarn', files: 'yarn.lock', publish: 'publish, npm publish', install: 'install, add' },
  { programs: 'bun', files: 'bun.lock bun.lockb', publish: 'publish', install: 'install, add' },
  { programs: 'lerna changeset', files: 'lerna.json', dependencies: 'lerna @changesets/cli', publish: 'publish' },
  { programs: 'semantic-release release-it', dependencies: 'semantic-release release-it', publish: '', unless: '-d' },
  { programs: 'vsce ovsx', files: '.vscodeignore', dependencies: '@vscode/vsce ovsx', publish: 'publish' },
  { programs: 'deno jsr', files: 'deno.json* jsr.json', publish: 'publish' },
  { programs: 'cargo', files: 'Cargo.toml', publish: 'publish, yank', install: 'install, add' },
  { programs: 'twine', dependencies: 'twine', publish: 'upload' },
  { programs: 'uv', files: 'uv.lock', publish: 'publish', install: 'add, pip|tool install' },
  { programs: 'poetry pdm', files: 'poetry.lock pdm.lock', publish: 'publish', install: 'add, install' },
  { programs: 'hatch flit maturin', dependencies: 'hatch flit maturin', publish: 'publish' },
  { programs: 'pip pip3 pipx', files: PYTHON, install: 'install' },
  { programs: 'gem', files: '*.gemspec', publish: 'push, yank', install: 'install' },
  { programs: 'bundle', files: 'Gemfile', install: 'install, add, update' },
  { programs: 'composer', files: 'composer.json', install: 'install, require, update' },
  { programs: 'go', files: 'go.mod', install: 'get, install' },
  { programs: 'goreleaser', files: '.goreleaser.y*ml', publish: 'release', unless: '--snapshot --skip=publish --skip-publish' },
  { programs: 'mvn mvnw', files: 'pom.xml', publish: 'deploy, clean deploy, release:perform', optional: true },
  { programs: 'gradle gradlew', files: 'build.gradle*', publish: 'publish, publishPlugins, clean publish', optional: true },
  { programs: 'dotnet', files: '*.csproj *.fsproj', publish: 'nuget push', migrate: 'ef database update', delete: 'ef database drop', install: 'add package' },
  { programs: 'dart flutter', files: 'pubspec.yaml', publish: 'pub publish' },
  { programs: 'pod', files: '*.podspec', publish: 'trunk push' },
  { programs: 'docker podman', files: 'Dockerfile* Containerfile', does: 'publishes an image', publish: 'push, image|compose|manifest push' },
  { programs: 'docker', files: 'Dockerfile*', does: 'publishes an image', publish: 'buildx build|bake, build', flags: '--push' },
  { programs: 'docker', files: 'Dockerfile* *compose*.y*ml', deploy: 'stack deploy', delete: 'volume rm|prune, system prune' },
  { programs: 'apt apt-get brew dnf yum', install: 'install' },

  { programs: 'prisma', files: '*.prisma', dependencies: 'prisma', migrate: 'migrate deploy|dev|reset, db push', unless: '--create-only' },
  { programs: 'drizzle-kit', files: 'drizzle.config.*', dependencies: 'drizzle-kit', migrate: 'migrate, push' },
  { programs: 'knex', files: 'knexfile.*', dependencies: 'knex', migrate: 'migrate:latest|migrate:up|migrate:down|migrate:rollback' },
  { programs: 'sequelize sequelize-cli', files: '.sequelizerc', dependencies: 'sequelize-cli', migrate: 'db:migrate|db:migrate:undo', delete: 'db:drop' },
  { programs: 'typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm', dependencies: 'typeorm', migrate: 'migration:run|migration:revert|schema:sync', delete: 'schema:drop' },
  { programs: 'alembic', files: 'alembic.ini', dependencies: 'alembic', migrate: 'upgrade, downgrade', unless: '--sql' },
  { programs: 'manage.py django-admin', files: 'manage.py', migrate: 'migrate', delete: 'flush', unless: '--plan --check' },
  { programs: 'flask', dependencies: 'flask-migrate', migrate: 'db upgrade|downgrade', optional: true },
  { programs: 'rails', dependencies: 'rails', migrate: 'db:migrate|db:rollback|db:schema:load', delete: 'db:drop|db:reset', unless: 'RAILS_ENV=test' },
  { programs: 'rake', dependencies: 'rails', migrate: 'db:migrate|db:rollback', delete: 'db:drop|db:reset', unless: 'RAILS_ENV=test', optional: true },
  { programs: 'artisan', files: 'artisan', migrate: 'migrate|migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback', delete: 'db:wipe', unless: '--pretend' },
  { programs: 'console', files: 'symfony.lock', migrate: 'doctrine:migrations:migrate', optional: true },
  { programs: 'mix', files: 'mix.exs', publish: 'hex.publish', migrate: 'ecto.migrate|ecto.rollback', delete: 'ecto.drop|ecto.reset' },
  { programs: 'flyway', files: 'flyway.conf flyway.toml', migrate: 'migrate', delete: 'clean' },
  { programs: 'liquibase', files: 'liquibase.properties', migrate: 'update, rollback' },
  { programs: 'goose dbmate migrate', dependencies: 'dbmate github.com/pressly/goose github.com/golang-migrate/migrate', migrate: 'up, down' },
  { programs: 'atlas', files: 'atlas.hcl', migrate: 'migrate|schema apply' },
  { programs: 'sqlx', dependencies: 'sqlx', migrate: 'migrate run|revert' },
  { programs: 'diesel', files: 'diesel.toml', migrate: 'migration run|revert|redo' },
  { programs: 'dropdb', delete: '' },

  { programs: 'git', files: '*', valued: '-C -c --git-dir --work-tree --namespace', does: 'pushes commits', send: 'push', unless: '-n' },
  { programs: 'git', files: '*', valued: '-C -c --git-dir --work-tree --namespace', does: 'discards uncommitted work', delete: 'reset', flags: '--hard' },
  { programs: 'git', files: '*', valued: '-C -c --git-dir --work-tree --namespace', does: 'discards uncommitted work', delete: 'clean', flags: '-f --force', unless: '-n' },
  { programs: 'gh', files: '.github', publish: 'release create|upload', send: 'pr create|merge|comment|review|close, issue create|comment|close, workflow run, gist create', delete: 'repo|release delete' },
  { programs: 'gh', files: '.github', send: 'api', flags: '-X --method -f -F --field --raw-field --input', unless: 'GET' },
  { programs: 'glab', files: '.gitlab-ci.yml', publish: 'release create', send: 'mr create|merge|note, issue create|note' },
  { programs: 'sendmail mail mutt', does: 'sends mail', send: '' },
  { programs: 'rm', files: '*', does: 'deletes folders', delete: '', flags: '-r -R --recursive' },
  { programs: 'stripe', dependencies: 'stripe', pay: 'charges|refunds|payouts|transfers|payment_intents|subscriptions create, post' },
  { programs: 'curl', files: '*', network: '', flags: '-d -F -T --data --data-binary --data-raw --data-urlencode --form --json --upload-file' },
  { programs: 'wget', files: '*', network: '', flags: '--post-data --post-file --body-data --body-file' },
  { programs: 'rsync', does: 'copies files to another machine', network: '', remote: 'path', unless: '-n --list-only' },
  { programs: 'scp', does: 'copies files to another machine', network: '', remote: 'path' },
  { programs: 'ssh', does: 'runs commands on another machine', network: '', remote: 'host', unless: '-V -G -N git@github.com' },
];

export interface RiskyCommand {
  readonly category: Category;
  /** The program, then its subcommand. */
  readonly words: readonly string[];
  /** The programs that share its subcommands and signs, itself included. */
  readonly programs: readonly string[];
  readonly does: string;
  /** Any one of these shows that a repository uses the tool. */
  readonly signs: { readonly files: readonly string[]; readonly dependencies: readonly string[] };
  readonly valued: readonly string[] | undefined;
  readonly flags: readonly string[];
  readonly unless: readonly string[];
  readonly remote: Entry['remote'];
  readonly optional: boolean;
}

function spellingsOf(programs: string, subcommand: string): string[][] {
  return splitWords(subcommand).reduce(
    (starts, choice) => starts.flatMap((start) => choice.split('|').map((word) => [...start, word])),
    splitWords(programs).map((program) => [program]),
  );
}

export const RISKY_COMMANDS: readonly RiskyCommand[] = ENTRIES.flatMap((entry) => {
  const shared = {
    programs: splitWords(entry.programs),
    signs: { files: splitWords(entry.files), dependencies: splitWords(entry.dependencies) },
    valued: entry.valued === undefined ? undefined : splitWords(entry.valued),
    flags: splitWords(entry.flags),
    unless: splitWords(entry.unless),
    remote: entry.remote,
    optional: entry.optional ?? false,
  };
  return CATEGORIES.flatMap((category) =>
    (entry[category]?.split(',') ?? [])
      .flatMap((subcommand) => spellingsOf(entry.programs, subcommand))
      .map((words) => ({ category, words, does: entry.does ?? EFFECTS[category], ...shared })),
  );
});

/** Words that run the program named after them, each with its options that take the next word. */
export const LAUNCHERS: Readonly<Record<string, string>> = {
  npx: '-p --package -w --workspace',
  pnpx: '',
  bunx: '-p --package',
  uvx: '--from --with -p --python',
  corepack: '',
  'npm exec': '-p --package -w --workspace --prefix',
  'pnpm exec': '-C --dir -F --filter',
  'pnpm dlx': '--package',
  'yarn exec': '--cwd',
  'yarn dlx': '-p --package',
  'bun x': '',
  'bundle exec': '',
  'composer exec': '',
  'uv run': '--with --project --directory --group --extra --package --env-file -p --python',
  'poetry run': '-C --directory',
  'pipenv run': '',
  'pipx run': '--spec',
  'pdm run': '',
  'hatch run': '',
  'cross-env': '',
  dotenv: '-e -v -f',
  'dotenvx run': '-f -e --env-file',
  'env-cmd': '-f -e',
  'doppler run': '-p -c --project --config',
  'op run': '--env-file',
};

/** Packages whose program has another name. */
export const PACKAGE_PROGRAMS: Readonly<Record<string, string>> = {
  'aws-cdk': 'cdk',
  'netlify-cli': 'netlify',
  'firebase-tools': 'firebase',
  'eas-cli': 'eas',
  '@changesets/cli': 'changeset',
  django: 'django-admin',
};
