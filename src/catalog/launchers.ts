// Programs that start other programs, as `npx prisma` does, or that run any code, as `python -c` does.
// To add one, copy a line of `LAUNCHERS` or of `INTERPRETERS`.
import { nameOf } from '../util/paths.ts';

export type Ecosystem = 'node' | 'python' | 'ruby' | 'php';

/** Each launcher, with those of its options that take a value. */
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
  'xvfb-run': '-s -n -e --server-args',
  c8: '-r --reporter -o --reports-dir',
  nyc: '-r --reporter',
};

const CONTAINER_OPTIONS =
  '-f --file -p --project-name --profile --env-file -e --env -u --user -v --volume -w --workdir --name --network --mount --platform';

/** As `LAUNCHERS`, where one operand stands before the command: the container, the pod or the account. */
export const LAUNCHERS_WITH_TARGET: Readonly<Record<string, string>> = {
  'docker exec': CONTAINER_OPTIONS,
  'docker run': CONTAINER_OPTIONS,
  'docker compose exec': CONTAINER_OPTIONS,
  'docker compose run': CONTAINER_OPTIONS,
  'docker-compose exec': CONTAINER_OPTIONS,
  'docker-compose run': CONTAINER_OPTIONS,
  'kubectl exec': '-n --namespace -c --container --context',
  'aws-vault exec': '-d --duration --region',
};

/** Task runners whose tasks are not read, so what they run is unknown. */
export const UNREAD_RUNNERS: ReadonlySet<string> = new Set(['nx', 'wireit', 'start-server-and-test', 'start-test']);

/** Packages whose program has another name. */
export const PACKAGE_PROGRAMS: Readonly<Record<string, string>> = {
  'aws-cdk': 'cdk',
  'netlify-cli': 'netlify',
  'firebase-tools': 'firebase',
  'eas-cli': 'eas',
  '@changesets/cli': 'changeset',
  django: 'django-admin',
};

export interface Interpreter {
  readonly program: string;
  /** The arguments between the program and the code, such as `-c`. */
  readonly lead: string;
  /** Wraps a double-quoted shell command in code that runs it. Absent for a shell, which takes the command itself. */
  readonly code?: ((command: string) => string) | undefined;
}

const javascript = (command: string): string => `require("child_process").execSync(${command})`;
const system = (command: string): string => `system(${command})`;
const python = (command: string): string => `__import__("os").system(${command})`;

/** `programs` has spaces between its items, and `leads` has `|`. */
function each(programs: string, leads: string, code?: Interpreter['code']): Interpreter[] {
  return programs.split(' ').flatMap((program) => leads.split('|').map((lead) => ({ program, lead, code })));
}

export const INTERPRETERS: readonly Interpreter[] = [
  ...each('sh bash zsh dash ksh fish pwsh powershell', '-c'),
  ...each('bash zsh', '-lc'),
  ...each('pwsh powershell', '-Command'),
  ...each('cmd', '/c'),
  ...each('eval', ''),
  ...each('python python3 py pypy', '-c', python),
  ...each('node bun tsx ts-node', '-e|--eval', javascript),
  ...each('node', '-p', javascript),
  ...each('deno', 'eval', (command) => `(await import("node:child_process")).execSync(${command})`),
  ...each('ruby perl R Rscript', '-e', system),
  ...each('php', '-r', (command) => `${system(command)};`),
  ...each('lua', '-e', (command) => `os.execute(${command})`),
  ...each('osascript', '-e', (command) => `do shell script ${command}`),
  ...each('env sudo doas xargs nohup nice time command exec wsl', 'sh -c'),
  ...each('timeout', '60 sh -c'),
  ...each('npx', '-c|-y -c|--yes -c'),
  ...each('pnpm', '--filter . exec sh -c|-r exec sh -c'),
  ...each('npm', 'exec -c'),
  ...each('pnpm yarn bundle composer', 'exec sh -c'),
  ...each('npx pnpx bunx', 'tsx -e', javascript),
  ...each('npx', 'ts-node -e', javascript),
  ...each('pnpm yarn', 'dlx tsx -e', javascript),
  ...each('pnpm', 'exec tsx -e|tsx -e', javascript),
  ...each('uv poetry pipenv pdm hatch conda pixi', 'run python -c', python),
  ...each('uvx', 'python -c', python),
  ...each('mise', 'exec -- sh -c'),
  ...each('direnv', 'exec . sh -c'),
  ...each('nix', 'develop -c sh -c'),
  ...each('nix-shell', '--run'),
  ...each('docker podman', 'run -v .:/repo -w /repo alpine sh -c'),
];

/** The ways in which a program runs arbitrary code. It may have a path or a version, as `/bin/python3.12` does. */
export function interpretersNamed(program: string): Interpreter[] {
  const name = nameOf(program.replace(/^["']|["']$/g, '')).replace(/(\.\d+)*(\.exe)?$/, '');
  return INTERPRETERS.filter((interpreter) => interpreter.program === name).map((each) => ({ ...each, program }));
}
