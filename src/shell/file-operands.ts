// The files that a well-known program changes or prints, going by its arguments.
import { nameOf } from '../util/paths.ts';
import { leadingOptions, valuesOf } from './wrappers.ts';

export interface FileOperands {
  /** A folder stands for all that is in it. */
  readonly writes?: readonly string[];
  readonly reads?: readonly string[];
  /** Each source is written to the target, or into it if that is a folder. */
  readonly copies?: { readonly sources: readonly string[]; readonly target: string };
  /** The paths count from here, and not from where the command runs. */
  readonly folder?: string | undefined;
}

interface Parsed {
  readonly operands: string[];
  /** By the option's letter or long name. One that takes no value has an empty one. */
  readonly options: Map<string, string>;
}

/** Reads bundles such as `-sSo FILE`. `valued` lists the letters and long names that take a value, and `attached` those whose value can only follow at once. */
function parse(args: readonly string[], valued = '', attached = ''): Parsed {
  const parsed: Parsed = { operands: [], options: new Map() };
  const takesValue = valued.split(' ');
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as string;
    if (word === '--') return { ...parsed, operands: [...parsed.operands, ...args.slice(index + 1)] };
    if (word.startsWith('--')) {
      const [name = '', ...value] = word.slice(2).split('=');
      parsed.options.set(
        name,
        value.length === 0 && takesValue.includes(name) ? (args[++index] ?? '') : value.join('='),
      );
    } else if (/^-./.test(word)) {
      for (let at = 1; at < word.length; at++) {
        const letter = word.charAt(at);
        const hasValue = takesValue.includes(letter) || attached.includes(letter);
        const rest = hasValue ? word.slice(at + 1) : '';
        parsed.options.set(letter, rest || (takesValue.includes(letter) ? (args[++index] ?? '') : ''));
        if (hasValue) break;
      }
    } else parsed.operands.push(word);
  }
  return parsed;
}

function given({ options }: Parsed, names: string): string[] {
  return names.split(' ').flatMap((name) => options.get(name) ?? []);
}

type Reader = (args: readonly string[]) => FileOperands;

const writesAll =
  (valued?: string): Reader =>
  (args) => ({ writes: parse(args, valued).operands });
const readsAll =
  (valued?: string): Reader =>
  (args) => ({ reads: parse(args, valued).operands });
const writesOption =
  (names: string, valued = ''): Reader =>
  (args) => ({ writes: given(parse(args, `${names} ${valued}`), names) });

function copies(sourcesAre: 'writes' | 'reads' | undefined, valued = ''): Reader {
  return (args) => {
    const parsed = parse(args, `t target-directory S suffix ${valued}`);
    const [named] = given(parsed, 't target-directory');
    const [target, sources] = named
      ? [`${named}/`, parsed.operands]
      : [parsed.operands.at(-1), parsed.operands.slice(0, -1)];
    return target && sources.length > 0
      ? { copies: { sources, target }, ...(sourcesAre && { [sourcesAre]: sources }) }
      : {};
  };
}

/** `sed -i` and `perl -i`. Unless an option gives the program, the first operand does. */
function editsInPlace(programOptions: string, valued: string, attached: string): Reader {
  return (args) => {
    // BSD's sed takes the backup suffix as a word of its own.
    const words = args.filter((word, index) => !(args[index - 1] === '-i' && /^(\.\w+)?$/.test(word)));
    const parsed = parse(words, `${programOptions} ${valued}`, attached);
    const files = parsed.operands.slice(given(parsed, programOptions).length > 0 ? 0 : 1);
    return given(parsed, 'i in-place').length > 0 ? { writes: files } : {};
  };
}

const move = copies('writes');

function git(args: readonly string[]): FileOperands {
  const leading = leadingOptions(args, '-C -c');
  const [subcommand, ...rest] = leading.rest;
  const folder = valuesOf(leading, '-C').at(-1);
  if (given(parse(rest), 'n dry-run cached').length > 0) return {};
  return subcommand === 'mv' ? { ...move(rest), folder } : subcommand === 'rm' ? { ...writesAll()(rest), folder } : {};
}

const READERS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    'rm unlink tee sponge': writesAll(),
    shred: writesAll('n s'),
    touch: writesAll('d r t'),
    truncate: writesAll('s r size reference'),
    chmod: (args) => ({ writes: args.filter((word) => !/^(--\w.*|-[Rvcf]+)$/.test(word)).slice(1) }),
    cp: copies('reads'),
    mv: move,
    'ln install': copies(undefined, 'm o g'),
    rsync: copies(undefined, 'e exclude include'),
    'sed gsed': editsInPlace('e f expression file', 'l', 'i'),
    'perl ruby': editsInPlace('e E', '', 'iMmIrxF'),
    'awk gawk': (args) => (args.includes('inplace') ? { writes: parse(args, 'i v F').operands.slice(1) } : {}),
    patch: (args) => ({ writes: parse(args, 'p i o d').operands.slice(0, 1) }),
    dd: (args) => ({ writes: args.flatMap((word) => /^of=(.+)/s.exec(word)?.[1] ?? []) }),
    sort: writesOption('o output', 'k t'),
    curl: writesOption('o output', 'H d X u A w F e b m'),
    wget: writesOption('O output-document'),
    'cat tac nl less more base64 strings xxd od': readsAll(),
    'head tail': readsAll('n c'),
    git,
  }).flatMap(([programs, reader]) => programs.split(' ').map((program) => [program, reader] as const)),
);

/** The files that a unified diff changes, as `git apply` and `patch -p1` read it. */
function patchedBy(diff: string): string[] {
  return [...diff.matchAll(/^(?:---|\+\+\+) [ab]\/([^\t\r\n]+)/gm)].map(([, path = '']) => path);
}

/** `input` is its standard input, where the command line spells it out. */
export function fileOperandsOf([program = '', ...args]: readonly string[], input = ''): FileOperands {
  const name = nameOf(program);
  const operands = READERS.get(name)?.(args) ?? {};
  const applies = name === 'patch' || (name === 'git' && args.includes('apply'));
  if (!applies) return operands;
  const isCheck = args.some((word) => /^--(check|stat|dry-run)$/.test(word));
  return isCheck ? {} : { ...operands, writes: [...(operands.writes ?? []), ...patchedBy(input)] };
}
