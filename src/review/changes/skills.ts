// Claude Code's skills, commands and subagents can carry permissions of their own, in their frontmatter.

import { telltaleText } from '../../facts/file-kind.ts';
import { realInside, type Snapshot } from '../../model/snapshot.ts';
import { compareText } from '../../util/collections.ts';
import { joinPath, resolvePath } from '../../util/paths.ts';
import type { Pair, SettingChange } from './pair.ts';
import { canonical, type Value, type Watched, watchedChanges } from './values.ts';

// biome-ignore format: one setting a line
const POWERS: Readonly<Record<string, Omit<Watched, 'keys'>>> = {
  'allowed-tools': { sense: 'permits', does: 'lets a skill use these without asking' },
  hooks: { sense: 'either', does: 'runs commands unasked while a skill or subagent is in use', isSecret: true },
  permissionMode: { sense: 'either', does: 'gives a subagent a mode of its own' },
  mcpServers: { sense: 'permits', does: 'gives a subagent MCP servers of its own', isSecret: true },
};

const FOLDERS = ['skills', 'commands', 'agents'];

/** Skills are often linked in from another folder. `seen` ends a loop of links. */
async function definitionsIn(snapshot: Snapshot, path: string, seen: Set<string>): Promise<string[]> {
  const real = realInside(snapshot, path);
  if (real === undefined) return [];
  if (snapshot.kindOf(resolvePath(snapshot.root, path)) !== 'folder') return /\.md$/i.test(path) ? [path] : [];
  if (/(^|\/)\.claude\/skills\/[^/]+$/.test(path)) return [`${path}/SKILL.md`];
  if (seen.size === seen.add(real).size) return [];
  const found: string[] = [];
  for (const name of await snapshot.list(path)) found.push(...(await definitionsIn(snapshot, `${path}/${name}`, seen)));
  return found;
}

interface Powers {
  readonly values: ReadonlyMap<string, Value>;
  /** Claude Code also reads some text that is not YAML. Each key that it may hold then stands for all of it. */
  readonly isVague?: boolean;
}

/** Undefined where the text is not YAML. */
async function fieldsOf(front: string, path: string): Promise<Record<string, unknown> | undefined> {
  const document = (await import('../../util/yaml.ts')).parseYaml(front, path, 'core');
  try {
    return document.errors.length > 0 ? undefined : (document.toJS({ maxAliasCount: -1 }) ?? {});
  } catch {
    // A value that starts with a star is an alias of nothing.
    return undefined;
  }
}

function toolsIn(written: unknown): string[] {
  const texts = [written].flat().map((item) => (typeof item === 'string' ? item : canonical(item)));
  return texts.join(',').match(/[^\s,(]*\([^)]*\)|[^\s,]+/g) ?? [];
}

async function powersIn(snapshot: Snapshot, path: string): Promise<Powers> {
  const file = { path, text: await telltaleText(snapshot, path) };
  const front = (/^---(.*?)\n---/s.exec(file.text) ?? /^---(.*?)---/s.exec(file.text))?.[1]?.replaceAll('\r', '');
  if (front === undefined) return { values: new Map() };
  // Three dashes can end the frontmatter in the middle of a line too.
  const fields = front.includes('---') ? undefined : await fieldsOf(front, path);
  const isVague = fields === undefined;
  const values = Object.keys(POWERS).flatMap((key): [string, Value][] => {
    // An escape can spell a key.
    const written = isVague ? (front.includes(key) || /^".*\\/m.test(front) ? front : undefined) : fields[key];
    if (written === undefined || written === null) return [];
    const isList = key === 'allowed-tools' && !isVague;
    const value = isList ? toolsIn(written) : written;
    return [[key, { file, range: { offset: Math.max(0, file.text.indexOf(`\n${key}`) + 1), length: 0 }, value }]];
  });
  return { values: new Map(values), isVague };
}

export async function skillChanges(pair: Pair): Promise<SettingChange[]> {
  const { base, head, folder } = pair;
  const lists = FOLDERS.map((name) => definitionsIn(head.snapshot, joinPath(folder, `.claude/${name}`), new Set()));
  const changes: SettingChange[] = [];
  for (const path of (await Promise.all(lists)).flat().sort(compareText)) {
    const real = realInside(head.snapshot, path) ?? '';
    if (head.changed?.has(real) === false && real === realInside(base.snapshot, path)) continue;
    const [was, is] = await Promise.all([powersIn(base.snapshot, path), powersIn(head.snapshot, path)]);
    for (const [key, power] of Object.entries(POWERS)) {
      const watched = { ...power, keys: /^/, isSecret: power.isSecret || was.isVague || is.isVague };
      changes.push(...watchedChanges(pair, { key, was: was.values.get(key), now: is.values.get(key) }, [watched]));
    }
  }
  return changes;
}
