// Common commands beside the risky ones. Their words are the tool's own, so showing them gives nothing away.
import { words } from './names.ts';

const PACKAGES = 'audit build exec info init link list ls outdated pack remove run start test uninstall update why';

const SUBCOMMANDS: Readonly<Record<string, string>> = {
  git: `add am apply bisect blame branch checkout cherry-pick clean clone commit config diff fetch grep init log merge
    mv pull rebase remote reset restore revert rm show stash status submodule switch tag worktree`,
  gh: 'api auth issue pr release repo run search workflow',
  npm: PACKAGES,
  pnpm: PACKAGES,
  yarn: PACKAGES,
  bun: PACKAGES,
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

export const EVERYDAY_COMMANDS: readonly string[] = [
  ...words('black eslint jest mocha mypy playwright prettier pytest rspec rubocop tsc vitest'),
  ...Object.entries(SUBCOMMANDS).flatMap(([program, names]) => words(names).map((name) => `${program} ${name}`)),
];
