// Parses Makefiles, justfiles, Taskfiles and Composer's scripts, as far as is possible without running anything.
import { splitWords } from '../../patterns/names.ts';
import { getOrCreate } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { LIMITS } from '../../util/limits.ts';
import { parseManifest } from './packages.ts';

interface Recipe {
  readonly needs: string[];
  readonly lines: string[];
  readonly folder?: string | undefined;
}

export interface Recipes {
  /** The first runs when none is named. */
  readonly recipes: Map<string, Recipe>;
  readonly variables: Map<string, string>;
  readonly includes: { readonly path: string; readonly prefix: string }[];
}

function empty(): Recipes {
  return { recipes: new Map(), variables: new Map(), includes: [] };
}

function recipeIn({ recipes }: Recipes, name: string): Recipe {
  return getOrCreate(recipes, name, () => ({ needs: [], lines: [] }));
}

const EXPANSION_ROUNDS = 8;

/** Fills in the variables that `reference` finds, and leaves the others as they are. */
export function expand(text: string, reference: RegExp, lookUp: (name: string) => string | undefined): string {
  let room = LIMITS.commandLength;
  let result = text;
  for (let round = 0; round < EXPANSION_ROUNDS; round++) {
    result = result.replace(reference, (whole, name: string) => {
      const value = lookUp(name);
      if (value === undefined || value.length > room) return whole;
      room -= value.length;
      return value;
    });
  }
  return result;
}

export const MAKE_VARIABLE = /(?<!\$)\$[({]([\w.-]+)[)}]/g;

/** Many targets can share one recipe, so a short file can have many steps. */
const MAX_STEPS = 200_000;

export function parseMakefile(text: string, path: string): Recipes {
  const file = empty();
  let steps = 0;
  function spend(amount: number): void {
    steps += amount;
    if (steps > MAX_STEPS) throw new PermsError(`${path} has too many steps to follow`);
  }
  const filled = (words = ''): string[] => splitWords(expand(words, MAKE_VARIABLE, (name) => file.variables.get(name)));
  let current: Recipe[] = [];
  let defining: string | undefined;
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    if (defining !== undefined) {
      if (line.trim() === 'endef') defining = undefined;
      else file.variables.set(defining, `${file.variables.get(defining) ?? ''}${line.replace(/^[\s@+-]+/, '')}\n`);
      continue;
    }
    if (line.startsWith('\t')) {
      spend(current.length);
      for (const recipe of current) recipe.lines.push(line);
      continue;
    }
    const code = (line.split('#')[0] ?? '').trim();
    defining = /^define\s+([\w.-]+)/.exec(code)?.[1];
    const [, name, operator, value = ''] = /^(?:export |override )?([\w.-]+)\s*([:?+]{0,2})=\s*(.*)/.exec(code) ?? [];
    if (name !== undefined) {
      const before = file.variables.get(name);
      if (operator !== '?' || before === undefined) {
        file.variables.set(name, operator === '+' ? `${before ?? ''} ${value}` : value);
      }
    } else if (/^[-s]?include\s/.test(code)) {
      for (const path of filled(code).slice(1)) file.includes.push({ path, prefix: '' });
    } else if (!/^(if|else)/.test(code) || /^[\w-]+:/.test(code)) {
      const [, targets, needs = '', inline] = /^([^:=]+)::?([^;=]*)(?:;(.*))?$/.exec(code) ?? [];
      if (targets === undefined) continue;
      current = filled(targets).flatMap((target) => (/^\.[A-Z_]+$/.test(target) ? [] : recipeIn(file, target)));
      spend(current.length * splitWords(needs).length);
      for (const recipe of current) {
        for (const need of splitWords(needs)) recipe.needs.push(need);
        if (inline) recipe.lines.push(inline);
      }
    }
  }
  return file;
}

export function parseJustfile(text: string): Recipes {
  const file = empty();
  let current: Recipe | undefined;
  for (const line of text.replaceAll('\\\n', ' ').split('\n')) {
    const [, alias, name, value = ''] = /^(?:(alias) |export )?([\w-]+)\s*:=\s*(.*)/.exec(line) ?? [];
    const imported = /^import\?? +['"](.+)['"]/.exec(line)?.[1];
    const header = /^@?([\w-]+)(?: (?:[^:'"]|'[^']*'|"[^"]*")*)?:(?!=)([^#]*)/.exec(line.slice(0, 2000));
    if (/^\s/.test(line)) current?.lines.push(line);
    else if (name !== undefined && alias) recipeIn(file, name).needs.push(value.trim());
    else if (name !== undefined) file.variables.set(name, value.trim().replace(/^(['"])(.*)\1$/, '$2'));
    else if (imported) file.includes.push({ path: imported, prefix: '' });
    else if (header) {
      current = recipeIn(file, header[1] as string);
      current.needs.push(...(header[2]?.replace(/"[^"]*"|'[^']*'/g, '').match(/[\w-]+/g) ?? []));
    }
  }
  // A recipe with a shebang is one script.
  for (const { lines } of file.recipes.values()) if (lines[0]?.includes('#!')) lines.push(lines.splice(0).join('\n'));
  return file;
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

export function textsIn(...values: unknown[]): string[] {
  return values.flat().filter((value) => typeof value === 'string');
}

async function yamlValue(text: string, path: string): Promise<unknown> {
  const { parseYaml } = await import('../../util/yaml.ts');
  const document = parseYaml(text, path, 'core');
  try {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS({ maxAliasCount: -1 });
  } catch {
    throw new PermsError(`${path} is not valid YAML`);
  }
}

export async function parseTaskfile(text: string, path: string): Promise<Recipes> {
  const file = empty();
  const { tasks, vars, includes } = fieldsOf(await yamlValue(text, path));
  for (const [name, value] of Object.entries(fieldsOf(vars))) {
    if (typeof value === 'string') file.variables.set(name, value);
  }
  for (const [name, value] of Object.entries(fieldsOf(includes))) {
    for (const each of textsIn(value, fieldsOf(value).taskfile)) {
      file.includes.push({ path: /\.ya?ml$/.test(each) ? each : `${each}/Taskfile.yml`, prefix: `${name}:` });
    }
  }
  for (const [name, value] of Object.entries(fieldsOf(tasks))) {
    const { cmd, cmds, deps, dir, aliases } = fieldsOf(value);
    const steps = [cmd, cmds, typeof value === 'string' || Array.isArray(value) ? value : []].flat();
    file.recipes.set(name, {
      needs: textsIn(
        deps,
        [deps, steps].flat().map((step) => fieldsOf(step).task),
      ),
      lines: steps.flatMap((step) => textsIn(step, fieldsOf(step).cmd, fieldsOf(step).defer)),
      folder: textsIn(dir)[0],
    });
    for (const alias of textsIn(aliases)) recipeIn(file, alias).needs.push(name);
  }
  return file;
}

export function parseComposer(text: string, path: string): Recipes {
  const file = empty();
  for (const [name, lines] of parseManifest(text, path).scripts) {
    const commands = lines.map((line) => line.replace(/^@(?=(php|composer) )/, '').replace(/^@/, 'composer run '));
    file.recipes.set(name, { needs: [], lines: commands });
  }
  return file;
}
