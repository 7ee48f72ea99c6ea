// What tests and builds write, read and open. They fail in a sandbox unless `init` grants it.
//
// To add a tool, copy an entry of `BUILD_TOOLS`, such as webpack's. Lists of names are written as in deploy.ts, and
// lists of commands have commas between.
interface Cache {
  /** The environment variable that moves it. */
  readonly variable: string;
  /** Its folder under `CACHE_ROOT`. */
  readonly name: string;
  /** Its default places, on Linux and on macOS. A relative path counts from the project's folder. */
  readonly usual?: string;
}

export interface BuildTool {
  readonly name: string;
  /** The files that mark a folder as one of its projects. */
  readonly signs: string;
  /** A sign counts only if its text matches. */
  readonly text?: RegExp;
  /** A sign counts only if the `package.json` beside it matches. */
  readonly packageText?: RegExp;
  readonly commands?: string;
  /** With one of these options, a command does not need what is listed here. */
  readonly unless?: string;
  readonly caches?: readonly Cache[];
  /** The folders that it writes, from the project's folder. */
  readonly outputs?: string;
  /** Captures the output folder from the sign's text, where that is a setting. */
  readonly outputSetting?: RegExp;
  /** It deletes everything in its output folders before it writes them. */
  readonly emptiesOutputs?: true;
  /** A file or folder that it creates, unless the project's folder or one above already has it. */
  readonly creates?: string;
  /** The files that it reads where they exist. It fails if one of them is unreadable. */
  readonly envFiles?: string;
  /** The name of a public file that it has to read, and that looks like a secret. */
  readonly publicFile?: string;
  /** Run in one folder, it also builds the projects below it. */
  readonly buildsSubfolders?: true;
  /** It opens a local socket. */
  readonly listens?: true;
}

/**
 * Agents expand neither variables nor `~` in an environment value, and `/tmp` is the one folder that every Unix has.
 */
export const CACHE_ROOT = '/tmp/perms-cache';

const VITE_CONFIG = 'vite{,st}.config';
const PYTHON_CONFIG = 'pyproject.toml requirements*.txt';
const LOADS_VITE_CONFIG = {
  name: 'Vite',
  commands: 'vite, vitest',
  unless: '--configLoader',
  outputs: 'node_modules/.vite-temp',
} as const;

export const BUILD_TOOLS: readonly BuildTool[] = [
  // Vite bundles a config that is an ES module into a temporary file.
  { ...LOADS_VITE_CONFIG, signs: `${VITE_CONFIG}.{mjs,mts}` },
  { ...LOADS_VITE_CONFIG, signs: `${VITE_CONFIG}.{js,ts}`, packageText: /"type"\s*:\s*"module"/ },
  {
    name: 'Vite',
    signs: 'package.json',
    text: /"vite(st)?"\s*:/,
    commands: 'vite, vitest',
    envFiles: '.env .env.local .env.{test,production}{,.local}',
  },
  {
    name: 'Vite',
    signs: 'package.json',
    text: /\bvite build\b/,
    commands: 'vite build',
    unless: '--outDir',
    outputs: 'dist',
    emptiesOutputs: true,
  },
  {
    name: 'TypeScript',
    signs: 'tsconfig.json tsconfig.build.json',
    text: /^(?![\s\S]*"noEmit"\s*:\s*true)/,
    commands: 'tsc',
    unless: '--noEmit --outDir',
    outputSetting: /^(?![ \t]*\/\/).*"outDir"\s*:\s*"([^"]+)"/m,
  },
  { name: 'tsup', signs: 'package.json', text: /"tsup"\s*:/, commands: 'tsup', outputs: 'dist' },
  { name: 'webpack', signs: 'webpack.config.{js,cjs,mjs,ts}', commands: 'webpack', outputs: 'dist' },
  {
    name: 'Next.js',
    signs: 'next.config.{js,mjs,ts}',
    commands: 'next build',
    outputs: '.next',
    emptiesOutputs: true,
  },
  {
    name: 'SvelteKit',
    signs: 'package.json',
    text: /"@sveltejs\/kit"\s*:/,
    commands: 'svelte-kit sync, vite, vitest',
    outputs: '.svelte-kit',
  },

  {
    name: 'uv',
    signs: 'uv.lock uv.toml',
    commands: 'uv run, uv sync, uv lock, uv build',
    unless: '--no-cache --cache-dir',
    caches: [{ variable: 'UV_CACHE_DIR', name: 'uv', usual: '~/.cache/uv' }],
    creates: '.venv',
  },
  // HTTP clients load this bundle of certificate authorities as they are created, even in a test with no network.
  {
    name: 'certifi',
    signs: `${PYTHON_CONFIG} {uv,poetry,pdm,Pipfile}.lock`,
    text: /\b(certifi|httpx|requests|botocore|boto3)\b/,
    publicFile: 'cacert.pem',
  },
  {
    name: 'Ruff',
    signs: `${PYTHON_CONFIG} {.,}ruff.toml`,
    text: /\bruff\b|^\[(lint|format)\b|^line-length\b/m,
    commands: 'ruff check, ruff format',
    unless: '--no-cache -n --cache-dir',
    caches: [{ variable: 'RUFF_CACHE_DIR', name: 'ruff', usual: '.ruff_cache' }],
  },
  {
    name: 'mypy',
    signs: `${PYTHON_CONFIG} {.,}mypy.ini`,
    text: /\bmypy\b/,
    commands: 'mypy',
    unless: '--cache-dir',
    caches: [{ variable: 'MYPY_CACHE_DIR', name: 'mypy', usual: '.mypy_cache' }],
  },

  {
    name: 'Go',
    signs: 'go.mod',
    commands: 'go test, go build, go vet, go run, go generate, golangci-lint run',
    caches: [{ variable: 'GOCACHE', name: 'go', usual: '~/.cache/go-build ~/Library/Caches/go-build' }],
  },
  {
    name: 'golangci-lint',
    signs: '.golangci.{yml,yaml,toml,json}',
    commands: 'golangci-lint run',
    caches: [
      {
        variable: 'GOLANGCI_LINT_CACHE',
        name: 'golangci-lint',
        usual: '~/.cache/golangci-lint ~/Library/Caches/golangci-lint',
      },
    ],
  },
  {
    name: 'Cargo',
    signs: 'Cargo.toml',
    commands: 'cargo test, cargo build, cargo check, cargo clippy, cargo run, cargo doc, cargo bench, cargo nextest',
    unless: '--target-dir',
    caches: [
      { variable: 'CARGO_TARGET_DIR', name: 'cargo', usual: 'target' },
      // Cargo fills in the hash, so that two checkouts never reuse each other's compiled code.
      { variable: 'CARGO_BUILD_BUILD_DIR', name: 'cargo-build/{workspace-path-hash}' },
    ],
    creates: 'Cargo.lock',
  },

  {
    name: 'Maven',
    signs: 'pom.xml',
    commands: 'mvn, mvnw',
    unless: '-v --version',
    outputs: 'target',
    buildsSubfolders: true,
  },
  // These two need a socket, so they must run outside the sandbox and need no writable folders in it.
  { name: 'Gradle', signs: '{build,settings}.gradle{,.kts}', commands: 'gradle, gradlew', listens: true },
  { name: 'dotnet test', signs: '*.{cs,fs,vb}proj *.{sln,slnx}', commands: 'dotnet test', listens: true },
  {
    name: '.NET',
    signs: '*.{cs,fs,vb}proj',
    commands: 'dotnet build, dotnet test',
    outputs: 'bin obj',
    buildsSubfolders: true,
  },

  {
    name: 'RuboCop',
    signs: '.rubocop.yml',
    commands: 'rubocop',
    caches: [{ variable: 'RUBOCOP_CACHE_ROOT', name: 'rubocop' }],
  },
  {
    name: 'Rails',
    signs: 'Gemfile',
    text: /^\s*gem ["']rails["']/m,
    commands: 'rails test, rspec',
    outputs: 'tmp/cache',
  },
  {
    name: 'PHPUnit',
    signs: 'phpunit.xml phpunit.xml.dist phpunit.dist.xml',
    commands: 'phpunit, pest',
    outputSetting: /\bcacheDirectory="([^"]+)"/,
  },
  { name: 'Symfony', signs: 'symfony.lock', commands: 'phpunit, console', outputs: 'var/cache var/log' },
];

export const NETWORK_COMMANDS = `curl, wget, ssh, scp, sftp, gh, glab, git fetch, git pull, git push, git clone,
  git ls-remote, npm install, npm i, npm ci, npm update, npm audit, npm outdated, npm view, pnpm install, pnpm i,
  pnpm add, pnpm update, pnpm dlx, yarn install, yarn add, yarn dlx, bun install, bun add, pip install, pip3 install,
  uv add, uv pip install, poetry install, poetry add, go get, go mod download, cargo add, cargo fetch, cargo update,
  cargo install, bundle install, bundle update, gem install, composer install, composer require, composer update`;

/** Servers, and clients of a local daemon. */
export const SOCKET_COMMANDS = 'docker, vite dev, vite preview, next dev, next start, rails server, rails s';

/** They may write any file, so a read-only folder may or may not stop them. */
export const REWRITING_COMMANDS = `prettier --write, eslint --fix, biome --write, ruff check --fix, ruff format, black,
  gofmt -w, go fmt, cargo fmt, go mod tidy, git merge, git rebase, git cherry-pick, git revert, git stash pop,
  git stash apply, git switch, git checkout, git restore`;
