// Script files: shell, and the literal commands that JavaScript and Python hand to an exec call.
import { WRAPPER_SCRIPTS } from '../../catalog/daily-commands.ts';
import { UNREAD_RUNNERS } from '../../catalog/launchers.ts';
import { commandLine, shellQuote } from '../../shell/word.ts';
import { leadingOptions } from '../../shell/wrappers.ts';
import { PermsError } from '../../util/errors.ts';
import { relativeInside } from '../../util/paths.ts';
import { programOf } from './classify.ts';
import { type Body, isOwnFile, type Runner, type Task, unreadBody } from './runner.ts';

const SHELL = /^((ba|z|da|k)?sh|source|\.|eval)$/;
const INTERPRETER = /^(node|tsx|ts-node|zx|vite-node|jiti|deno)$/;
const STRING = String.raw`'[^'\n]{0,2000}'|"[^"\n]{0,2000}"|\x60[^\x60]{0,2000}\x60`;
const EXEC = '(?:exec|spawn|execa)(?:File|Command|Async)?(?:Sync)?|system|[pP]open|run|call|check_call|check_output';
const EXEC_CALL = new RegExp(
  String.raw`\b(?:${EXEC})\(\s*((?:[\s,[]{0,200}f?(?:${STRING})){1,50})|(?<![\w\x60])\$(\x60[^\x60]{0,2000}\x60)`,
  'g',
);

function execCommands(text: string): string[] {
  const code = text.replace(/^[ \t]*(\/\/|#|\*).*/gm, '');
  return [...code.matchAll(EXEC_CALL)].map(([, call, template]) => {
    const strings = (call ?? template)?.match(new RegExp(STRING, 'g')) ?? [];
    const [first = '', ...others] = strings.map((string) => string.slice(1, -1));
    return `${first} ${commandLine(others)}`;
  });
}

function parseProgram(text: string, path: string): { isShell: boolean; text: string; calls: string[] } {
  const shebang = /^#!.*/.exec(text)?.[0] ?? '';
  const isCode = /\.([cm]?[jt]s|py)$/.test(path) || /node|python|zx/.test(shebang);
  const isShell = /\.(ba|z)?sh$/.test(path) || /sh\b/.test(shebang);
  return { isShell, text: isCode ? '' : text, calls: isCode ? execCommands(text) : [] };
}

export const programFiles: Runner = {
  async list(files, folder): Promise<Task[]> {
    const tasks: Task[] = [];
    const all = files.snapshot.files;
    for (const file of all.filter((path) => path.endsWith('sh') || /bin\/|scripts?\//.test(path))) {
      const isNamed = /\.(ba|z)?sh$/.test(file);
      if (!(isNamed || /(^|\/)(bin|scripts?)\/[\w-]+$/.test(file)) || !isOwnFile(folder, file)) continue;
      const program = isNamed ? undefined : await files.parse(file, parseProgram);
      if (!isNamed && (program instanceof PermsError || !program?.isShell)) continue;
      const name = relativeInside(folder, file) ?? file;
      const [plain, dotted] = [shellQuote(name), shellQuote(`./${name}`)];
      const byShell = ['sh', 'bash'].flatMap((shell) => [`${shell} ${plain}`, `${shell} ${dotted}`]);
      tasks.push({ name, file, invocations: [dotted, ...byShell, ...(name.includes('/') ? [plain] : [])] });
    }
    return tasks;
  },

  async resolve(files, argv, folder): Promise<Body[]> {
    const program = programOf(argv[0]);
    // `mvnw` and `gradlew` are generated to fetch the build tool, so they count as that tool and not as a task.
    if (Object.values(WRAPPER_SCRIPTS).includes(program)) return [];
    if (UNREAD_RUNNERS.has(program))
      return [unreadBody(program, new PermsError(`the tasks of ${program} are not read`))];
    const byShell = SHELL.test(program);
    const { options, rest } = leadingOptions(argv.slice(1), '-o -eo -euo -r --require --import --loader');
    if (byShell && options.some(([name]) => name === '-n')) return [];
    if (program === 'eval') return [{ name: '', file: '', folder, lines: [argv.slice(1).join(' ')] }];
    if (byShell && options.some(([name]) => /^-\w*c$/.test(name))) {
      return [{ name: '', file: '', folder, lines: rest.slice(0, 1) }];
    }
    const isInterpreted = INTERPRETER.test(program);
    if (isInterpreted && options.some(([name]) => /^(-c|--check)$/.test(name))) return [];
    const word = byShell || isInterpreted ? rest.find((each) => each !== 'run' && !each.startsWith('-')) : argv[0];
    // As in `curl … | sh`.
    if (byShell && word === undefined && !options.some(([name]) => name === '--version'))
      return [unreadBody(program, new PermsError('a shell on the way runs its standard input'))];
    if (word === undefined || !(byShell || isInterpreted || /[/.]/.test(word))) return [];
    const path = files.locate(folder, word);
    const file = [path, ...(isInterpreted ? [`${path}.js`, `${path}.ts`] : [])].find((each) => each && files.has(each));
    const found = file === undefined ? undefined : await files.parse(file, parseProgram);
    if (file === undefined || !found) {
      return byShell ? [unreadBody(word, new PermsError('a shell script on the way is not in the repository'))] : [];
    }
    if (found instanceof PermsError) return [unreadBody(file, found)];
    const lines = found.isShell || byShell ? [found.text] : found.calls;
    return [{ name: file, file, folder, lines }];
  },
};
