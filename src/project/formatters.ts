// Finds a repository's formatters, and how they lay out JSON. Their configs are read as text, and never run.
import { minimatch } from 'minimatch';
import type { Snapshot } from '../model/snapshot.ts';
import { hasFile } from '../repo/listing.ts';
import { isRecord } from '../util/collections.ts';
import { indentOf, type JsonStyle } from '../util/json-layout.ts';
import { jsonValue, parseJson } from '../util/json-tree.ts';
import type { SourceFile } from '../util/source-file.ts';
import { parseYaml } from '../util/yaml.ts';

/** Configs that keep a formatter out of the folder in which they lie, by file name. */
export const OPT_OUTS = {
  // Prettier's JSON parser takes every file for one with the pragma, so another parser has to look for it.
  '.prettierrc': { parser: 'yaml', requirePragma: true },
  '.oxfmtrc.json': { ignorePatterns: ['*'] },
  'biome.json': { root: false, formatter: { enabled: false } },
} as const;

export interface Formatter {
  /** Absent where it would not heed one. */
  readonly optOut?: keyof typeof OPT_OUTS | undefined;
  /** The comments `NAME-start` and `NAME-end` keep it out of a part of a Markdown file. */
  readonly markdownIgnore?: string;
  /** Absent where it leaves JSON alone. */
  readonly styleOf?: ((path: string) => JsonStyle) | undefined;
}

type Options = Readonly<Record<string, unknown>>;

interface Project {
  /** The first of these files that the root has. */
  find(names: readonly string[]): Promise<SourceFile | undefined>;
  readonly manifest: Options;
  /** The indentation of its own JSON, which stands in for a config that is code or lies in a package. */
  readonly seen: Options;
  readonly editorconfig: string;
}

const SCRIPT_TYPES = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'];
const PRETTIER_CONFIGS = [
  '.prettierrc',
  ...['json', 'yaml', 'yml', 'json5', 'toml', ...SCRIPT_TYPES].map((type) => `.prettierrc.${type}`),
  ...SCRIPT_TYPES.map((type) => `prettier.config.${type}`),
];
const WIDEST_INDENT = 24;

function optionsAt(value: unknown, ...keys: string[]): Options {
  const found = keys.reduce((each, key) => (isRecord(each) ? each[key] : undefined), value);
  return isRecord(found) ? found : {};
}

/** Undefined where the file is code, or names a shared config. */
function dataOf(file: SourceFile | undefined): Options | undefined {
  if (!file) return {};
  const { tree, errors } = parseJson(file, 'jsonc');
  const isJson = tree && errors.length === 0;
  const yaml = !isJson && /(rc|ya?ml|json5)$/.test(file.path) ? parseYaml(file.text, file.path, 'core') : undefined;
  const data: unknown = isJson ? jsonValue(tree) : yaml?.errors.length === 0 && yaml.toJS();
  return isRecord(data) ? data : undefined;
}

/** The options that code or TOML spells out, up to its overrides. */
function literalsOf(text: string): Options {
  const general = text.replace(/^\s*(\/\/|#).*|\boverrides\b[\s\S]*/gm, '');
  const pairs = general.matchAll(/\b(\w+)["']?\s*[:=]\s*(?:(\d{1,4}|true|false)\b|["'](\w+)["'])/g);
  return Object.fromEntries(
    [...pairs].map(([, key, literal, word]) => [key, word ?? (Number(literal) || literal === 'true')]),
  );
}

function matches(path: string, globs: unknown): boolean {
  const options = { dot: true, matchBase: true, nonegate: true, noext: true, braceExpandMax: 100 };
  // Matching can take exponential time in the number of stars.
  const isUsable = (glob: unknown): glob is string =>
    typeof glob === 'string' && glob.length < 500 && glob.split('*').length < 10;
  return [globs].flat().some((glob) => isUsable(glob) && minimatch(path, glob.replace(/^\.?\//, ''), options));
}

function overridesFor(path: string, { overrides }: Options): Options[] {
  return (Array.isArray(overrides) ? overrides : [])
    .filter(isRecord)
    .filter((each) => matches(path, each.files ?? each.includes ?? each.include) && !matches(path, each.excludeFiles));
}

function editorOptions(text: string, path: string): Options {
  const values: Record<string, string> = {};
  let applies = false;
  for (const line of text.split('\n').map((each) => each.trim())) {
    const [key = '', value] = line.toLowerCase().split('=', 2);
    if (line.startsWith('[')) applies = matches(path, line.slice(1, -1));
    else if (applies && value) values[key.trim()] = value.trim();
  }
  return {
    indentStyle: values.indent_style,
    indentWidth: Number(values.indent_size) || Number(values.tab_width),
    lineWidth: Number(values.max_line_length),
  };
}

/** Later layers win. Each may use any formatter's names for the options. */
function styleFrom(layers: readonly Options[], rest: Partial<JsonStyle> = {}): JsonStyle {
  const style = { useTabs: false, indentWidth: 2, lineWidth: 80, hasTrailingCommas: false, fillsNumbers: true };
  for (const { useTabs, indentStyle, tabWidth, indentWidth = tabWidth, printWidth, lineWidth = printWidth } of layers) {
    if (typeof useTabs === 'boolean') style.useTabs = useTabs;
    if (indentStyle === 'tab' || indentStyle === 'space') style.useTabs = indentStyle === 'tab';
    if (Number(indentWidth) >= 1) style.indentWidth = Math.min(Number(indentWidth), WIDEST_INDENT);
    if (Number(lineWidth) >= 1) style.lineWidth = Number(lineWidth);
  }
  return { ...style, ...rest };
}

function versionOf({ manifest }: Project, name: string): unknown {
  return optionsAt(manifest, 'devDependencies')[name] ?? optionsAt(manifest, 'dependencies')[name];
}

/** The arguments with which the package's scripts run a program. */
function usesOf({ manifest }: Project, program: string): string[] {
  const scripts = Object.values(optionsAt(manifest, 'scripts')).join('\n');
  return [...scripts.matchAll(new RegExp(`(?<![\\w.-])${program}(?:@\\S+)? ([^&|;\\n]*)`, 'g'))].map(
    ([, args = '']) => args,
  );
}

/** Prettier and oxfmt, which takes the same options. */
async function prettierLike(
  project: Project,
  program: string,
  configs: readonly string[],
  lineWidth: number,
  optOut: Formatter['optOut'],
): Promise<Formatter | undefined> {
  const uses = usesOf(project, program);
  // A config that is given by name switches off those in folders.
  const named = uses.flatMap((args) => /--config[= ]["']?(?:\.\/)?([^\s"']+)/.exec(args)?.[1] ?? []);
  const file = await project.find([...named, ...configs]);
  const inline = named.length > 0 ? undefined : project.manifest[program];
  if (!file && !inline && !versionOf(project, program) && uses.length === 0) return undefined;
  const data = inline ? (isRecord(inline) ? inline : undefined) : dataOf(file);
  const isOld = program === 'prettier' && /^\D*[12]\./.test(String(versionOf(project, program)));
  return {
    optOut: named.length > 0 ? undefined : optOut,
    markdownIgnore: 'prettier-ignore',
    styleOf(path) {
      const own = data
        ? [data, ...overridesFor(path, data).map((each) => optionsAt(each, 'options'))]
        : [project.seen, literalsOf(file?.text ?? '')];
      const hasTrailingCommas =
        path.endsWith('.jsonc') && !isOld && own.findLast((each) => each.trailingComma)?.trailingComma !== 'none';
      return styleFrom([{ lineWidth }, editorOptions(project.editorconfig, path), ...own], { hasTrailingCommas });
    },
  };
}

async function biome(project: Project): Promise<Formatter | undefined> {
  const file = await project.find(['biome.json', 'biome.jsonc', '.biome.json', '.biome.jsonc']);
  const version = versionOf(project, '@biomejs/biome');
  const data = dataOf(file) ?? {};
  const sections = (each: Options): Options[] => [optionsAt(each, 'formatter'), optionsAt(each, 'json', 'formatter')];
  const last = (layers: Options[], key: string): unknown => layers.findLast((each) => key in each)?.[key];
  if ((!file && !version) || last(sections(data), 'enabled') === false) return undefined;
  // Biome 1 reads no config in a folder, and .editorconfig only when it is told to.
  const isOld = /^\D*1\./.test(String(version)) || /\/1\.\d+\.\d+\//.test(String(data.$schema));
  const usesEditorconfig = last(sections(data), 'useEditorconfig') ?? !isOld;
  return {
    optOut: isOld ? undefined : 'biome.json',
    styleOf(path) {
      const own = [data, ...overridesFor(path, data)].flatMap(sections);
      const editor = usesEditorconfig ? editorOptions(project.editorconfig, path) : {};
      const layers = [{ useTabs: true }, editor, data.extends ? project.seen : {}, ...own];
      return styleFrom(layers, last(own, 'expand') === 'always' ? { lineWidth: 0, fillsNumbers: false } : {});
    },
  };
}

/** It has no `optOut`, since it fails on a config in a folder that leaves it no file to format. */
async function dprint(project: Project): Promise<Formatter | undefined> {
  const file = await project.find(['dprint.json', 'dprint.jsonc', '.dprint.json', '.dprint.jsonc']);
  if (!file) return undefined;
  const data = dataOf(file) ?? {};
  const json = optionsAt(data, 'json');
  const layers = [{ lineWidth: 120 }, data.extends ? project.seen : {}, data, json];
  const styleOf = (path: string): JsonStyle =>
    styleFrom(layers, {
      fillsNumbers: false,
      hasTrailingCommas: json.trailingCommas === 'jsonc' && path.endsWith('.jsonc'),
    });
  const formatsJson = data.extends || String(data.plugins).includes('json');
  return { markdownIgnore: 'dprint-ignore', styleOf: formatsJson ? styleOf : undefined };
}

/** Those that are set up at the root. One that is chosen for JSON comes before Prettier, which often stays for the rest. */
export async function findFormatters(snapshot: Snapshot): Promise<Formatter[]> {
  const find = async (names: readonly string[]): Promise<SourceFile | undefined> => {
    const path = names.find((name) => hasFile(snapshot.files, name));
    return path === undefined ? undefined : { path, text: (await snapshot.read(path)) ?? '' };
  };
  const indent = indentOf((await find(['package.json', 'tsconfig.json']))?.text ?? '');
  const project: Project = {
    find,
    manifest: dataOf(await find(['package.json'])) ?? {},
    seen: indent === '\t' ? { useTabs: true } : indent ? { useTabs: false, indentWidth: indent.length } : {},
    editorconfig: (await find(['.editorconfig']))?.text ?? '',
  };
  const found = await Promise.all([
    biome(project),
    dprint(project),
    prettierLike(project, 'oxfmt', ['.oxfmtrc.json', '.oxfmtrc.jsonc', 'oxfmt.config.ts'], 100, '.oxfmtrc.json'),
    prettierLike(project, 'prettier', PRETTIER_CONFIGS, 80, '.prettierrc'),
  ]);
  return found.filter((each) => each !== undefined);
}
