// Programs that start other programs, as `npx prisma` and `uv run pytest` do.

export type Ecosystem = 'node' | 'python' | 'ruby' | 'php';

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
  'go run': '-C -tags -ldflags -modfile',
  'go tool': '-C -modfile',
  'bundle exec': '',
  'composer exec': '',
  'uv run': '--with --project --directory --group --extra --package --env-file -p --python',
  'poetry run': '-C --directory',
  'pipenv run': '',
  'pipx run': '--spec',
  'pdm run': '',
  'hatch run': '',
  'mise exec': '-C --cd -E --env',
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
