// mise's tasks, which are defined in its TOML file or are scripts in a folder beside it.

import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { filesIn } from '../../repo/listing.ts';
import { commandLine } from '../../shell/word.ts';
import { allOptions, hasOption, leadingOptions } from '../../shell/wrappers.ts';
import { getOrCreate } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { joinPath, parentOf } from '../../util/paths.ts';
import { programOf } from './classify.ts';
import { fieldsOf, textsIn } from './recipe-formats.ts';
import { type Body, isOwnFile, type Runner, relativeFolder, type Task, type TaskFiles, unreadBody } from './runner.ts';

const CONFIG_FILES = ['mise.toml', '.mise.toml'];
const TASK_FOLDERS = ['mise-tasks', '.mise-tasks', 'mise/tasks', '.mise/tasks', '.config/mise/tasks'];
const VALUED_OPTIONS = '-C --cd -E --env -j --jobs -o --output -t --tool';

interface MiseTask {
  /** The tasks that run before or after it. A `*` is any text. */
  readonly needs: readonly string[];
  readonly lines: readonly string[];
  readonly folder?: string | undefined;
}

async function parseMise(text: string, path: string): Promise<Map<string, MiseTask>> {
  const { getStaticTOMLValue, parseTOML } = await import('toml-eslint-parser');
  let value: unknown;
  try {
    value = getStaticTOMLValue(parseTOML(text));
  } catch {
    throw new PermsError(`${path} is not valid TOML`);
  }
  const tasks = new Map<string, MiseTask>();
  for (const [name, task] of Object.entries(fieldsOf(fieldsOf(value).tasks))) {
    const { run, file, depends, depends_post, dir, alias } = fieldsOf(task);
    const steps = [typeof task === 'string' || Array.isArray(task) ? task : [], run, depends, depends_post].flat();
    const named = steps.flatMap((step) => textsIn(fieldsOf(step).task, fieldsOf(step).tasks));
    tasks.set(name, {
      needs: [...textsIn(depends, depends_post), ...named],
      lines: textsIn(task, run, file),
      folder: textsIn(dir)[0]?.replace(/^\{\{ *config_root *\}\}\/?/, './'),
    });
    for (const each of textsIn(alias)) tasks.set(each, { needs: [name], lines: [] });
  }
  return tasks;
}

/** A script's header, as in `#MISE depends=["lint:*"]`. */
function parseNeeds(text: string): string[] {
  const lists = text.match(/^(#|\/\/) ?\[?MISE\]? depends(_post)? *=.*/gim) ?? [];
  return lists.flatMap((list) => [...list.matchAll(/["']([^"']+)["']/g)].map(([, name]) => name as string));
}

async function tasksOf(files: TaskFiles, config: string): Promise<Map<string, MiseTask> | PermsError> {
  const written = await files.parse(config, parseMise);
  if (written instanceof PermsError) return written;
  const tasks = new Map(written);
  for (const folder of TASK_FOLDERS.map((each) => joinPath(parentOf(config), each))) {
    for (const path of filesIn(files.snapshot.files, folder)) {
      const needs = await files.parse(path, parseNeeds);
      if (needs instanceof PermsError) return needs;
      const name = path.slice(folder.length + 1).replace(/\/_default$|\.\w+$/, '');
      const lines = [commandLine([joinPath(files.snapshot.root, path)])];
      getOrCreate(tasks, name.replaceAll('/', ':'), () => ({ needs: needs ?? [], lines }));
    }
  }
  return tasks;
}

export const miseTasks: Runner = {
  async list(files, folder): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const file of CONFIG_FILES.flatMap((name) => files.named(name)).filter((path) => isOwnFile(folder, path))) {
      const found = await tasksOf(files, file);
      if (found instanceof PermsError) continue;
      const path = relativeFolder(folder, file);
      for (const name of found.keys()) {
        const here = [['run'], ['r'], []].map((verb) => commandLine(['mise', ...verb, name]));
        tasks.push({ name, file, invocations: path === '' ? here : here.map((line) => `cd ${path} && ${line}`) });
      }
    }
    return tasks;
  },

  async resolve(files, [word, ...args], from): Promise<Body[]> {
    const file = programOf(word) === 'mise' ? files.nearest(from, CONFIG_FILES) : undefined;
    if (file === undefined || hasOption(leadingOptions(args.slice(1)), '-n --dry-run')) return [];
    const tasks = await tasksOf(files, file);
    if (tasks instanceof PermsError) return [unreadBody(file, tasks)];
    const { rest } = allOptions(args, VALUED_OPTIONS);
    const calls = (/^(run|r)$/.test(rest[0] ?? '') ? rest.slice(1) : rest).join('\0').split('\0:::\0');
    return calls.flatMap((call) => {
      const [pattern = '', ...passed] = call.split('\0');
      const wildcard = starPattern(pattern || 'default');
      return [...tasks]
        .filter(([name]) => matchesWildcard(wildcard, name))
        .map(([name, { needs, lines, folder }]): Body => {
          // mise adds the arguments to the last line, unless the task puts them into a template or a variable.
          const isTemplate = passed.length > 0 && lines.some((line) => /\{\{|usage_/.test(line));
          const last = lines.slice(-1).map((line) => `${line.trimEnd()} ${commandLine(passed)}`);
          return {
            name,
            file,
            folder: files.locate(parentOf(file), folder ?? '.') ?? parentOf(file),
            lines: [
              ...needs.map((need) => commandLine(['mise', 'run', ...need.split(' ')])),
              ...lines.slice(0, -1),
              ...last,
            ],
            unread: isTemplate ? `${name} puts its arguments into a template` : undefined,
          };
        });
    });
  },
};
