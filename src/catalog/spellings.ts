// The ordinary other ways to write a command, such as `rm -fr` for `rm -rf`, which a rule should also cover. These are
// what a person or a model types without meaning to evade a rule. To add one, copy a line of its table.
import { splitWords } from '../patterns/names.ts';

type Words = readonly string[];

export interface Spelling {
  readonly kind: 'flags' | 'alias' | 'script' | 'option' | 'runner';
  readonly words: Words;
}

const choices = (text: string): string[][] => text.split('|').map(splitWords);

/** An option that may stand between a program and its subcommand. */
const LEADING_OPTIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    aws: '--region us-east-1',
    bun: '--silent',
    cargo: '--quiet',
    docker: '--context default',
    'docker-compose': '-f compose.yaml',
    gcloud: '--quiet',
    git: '-C . | --no-pager',
    helm: '-n default',
    just: '--quiet',
    kubectl: '-n default',
    make: '-C . | -s',
    npm: '--prefix . | --silent',
    pip: '-q',
    pip3: '-q',
    pnpm: '-C . | --filter . | -w',
    podman: '--log-level error',
    pulumi: '-C .',
    systemctl: '--quiet',
    task: '-d .',
    terraform: '-chdir=.',
    tofu: '-chdir=.',
    yarn: '--cwd .',
  }),
);

/** Groups of command prefixes that mean the same. */
const ALIASES: readonly Words[][] = [
  'npm install | npm i | npm add',
  'npm uninstall | npm remove | npm rm',
  'npm update | npm up',
  'npm test | npm run test',
  'npm start | npm run start',
  'pnpm install | pnpm i',
  'pnpm remove | pnpm rm | pnpm uninstall',
  'pnpm update | pnpm up | pnpm upgrade',
  'bun install | bun i',
  'yarn publish | yarn npm publish',
  'composer update | composer upgrade',
  'pip | pip3 | python -m pip | python3 -m pip | uv pip',
  'python | python3',
  'docker compose | docker-compose',
  'docker rm | docker container rm',
  'docker rmi | docker image rm',
  'docker push | docker image push',
  'docker run | docker container run',
  'docker exec | docker container exec',
  'helm uninstall | helm delete',
  'terraform destroy | terraform apply -destroy',
  'tofu destroy | tofu apply -destroy',
  'pulumi up | pulumi update',
  'fly | flyctl',
  'serverless | sls',
  'rails | bin/rails | bundle exec rails',
  'rake | bin/rake | bundle exec rake',
  'gradle | ./gradlew',
  'mvn | ./mvnw',
].map(choices);

interface Syntax {
  /** Each entry lists the spellings of one flag that takes no value. */
  readonly flags: Words;
  readonly operands: string;
}

const SYNTAX: ReadonlyMap<string, Syntax> = new Map(
  Object.entries({
    rm: { flags: ['-r -R --recursive', '-f --force'], operands: 'build' },
    'git push': { flags: ['-f --force', '-d --delete', '--no-verify', '--mirror', '--tags'], operands: 'origin main' },
    'git reset': { flags: ['--hard'], operands: 'HEAD~1' },
    'git clean': { flags: ['-f --force', '-d', '-x'], operands: '.' },
    'git branch': { flags: ['-D', '-d --delete', '-f --force'], operands: 'topic' },
    'git checkout': { flags: ['-f --force'], operands: 'main' },
    'git commit': { flags: ['-n --no-verify', '-a --all', '--amend'], operands: '--message=wip' },
    'git rebase': { flags: ['-i --interactive'], operands: 'main' },
    'git add': { flags: ['-A --all', '-f --force'], operands: '.' },
    'git tag': { flags: ['-d --delete', '-f --force'], operands: 'v1' },
    'docker rm': { flags: ['-f --force'], operands: 'app' },
    'docker system prune': { flags: ['-a --all', '-f --force'], operands: '--volumes' },
    'docker compose down': { flags: ['-v --volumes'], operands: '--remove-orphans' },
    'npm install': { flags: ['-g --global'], operands: 'typescript' },
    'terraform apply': { flags: [], operands: '-input=false' },
    'terraform destroy': { flags: [], operands: '-input=false' },
  }),
);

const SCRIPT_RUNNERS = choices('npm run | npm run-script | pnpm run | yarn run | bun run | pnpm | yarn | bun');

/** In `pnpm NAME`, `yarn NAME` and `bun NAME`, these names are subcommands and not scripts. */
const MANAGER_COMMANDS = new Set(
  splitWords(`add audit config create dlx exec global i info init install link list login ls npm outdated pack patch prune
    publish rebuild remove rm run store uninstall unlink up update upgrade version view why workspace workspaces x`),
);

/** Programs that a project installs for itself, and what starts them. */
const RUNNERS: readonly { readonly programs: ReadonlySet<string>; readonly runners: Words[] }[] = [
  {
    programs: new Set(
      splitWords(`cdk changeset drizzle-kit eas firebase gh-pages grunt gulp knex lerna netlify nx prisma semantic-release
        sequelize serverless sls sst supabase turbo typeorm vercel vsce wrangler`),
    ),
    runners: choices('npx | npx -y | pnpm exec | pnpm dlx | pnpx | bunx | npm exec -- | pnpm | yarn'),
  },
  {
    programs: new Set(splitWords('alembic ansible-playbook dbt django-admin fab flask python twine')),
    runners: choices('uv run | poetry run | pipenv run'),
  },
  { programs: new Set(splitWords('cap fastlane kamal')), runners: choices('bundle exec') },
];

function withoutPrefix(start: Words, words: Words): Words | undefined {
  return start.every((word, index) => words[index] === word) ? words.slice(start.length) : undefined;
}

function syntaxOf(words: Words): (Syntax & { head: Words; rest: Words }) | undefined {
  for (const length of [3, 2, 1]) {
    const syntax = SYNTAX.get(words.slice(0, length).join(' '));
    if (syntax) return { ...syntax, head: words.slice(0, length), rest: words.slice(length) };
  }
  return undefined;
}

const isFlag = (word: string): boolean => word.startsWith('-');

/** The command with typical operands, where it is a known one and has none. */
export function withOperands(words: Words): Words {
  const syntax = syntaxOf(words);
  return syntax?.rest.every(isFlag) ? [...words, ...splitWords(syntax.operands)] : words;
}

/** The package script that a command would run, if there were one of that name. */
export function scriptRunBy(words: Words): { name: string; rest: Words } | undefined {
  for (const runner of SCRIPT_RUNNERS) {
    const [name, ...rest] = withoutPrefix(runner, words) ?? [];
    if (name === undefined) continue;
    return isFlag(name) || (runner.length === 1 && MANAGER_COMMANDS.has(name)) ? undefined : { name, rest };
  }
  return undefined;
}

function flagSpellings(words: Words): Words[] {
  const syntax = syntaxOf(words);
  if (!syntax) return [];
  const { head, rest } = syntax;
  const known = syntax.flags.map(splitWords);
  const namesOf = (flag: string): Words => known.find((names) => names.includes(flag)) ?? [];
  const end = rest.findIndex((word) => !isFlag(word) || word.includes('='));
  const [written, operands] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)];
  const flags = written.flatMap((word) =>
    /^-[a-z]+$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word],
  );
  // An unknown flag may take a value, and could not be moved.
  if (flags.length === 0 || flags.some((flag) => namesOf(flag).length === 0)) return [];
  const joined = (list: Words): Words =>
    list.every((flag) => flag.length === 2) ? [`-${list.map((flag) => flag.slice(1)).join('')}`] : list;
  const renamed = [0, 1, -1].map((index) => flags.map((flag) => namesOf(flag).at(index) ?? flag));
  const lists = [joined(flags.toReversed()), flags, flags.toReversed(), ...renamed.map(joined)];
  return [...lists.map((list) => [...head, ...list, ...operands]), [...head, ...operands, ...written]];
}

function aliasSpellings(words: Words): Words[] {
  const [first = '', second = ''] = words;
  const [file, ...rest] = ['sh', 'bash'].includes(first) && !isFlag(second) ? words.slice(1) : words;
  const path = file?.endsWith('.sh') ? file.replace(/^\.\//, '') : undefined;
  const paths = path === undefined ? [] : /^[/~]/.test(path) ? [path] : [path, `./${path}`];
  return [
    ...ALIASES.flatMap((group) => {
      const tail = group.map((start) => withoutPrefix(start, words)).find(Boolean);
      return tail ? group.map((start) => [...start, ...tail]) : [];
    }),
    ...paths
      .flatMap((each) => [...(each.includes('/') ? [[each]] : []), ['bash', each], ['sh', each]])
      .map((start) => [...start, ...rest]),
  ];
}

function scriptSpellings(words: Words): Words[] {
  const script = scriptRunBy(words);
  if (!script) return [];
  return SCRIPT_RUNNERS.filter((runner) => runner.length > 1 || !MANAGER_COMMANDS.has(script.name)).map((runner) => [
    ...runner,
    script.name,
    ...script.rest,
  ]);
}

function optionSpellings([program = '', ...rest]: Words): Words[] {
  const options = LEADING_OPTIONS.get(program);
  if (!options || rest[0] === undefined || isFlag(rest[0])) return [];
  return choices(options).map((option) => [program, ...option, ...rest]);
}

function runnerSpellings(words: Words): Words[] {
  return RUNNERS.flatMap(({ programs, runners }) => {
    const starts = [[], ...runners];
    const command = starts.map((start) => withoutPrefix(start, words)).find((rest) => programs.has(rest?.[0] ?? ''));
    return command ? starts.map((start) => [...start, ...command]) : [];
  });
}

/** Commands that do what this one does, each with one thing changed. The likeliest come first. */
export function otherSpellings(words: Words): Spelling[] {
  const seen = new Set([words.join(' ')]);
  const found: [Spelling['kind'], Words[]][] = [
    ['flags', flagSpellings(words)],
    ['alias', aliasSpellings(words)],
    ['script', scriptSpellings(words)],
    ['option', optionSpellings(words)],
    ['runner', runnerSpellings(words)],
  ];
  return found
    .flatMap(([kind, spellings]) => spellings.map((spelling) => ({ kind, words: spelling })))
    .filter((spelling) => !seen.has(spelling.words.join(' ')) && seen.add(spelling.words.join(' ')));
}
