// Claude Code's skills, commands and subagents can carry permissions of their own, in their frontmatter.

import type { SettingChange, Update } from '../../../model/changes.ts';
import type { Rule } from '../../../model/settings.ts';
import { realInside, type Snapshot } from '../../../model/snapshot.ts';
import { compareText } from '../../../util/collections.ts';
import { joinPath, resolvePath } from '../../../util/paths.ts';
import { codeSpan, sample } from '../../../util/words.ts';
import { changeWithMeaning, type Meaning } from '../../shared/key-changes.ts';
import { canonical, type SettingValue } from '../../shared/setting-changes.ts';

// biome-ignore format: one setting a line
const PERMISSION_KEYS: Readonly<Record<string, Meaning>> = {
  'allowed-tools': { meaning: 'permits', does: 'lets a skill use these without asking' },
  hooks: { meaning: 'either', does: 'runs commands unasked while a skill or subagent is in use', isSecret: true },
  permissionMode: { meaning: 'either', does: 'gives a subagent a mode of its own' },
  mcpServers: { meaning: 'permits', does: 'gives a subagent MCP servers of its own', isSecret: true },
  'disable-model-invocation': { meaning: 'restricts', does: 'keeps the model from starting the skill by itself' },
  tools: { meaning: 'permits', does: 'lists the tools of a subagent, which has all of them without it' },
  disallowedTools: { meaning: 'restricts', does: 'keeps tools from a subagent' },
};

/** These only limit a skill or subagent, so a new one has no more with them than the agent had. */
const LIMITS = ['disable-model-invocation', 'tools', 'disallowedTools'];
const TOOL_LISTS = ['allowed-tools', 'tools', 'disallowedTools'];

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

interface Frontmatter {
  readonly values: ReadonlyMap<string, SettingValue>;
  /** Claude Code also reads some text that is not YAML. The whole text is then the value of each key it may contain. */
  readonly isUnparsed?: boolean;
}

/** Undefined where the text is not YAML. */
async function fieldsOf(front: string, path: string): Promise<Record<string, unknown> | undefined> {
  const document = (await import('../../../util/yaml.ts')).parseYaml(front, path, 'core');
  try {
    return document.errors.length > 0 ? undefined : (document.toJS({ maxAliasCount: -1 }) ?? {});
  } catch {
    // A value that starts with `*` is a YAML alias, which has no anchor here.
    return undefined;
  }
}

function toolsIn(written: unknown): string[] {
  const texts = [written].flat().map((item) => (typeof item === 'string' ? item : canonical(item)));
  return texts.join(',').match(/[^\s,(]*\([^)]*\)|[^\s,]+/g) ?? [];
}

async function frontmatterOf(snapshot: Snapshot, path: string): Promise<Frontmatter> {
  // A file that cannot be read is an error, since taking it for empty would hide what it grants.
  const file = { path, text: ((await snapshot.read(path)) ?? '').trimStart() };
  const front = (/^---(.*?)\n---/s.exec(file.text) ?? /^---(.*?)---/s.exec(file.text))?.[1]?.replaceAll('\r', '');
  if (front === undefined) return { values: new Map() };
  // Three dashes can end the frontmatter in the middle of a line too.
  const fields = front.includes('---') ? undefined : await fieldsOf(front, path);
  const isUnparsed = fields === undefined;
  const values = Object.keys(PERMISSION_KEYS).flatMap((key): [string, SettingValue][] => {
    // A quoted key can hide its name in escapes, as in "\x68ooks".
    const unparsed = front.includes(key) || /^".*\\/m.test(front) ? front : undefined;
    // Subagents' descriptions are often not YAML, and an edit to one must not count as an edit to the tools.
    const line = new RegExp(`^${key}:(.*(?:\\n[ \\t-].*)*)`, 'm').exec(front)?.[1]?.replace(/\n\s*-|[[\]"']/g, ' ');
    const written = isUnparsed ? (LIMITS.includes(key) ? line : unparsed) : fields[key];
    if (written === undefined || written === null) return [];
    const isList = TOOL_LISTS.includes(key) && (!isUnparsed || LIMITS.includes(key));
    const value = isList ? toolsIn(written) : written;
    return [[key, { file, range: { offset: Math.max(0, file.text.indexOf(`\n${key}`) + 1), length: 0 }, value }]];
  });
  return { values: new Map(values), isUnparsed };
}

export async function skillChanges(update: Update): Promise<SettingChange[]> {
  const { base, head } = update;
  const { folder } = update.after;
  const lists = FOLDERS.map((name) => definitionsIn(head.snapshot, joinPath(folder, `.claude/${name}`), new Set()));
  const changes: SettingChange[] = [];
  for (const path of (await Promise.all(lists)).flat().sort(compareText)) {
    const real = realInside(head.snapshot, path) ?? '';
    if (head.changed?.has(real) === false && real === realInside(base.snapshot, path)) continue;
    const [was, is] = await Promise.all([frontmatterOf(base.snapshot, path), frontmatterOf(head.snapshot, path)]);
    const isNew = base.snapshot.kindOf(resolvePath(base.snapshot.root, path)) === undefined;
    for (const [key, known] of Object.entries(PERMISSION_KEYS)) {
      const versions = { key, was: was.values.get(key), now: is.values.get(key) };
      if (LIMITS.includes(key) && isNew) continue;
      if (key === 'tools' && !path.includes('.claude/agents/')) continue;
      const meaning = key === 'tools' && !(versions.was && versions.now) ? 'restricts' : known.meaning;
      const isSecret = known.isSecret || (!LIMITS.includes(key) && (was.isUnparsed || is.isUnparsed));
      const found = changeWithMeaning(versions, { ...known, meaning, isSecret });
      changes.push(...found.map((change) => ({ ...change, title: `${change.title} (${codeSpan(path)})` })));
    }
  }
  return [...changes, ...newlyAllowed(update)];
}

/** A skill with `allowed-tools` asks before it starts, unless a rule allows it. */
function newlyAllowed({ before, after }: Update): SettingChange[] {
  const allowsOf = ({ settings }: Update['after']): Rule[] =>
    settings.rules.filter(({ verdict, text }) => verdict === 'allow' && /^Skill(\(|$)/.test(text));
  const known = new Set(allowsOf(before).map(({ text }) => text));
  const added = known.has('Skill') ? [] : allowsOf(after).filter(({ text }) => !known.has(text));
  const names = sample(
    added.map(({ text }) => codeSpan(text)),
    10,
  );
  return added.slice(0, 1).map((rule) => ({
    title: `${names} ${added.length > 1 ? 'are' : 'is'} now allowed, so a skill starts unasked, with its \`allowed-tools\``,
    effect: 'may-widen',
    source: { side: 'head', place: rule, name: rule.text },
  }));
}
