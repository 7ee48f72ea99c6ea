// The commands that Claude Code runs with no rule because they only read, such as `ls` and `git log --oneline`. It
// checks each option, so `git log --output=x` asks. The tables follow recordings of the agent.

import type { ShellWord } from '../../../../shell/word.ts';
import { cachedFor } from '../../../../util/collections.ts';
import { namesIn } from './line.ts';

/** `perhaps` is a read-only program with an option that has not been recorded. */
type ReadOnly = 'yes' | 'no' | 'perhaps';

const GIT_FORMAT = /%|=(t?format:|(oneline|short|medium|full|fuller|reference|email|raw)$)/;

export const FIND_ACTION = /^-(delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls|files0-from)$/;

/** Whether Claude Code runs a command with no rule, as long as its files may be read. */
export function readOnlyStatus(words: readonly ShellWord[]): ReadOnly {
  const values = words.map(({ value }) => value);
  const [program = '', ...rest] = values;
  if (!TAKE_GLOBS.has(program) && words.some(({ literal }) => !literal)) return 'no';
  if (ANY_ARGUMENTS.has(program) || EXACT_LINES.includes(values.join(' '))) return 'yes';
  if (program === 'find') return rest.some((value) => FIND_ACTION.test(value)) ? 'no' : 'yes';
  // What could be an expansion counts as one, even in quotes.
  if (program !== 'jq' && rest.some((value) => /[$`]|^[^{]*\{.*(,|\.\.)/s.test(value))) return 'no';
  if (program === 'git' && rest.some((value) => /^--(format|pretty)=/.test(value) && !GIT_FORMAT.test(value)))
    return 'no';
  if (program === 'sed') return isReadOnlySed(rest) ? 'yes' : 'no';
  if (program === 'xargs') {
    const xargsProgram = rest.find((value) => !['-0', '-r'].includes(value));
    return xargsProgram === undefined || AFTER_XARGS.has(xargsProgram) ? 'yes' : 'no';
  }
  for (const length of [3, 2, 1]) {
    const usage = USAGES.get(values.slice(0, length).join(' '));
    if (usage) return checkArguments(usage, values.slice(length));
  }
  return 'no';
}

const optionsOf = cachedFor(({ safe, unsafe = '' }: Usage) => ({
  safe: safe.split(/\s+/),
  unsafe: unsafe.split(/\s+/),
}));

function checkArguments(usage: Usage, values: readonly string[]): ReadOnly {
  const { safe, unsafe } = optionsOf(usage);
  const operands: string[] = [];
  let status: ReadOnly = 'yes';
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as string;
    if (value === '--') break;

    const option = value.replace(/=.*/s, '');
    if (!/^-./.test(value)) operands.push(value);
    else if (safe.includes(value)) continue;
    else if (safe.includes(`${option}=`)) {
      if (option === value && ++index === values.length) return 'no';
    } else if (/^-\d+$/.test(value)) status = safe.includes('-#') ? status : 'no';
    else if (!value.startsWith('--') && safe.includes(`${value.slice(0, 2)}=`)) {
      if (!(usage.gluedNumbers && /^-.\d+$/.test(value))) return 'no';
    } else {
      const flags = value.startsWith('--') ? [option] : [...option.slice(1)].map((letter) => `-${letter}`);
      if (flags.some((flag) => unsafe.includes(flag) || safe.includes(`${flag}=`))) return 'no';
      if (option !== value && flags.every((flag) => safe.includes(flag))) return 'no';
      if (status === 'yes' && !flags.every((flag) => safe.includes(flag))) status = 'perhaps';
    }
  }
  const lists = values.some((value) => usage.listsWith?.split(' ').includes(value));
  return lists || operands.every((operand) => usage.operands?.test(operand) ?? true) ? status : 'no';
}

/** True for `sed -n 1,5p file`, and for one substitution with no file, as in `sed s/a/b/`. */
export function isReadOnlySed(values: readonly string[]): boolean {
  const [options, [script = '', ...files]] = sedArguments(values);
  if (files.length === 0 && isSubstitutingSed(values)) return true;
  const printsLines = script.split(';').every((command) => /^(\d+(,\d+)?)?p$/.test(command.trim()));
  return (
    printsLines && options.length > 0 && options.every((option) => /^(-[Erz]*n[Erz]*|-[Erz]|--quiet)$/.test(option))
  );
}

/**
 * Whether a mode that accepts edits runs this `sed` with no rule. It asks for a path such as `web/a` or `deploy/a`,
 * apparently mistaking it for sed's `w` or `y` command.
 */
export function isAcceptedSed(values: readonly string[]): boolean {
  const [, [, ...files]] = sedArguments(values);
  if (values.includes('-i') && files.some((file) => /^w|y\//.test(file))) return false;
  return isSubstitutingSed(values.filter((value) => value !== '-i' && value !== '--in-place'));
}

function isSubstitutingSed(values: readonly string[]): boolean {
  const [options, [script = '']] = sedArguments(values);
  const substitutes = /^s\/[^/;]*\/[^/;]*\/[gpiImM\d]*$/.test(script.replace(/\\./gs, '_'));
  return substitutes && options.every((option) => ['-E', '-r'].includes(option));
}

function sedArguments(values: readonly string[]): [string[], string[]] {
  return [values.filter((value) => value.startsWith('-')), values.filter((value) => !value.startsWith('-'))];
}

/** A program that only reads as long as its options and operands are of the right kind. */
interface Usage {
  /** Options that keep it read-only. One that ends in `=` takes a value, and `-#` is any number. */
  readonly safe: string;
  /** Options that are known to make it ask, however harmless some of them are. */
  readonly unsafe?: string;
  /** What every operand must match. */
  readonly operands?: RegExp;
  /** Options that make any operand harmless. `git branch x` creates a branch, and `git branch --list x` does not. */
  readonly listsWith?: string;
  /** Whether `-A3` is understood as `-A 3`. */
  readonly gluedNumbers?: boolean;
}

const NO_OPERANDS = /(?!)/;

const ANY_ARGUMENTS = namesIn(`
  basename cal cat cd cmp column comm cut df diff dirname du echo expand expr false fmt fold free groups head hexdump
  history id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep stat strings tac tail test tr true tsort
  type uname unexpand uptime wc which
`);

/** Read-only with exactly these arguments. */
const EXACT_LINES = [
  ...['arch', 'ifconfig', 'ip addr', 'pwd', 'whoami'],
  ...['claude --help', 'claude -h', 'node --version', 'node -v', 'python --version', 'python3 --version'],
];

/** These may have an unquoted glob. Any other program then asks, since the glob could expand to an option. */
const TAKE_GLOBS = namesIn(`
  basename cat cmp column comm cut df diff dirname du echo egrep fgrep grep head hexdump ls md5sum nl od paste readlink
  realpath rev sha1sum sha256sum stat strings tac tail wc
`);

const AFTER_XARGS = namesIn('echo grep head printf tail wc');

const GREP: Usage = {
  safe: `-e= -f= -E -F -G -P -i -v -w -x -c -l -L -o -q -s -b -H -h -n -r -R -a -I -z -Z -m= -A= -B= -C= --color
      --color= --include= --exclude= --exclude-dir= --line-number --recursive --ignore-case --count
      --files-with-matches --only-matching --invert-match --extended-regexp --fixed-strings --max-count=
      --context= --line-buffered`,
  gluedNumbers: true,
};

const USAGES: ReadonlyMap<string, Usage> = new Map(
  Object.entries({
    base64: { safe: '-d --decode -w=', unsafe: '-o' },
    date: { safe: '-u -d= -r= -I -R --utc --date= --iso-8601=', unsafe: '-s --set', operands: /^\+/ },
    'docker images': { safe: '-a -q --all --quiet --no-trunc -f= --filter= --format=' },
    'docker inspect': { safe: '-f= --format= --type=' },
    'docker logs': { safe: '-f --follow --tail= -n= --since= -t --timestamps' },
    'docker ps': { safe: '-a -q -l -s --all --quiet --no-trunc -f= --filter= --format=' },
    egrep: GREP,
    fd: { safe: '-H -I -i -a -g -F -e= -t= -d= -E= --hidden --type= --extension=', unsafe: '-x -X -l --exec' },
    fgrep: GREP,
    file: { safe: '-b -i -L --brief --mime --mime-type', unsafe: '-z -C' },
    'git blame': { safe: '-L= -w -M -C -e -s -l -p --porcelain --line-porcelain --date=' },
    'git branch': {
      safe: `-a --all -r --remotes -v -vv --verbose -l --list --show-current --contains= --no-contains= --merged
      --no-merged --points-at= --sort= --no-color`,
      unsafe: '--format -d -D -m -M -c -C -u -f --delete --move --set-upstream-to --unset-upstream',
      operands: NO_OPERANDS,
      listsWith: '-l --list --merged --no-merged',
    },
    'git cat-file': { safe: '-p -t -s -e', unsafe: '--batch' },
    'git config --get': { safe: '--global --local --system --show-origin' },
    'git describe': { safe: '--tags --always --abbrev= --dirty --long --match= --exact-match', unsafe: '--all' },
    'git diff': {
      safe: `--stat --numstat --shortstat --name-only --name-status --color --no-color -p --no-ext-diff -s
      --word-diff --diff-filter= --cached --staged --check --quiet --exit-code -M -R --summary --no-index
      --dirstat --color-words --minimal --patience --histogram --ignore-all-space --ignore-space-change
      --no-renames --find-renames -S= -G= --binary`,
      unsafe: '--patch --no-patch -w -b -U --unified --raw --output --ext-diff --relative --merge-base',
    },
    'git for-each-ref': { safe: '--sort= --count= --contains= --format=' },
    'git grep': { safe: '-n -i -l -c -w -v -E -F -P -e= -A= -B= -C= --cached --untracked', unsafe: '--name-only -O' },
    'git log': {
      safe: `--stat --numstat --shortstat --name-only --name-status --color --no-color --all --branches --tags
      --remotes --since= --after= --until= --before= --author= --committer= --grep= -n= --max-count= -#
      --no-merges --merges --first-parent --reverse --oneline --graph --decorate --no-decorate --date=
      --relative-date --abbrev-commit -p --patch --no-patch --no-ext-diff -s --diff-filter= --follow -S= -G=
      --left-right --skip= --topo-order --date-order --full-history --source --cherry-pick --format= --pretty=`,
      unsafe: '-w -b -U --unified --word-diff --raw --output --ext-diff -i -L --not --summary --show-signature -g',
    },
    'git ls-files': {
      safe: `-c -m -o -d -s -z -i -u --cached --modified --others --deleted --stage --ignored --exclude-standard
      --error-unmatch --full-name`,
    },
    'git ls-remote': { safe: '--heads --tags --refs', unsafe: '--upload-pack', operands: NO_OPERANDS },
    'git merge-base': { safe: '--is-ancestor --fork-point --all' },
    'git reflog': { safe: '-# -n= --oneline --all --date=', operands: /^(?!expire$|delete$|exists$|drop$)/ },
    'git remote show': { safe: '-n', operands: NO_OPERANDS, listsWith: '-n' },
    'git remote': { safe: '-v --verbose', operands: NO_OPERANDS },
    'git rev-list': {
      safe: `--all --branches --tags --remotes --since= --after= --until= --before= --author= --committer= --grep=
      -n= --max-count= -# --no-merges --merges --first-parent --reverse --count`,
      unsafe: '--left-right',
    },
    'git rev-parse': {
      safe: `--abbrev-ref --verify --show-toplevel --git-dir --git-common-dir --is-inside-work-tree --show-prefix
      --symbolic-full-name --short=`,
      unsafe: '-q --quiet',
    },
    'git shortlog': { safe: '-s -n -e --summary --numbered --all --since= --no-merges' },
    'git show': {
      safe: `--stat --numstat --shortstat --name-only --name-status --color --no-color --oneline --graph --decorate
      --no-decorate --date= --relative-date --abbrev-commit -p --patch --no-patch --no-ext-diff -s --word-diff
      --diff-filter= --raw --quiet -m --first-parent --format= --pretty=`,
      unsafe: '-w -b -U --unified --output --ext-diff --summary',
    },
    'git stash list': { safe: '--oneline -n= --date=' },
    'git stash show': { safe: '--stat --numstat --shortstat --name-only --name-status -p' },
    'git status': {
      safe: '-s --short -b --branch --porcelain --long -v --verbose -u= --untracked-files= --ignored',
      unsafe: '-z --show-stash',
    },
    'git tag': {
      safe: '-l --list --contains= --points-at= --merged= --sort= --format=',
      unsafe: '-n -d -a -f -s -m --delete',
      operands: NO_OPERANDS,
      listsWith: '-l --list',
    },
    'git worktree list': { safe: '--porcelain -v' },
    grep: GREP,
    hostname: { safe: '-f -s -i -I', unsafe: '-F', operands: NO_OPERANDS },
    jq: {
      safe: '-r -c -e -s -n -j -S -R -M -C --raw-output --compact-output --tab --arg --argjson',
      unsafe: '-f --slurpfile --rawfile -L',
      operands: /^(?!.*(?<![.\w])(env|\$ENV|import|include)\b)/s,
    },
    lsof: { safe: '-i -n -P -t -p= -c=' },
    man: { safe: '-k -f', unsafe: '-P' },
    md5sum: { safe: '-c -b' },
    pgrep: { safe: '-f -l -a -x -i -n -c -u= -P=' },
    printf: { safe: '', unsafe: '-v' },
    ps: { safe: '-e -f -A -a -u= -p= -l -w --sort= --forest', unsafe: '-x -o', operands: /^(?!(?=.*e)[a-zA-Z]+$)/ },
    rg: {
      safe: `-e= -f= -i -S -F -w -v -c -l -n -o -q -H -u -a -L -A= -B= -C= -m= -g= -t= -T= --glob= --type=
      --type-not= --hidden --no-ignore --json --heading --no-heading --files-with-matches
      --files-without-match --count --line-number --ignore-case --fixed-strings --max-count= --max-depth=
      --color= --context= --stats --type-list`,
      unsafe: '-s -N -U -P -z -x -r --files --pre --multiline --sort',
      gluedNumbers: true,
    },
    sha1sum: { safe: '-c -b' },
    sha256sum: { safe: '-c -b' },
    sort: {
      safe: '-u -r -n -h -V -f -b -g -s -c -z -M -R -k= -t= --unique --reverse --numeric-sort --key=',
      unsafe: '-o --output',
    },
    ss: { safe: '-t -u -l -n -p -a -s', unsafe: '-K' },
    tput: { safe: '', operands: /^(cols|lines|colors)$/ },
    tree: { safe: '-a -d -f -h -C -F -L= -I= -P= --dirsfirst --gitignore --noreport', unsafe: '-o -R' },
    uniq: { safe: '-c -d -u -i -D', operands: NO_OPERANDS },
  }),
);
