// Tells whether a source file has nothing to run: only types, literal constants, imports and comments.
// This is no parser. It knows a few forms for each language, and whatever else it meets counts as code.
import { extensionOf, nameOf } from '../util/paths.ts';

interface Language {
  /** Matches a comment or a string. A string that could contain code is left unmatched, and so counts as code. */
  readonly noise: RegExp;
  /** Matches one top-level statement, on one line, with each string written as `0`. */
  readonly inert: RegExp;
}

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?\*/`;
/** Numbers, strings, and lists and maps of them. A name may only be a key. */
const LITERAL = String.raw`(?:[-+*\s,:[\]{}]|=>|\b\d[\w.]*(?![\w.])|\b(?:true|false|null|nil|undefined|True|False|None)\b(?!:)|\b[A-Za-z_]\w*(?=:))+`;
/** A type's body with no call, method or assignment. */
const FIELDS = String.raw`\{[^()=]*\}`;

function language(noise: string, forms: readonly string[]): Language {
  return { noise: new RegExp(noise, 'g'), inert: new RegExp(`^(?:${forms.join('|')})$`) };
}

const SCRIPT = language(`${SLASH_COMMENT}|${QUOTED}|\`[^\`$\\\\]*\``, [
  String.raw`import [\w$\s,{}*]+ from 0`,
  String.raw`export (?:type )?(?:\*(?: as \w+)?|\{[\w$\s,]*\})(?: from 0)?`,
  String.raw`(?:export )?(?:type \w+ ?[=<]|declare \w)[^\x60]*`,
  String.raw`(?:export )?(?:default )?interface \w[^\x60]*\}`,
  String.raw`(?:export )?(?:const )?enum \w+ ?\{(?:[\w\s,]|= ?-?\d)*\}`,
  String.raw`(?:export )?const \w+(?: ?:[^=()]+)? ?=${LITERAL}(?:as const)?`,
]);
const PYTHON = language(String.raw`#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|${QUOTED}`, [
  '0|pass',
  String.raw`from [\w.]+ import [\w\s,()*]+|import [\w\s,.]+`,
  String.raw`\w+(?: ?:[\w\s,.|[\]]+)? ?=(?:${LITERAL}| ?\(${LITERAL}\))`,
  String.raw`\w+: [\w\s,.|[\]]+`,
  String.raw`class \w+\((?:\w+\.)?(?:TypedDict|NamedTuple|(?:Int|Str)?Enum|str, Enum)(?:, total=False)?\):`,
]);
const GO = language(`${SLASH_COMMENT}|${QUOTED}|\`[^\`]*\``, [
  String.raw`package \w+`,
  // A blank import is there to run a package's `init`.
  String.raw`import (?!.*\b_ )[\w\s.()]+`,
  // The compiler lets neither a type nor a constant run anything.
  '(?:type|const) .*',
]);
const RUST = language(String.raw`${SLASH_COMMENT}|"(?:\\.|[^"\\])*"|#\[derive\([\w\s,:]*\)\]`, [
  String.raw`(?:pub(?:\(\w+\))? )?(?:use [\w\s:,{}*]+|mod \w+|type [^{}!]+|(?:struct|enum) [\w\s<>,]+${FIELDS}|const \w+:[^=]+=${LITERAL})`,
]);
const JVM = language(`${SLASH_COMMENT}|(?!"[^"\\n]*\\$)(?:${QUOTED})`, [
  String.raw`(?:package|import|using|namespace) (?:static )?[\w.*]+`,
  // An annotation can make an interface into a query or a client, so one with any counts as code.
  String.raw`(?:(?:public|internal|sealed) )*interface [\w\s<>,.:]+\{(?:[^{}=@[]|\[\]|\{ get;(?: set;)? \})*\}`,
  String.raw`(?:(?:public|internal) )?enum (?:class )?\w+ ?\{(?:[\w\s,;]|= ?-?\d)*\}`,
  String.raw`const val \w+(?:: \w+)? =${LITERAL}`,
]);
const RUBY = language(`#.*|(?!"[^"\\n]*#[{$@])(?:${QUOTED})`, [
  String.raw`module [\w:]+|end|[A-Z]\w* =${LITERAL}(?:\.freeze)?`,
]);

const LANGUAGES = new Map<string, Language>([
  ...['ts', 'tsx', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs'].map((extension) => [extension, SCRIPT] as const),
  ...['java', 'kt', 'cs'].map((extension) => [extension, JVM] as const),
  ['py', PYTHON],
  ['go', GO],
  ['rs', RUST],
  ['rb', RUBY],
]);

/** A longer file counts as code, which bounds the time that matching takes. */
const MOST_CHARACTERS = 50_000;
/** Settings are constants too, but they decide how the program or a tool behaves. */
const SETTINGS = /(^|[/._-])(conf|configs?|settings|env)([/._-]|$)|(^|\/)\./i;

export function mayBeDeclarations(path: string): boolean {
  return LANGUAGES.has(extensionOf(nameOf(path))) && !SETTINGS.test(path);
}

/** The top-level statements, each on one line. Undefined where the brackets do not pair. */
function statementsOf(code: string): string[] | undefined {
  const statements: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of code.matchAll(/[()[\]{};\n]|$/g)) {
    if (/[([{]/.test(mark)) depth++;
    else if (/[)\]}]/.test(mark)) depth--;
    else if (depth === 0) {
      const statement = code.slice(start, index).replace(/\s+/g, ' ').trim();
      const next = /\S/.exec(code.slice(index, index + 80))?.[0] ?? '';
      const opensBody = next === '{' && /^[\w ]*\b(interface|enum|struct) [^{]*$/.test(statement);
      const isContinued = opensBody || /[=|&,<]$/.test(statement) || /[|&?:>]/.test(next);
      if (mark === '\n' && isContinued) continue;
      if (statement !== '') statements.push(statement);
      start = index + 1;
    }
    if (depth < 0) return undefined;
  }
  return depth === 0 ? statements : undefined;
}

export function hasNothingToRun(path: string, text: string): boolean {
  const syntax = LANGUAGES.get(extensionOf(nameOf(path)));
  if (!syntax || !mayBeDeclarations(path) || text.length > MOST_CHARACTERS) return false;
  // These comments are run or compiled.
  if (/^#!|^\/\/go:(generate|linkname)|^import "C"/m.test(text)) return false;
  const code = text.replace(syntax.noise, (match) => (/^["'`]/.test(match) ? '0' : ' '));
  const statements = statementsOf(code);
  // Any other empty file is there to be filled with code.
  if (statements?.length === 0) return nameOf(path) === '__init__.py';
  return statements?.every((statement) => syntax.inert.test(statement)) ?? false;
}
