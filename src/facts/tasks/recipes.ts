// The runners for Make, just, Task and Composer, which differ only in their entry in `TOOLS`.
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { commandLine, shellQuote } from '../../shell/word.ts';
import { allOptions, hasOption, valuesOf } from '../../shell/wrappers.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { joinPath, parentOf } from '../../util/paths.ts';
import { programOf } from './classify.ts';
import {
  expand,
  MAKE_VARIABLE,
  parseComposer,
  parseJustfile,
  parseMakefile,
  parseTaskfile,
  type Recipes,
} from './recipe-formats.ts';
import { type Body, isOwnFile, type Runner, relativeFolder, type Task, type TaskFiles, unreadBody } from './runner.ts';

interface Tool {
  readonly program: string;
  readonly names: readonly string[];
  readonly parse: (text: string, path: string) => Recipes | Promise<Recipes>;
  readonly variable: RegExp;
  readonly folderOptions: string;
  readonly fileOptions: string;
  /** Options with which it runs no recipe. */
  readonly noRunOptions: string;
  /** Other words that may come before a recipe's name. */
  readonly verbs?: readonly string[];
  /** The recipes that run for these operands. */
  readonly goals: (operands: readonly string[], file: Recipes) => readonly string[];
}

function firstOf({ recipes }: Recipes): string[] {
  return [...recipes.keys()].filter((name) => !name.includes('%')).slice(0, 1);
}

const TOOLS: readonly Tool[] = [
  {
    program: 'make',
    names: ['GNUmakefile', 'makefile', 'Makefile'],
    parse: parseMakefile,
    variable: MAKE_VARIABLE,
    folderOptions: '-C --directory',
    fileOptions: '-f --file --makefile',
    noRunOptions: '-n --dry-run --just-print -q --help --version',
    goals: (operands, file) => {
      const named = operands.filter((word) => !/^\d+$/.test(word));
      return named.length > 0 ? named : (file.variables.get('.DEFAULT_GOAL')?.split(' ') ?? firstOf(file));
    },
  },
  {
    program: 'just',
    names: ['justfile', 'Justfile', '.justfile'],
    parse: parseJustfile,
    variable: /\{\{ *([\w-]+) *\}\}/g,
    folderOptions: '-d --working-directory',
    fileOptions: '-f --justfile',
    noRunOptions: '-n --dry-run -l --list -s --show --summary --fmt --help --version',
    goals: (operands, file) => (operands.length > 0 ? operands : firstOf(file)),
  },
  {
    program: 'task',
    names: ['Taskfile.yml', 'taskfile.yml', 'Taskfile.yaml', 'taskfile.yaml', 'Taskfile.dist.yml'],
    parse: parseTaskfile,
    variable: /\{\{ *\.(\w+) *\}\}/g,
    folderOptions: '-d --dir',
    fileOptions: '-t --taskfile',
    noRunOptions: '-n --dry -l --list -a --list-all --summary --help --version',
    goals: (operands) => (operands.length > 0 ? operands : ['default']),
  },
  {
    program: 'composer',
    names: ['composer.json'],
    parse: parseComposer,
    variable: /(?!)/g,
    folderOptions: '-d --working-dir',
    fileOptions: '',
    noRunOptions: '--no-scripts --dry-run -l --list --help',
    verbs: ['run', 'run-script'],
    goals: (operands) => {
      const name = operands.find((word) => !/^run(-script)?$/.test(word));
      return name === undefined ? [] : [`pre-${name}-cmd`, name, `post-${name}-cmd`];
    },
  },
];

const loaded = cachedFor((_: TaskFiles) => new Map<string, Promise<Recipes | PermsError>>());

/** A file's recipes, with those of the files that it includes. */
function load(files: TaskFiles, tool: Tool, path: string): Promise<Recipes | PermsError> {
  return getOrCreate(loaded(files), `${tool.program} ${path}`, async () => {
    const all: Recipes = { recipes: new Map(), variables: new Map(), includes: [] };
    const prefixes = new Map([[path, '']]);
    for (const [each, prefix] of prefixes) {
      const file = await files.parse(each, tool.parse);
      if (file instanceof PermsError) return file;
      for (const [name, value] of file?.variables ?? []) getOrCreate(all.variables, name, () => value);
      for (const [name, { needs, lines, folder }] of file?.recipes ?? []) {
        const before = all.recipes.get(prefix + name);
        all.recipes.set(prefix + name, {
          needs: [...(before?.needs ?? []), ...needs.map((need) => (need[0] === ':' ? need.slice(1) : prefix + need))],
          lines: [...(before?.lines ?? []), ...lines],
          folder,
        });
      }
      for (const include of file?.includes ?? []) {
        const target = files.locate(parentOf(tool.program === 'make' ? path : each), include.path) ?? '';
        const wildcard = starPattern(target);
        const found = target.includes('*')
          ? files.snapshot.files.filter((one) => matchesWildcard(wildcard, one))
          : [target];
        for (const one of found) if (files.has(one) && !prefixes.has(one)) prefixes.set(one, prefix + include.prefix);
      }
    }
    return all;
  });
}

const patternsOf = cachedFor(({ recipes }: Recipes) => [...recipes.keys()].filter((name) => name.includes('%')));

function runnerOf(tool: Tool): Runner {
  const { program, names, folderOptions, fileOptions } = tool;
  return {
    async list(files, folder): Promise<Task[]> {
      const tasks: Task[] = [];
      for (const file of names.flatMap((name) => files.named(name)).filter((path) => isOwnFile(folder, path))) {
        const found = await load(files, tool, file);
        if (found instanceof PermsError) continue;
        const relative = relativeFolder(folder, file);
        for (const name of [...found.recipes.keys()].filter((each) => !/[%$]/.test(each))) {
          const here = [[], ...(tool.verbs ?? []).map((verb) => [verb])].map((verb) =>
            commandLine([program, ...verb, name]),
          );
          const there = [
            ...here.map((line) => `cd ${relative} && ${line}`),
            `${program} ${folderOptions.split(' ')[0]} ${relative} ${shellQuote(name)}`,
          ];
          tasks.push({ name, file, invocations: relative === '' ? here : there });
        }
      }
      return tasks;
    },

    async resolve(files, [word, ...args], from): Promise<Body[]> {
      if (programOf(word) !== program) return [];
      const parsed = allOptions(args, `${folderOptions} ${fileOptions}`);
      const start = files.locate(from, valuesOf(parsed, folderOptions).at(-1) ?? '.');
      if (start === undefined || hasOption(parsed, tool.noRunOptions)) return [];
      const named = valuesOf(parsed, fileOptions).at(-1);
      const isMake = program === 'make';
      const usual = isMake
        ? names.map((name) => joinPath(start, name)).find((path) => files.has(path))
        : files.nearest(start, names);
      const file = named === undefined ? usual : files.locate(start, named);
      if (file === undefined || !files.has(file)) return [];
      const found = await load(files, tool, file);
      if (found instanceof PermsError) return [unreadBody(file, found)];
      const folder = isMake ? start : parentOf(file);
      const settings = parsed.rest.filter((each) => each.includes('='));
      const given = new Map(
        settings.map((each) => [each.slice(0, each.indexOf('=')), each.slice(each.indexOf('=') + 1)]),
      );
      const filled = (text: string): string =>
        expand(
          text,
          tool.variable,
          (name) => given.get(name) ?? found.variables.get(name) ?? (name === 'MAKE' ? 'make' : undefined),
        );
      const sameToolAndFile = [program, fileOptions.split(' ')[0] ?? '', joinPath(files.snapshot.root, file)];
      const operands = parsed.rest.filter((each) => !each.includes('='));
      return tool.goals(operands, found).flatMap((name): Body | [] => {
        const key = found.recipes.has(name)
          ? name
          : patternsOf(found).find((each) => matchesWildcard(starPattern(each.replace('%', '*')), name));
        const recipe = found.recipes.get(key ?? name);
        if (!recipe) return [];
        const needs = recipe.needs.flatMap((need) => filled(need).match(/[^\s|]+/g) ?? []);
        const lines = recipe.lines.map((line) => filled(line).replace(/^[\s@+-]+/, ''));
        const calls = needs.map((need) => commandLine([...sameToolAndFile, need, ...settings]));
        // What is left of Make's own variables must not read as a command substitution.
        const own = isMake ? lines.map((line) => line.replace(MAKE_VARIABLE, '$$$1').replaceAll('$$', '$')) : lines;
        return {
          name,
          file,
          folder: files.locate(folder, filled(recipe.folder ?? '.')) ?? folder,
          lines: [...calls, ...own],
        };
      });
    },
  };
}

export const recipeRunners: readonly Runner[] = TOOLS.map(runnerOf);
