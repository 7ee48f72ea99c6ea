// Keys that Claude Code silently ignores: repeated, misplaced, misspelt, or not allowed in that file.

import type { Call } from '../../../model/call.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { positionOf } from '../../../model/settings.ts';
import { hasFile } from '../../../repo/listing.ts';
import { groupBy } from '../../../util/collections.ts';
import { insertionAt, removalOf, replacing } from '../../../util/json-edit.ts';
import {
  itemsOf,
  type JsonNode,
  type JsonPath,
  jsonValue,
  nodeAt,
  propertiesOf,
  rangeOf,
} from '../../../util/json-tree.ts';
import type { TextEdit } from '../../../util/source-file.ts';
import { count, sample } from '../../../util/words.ts';
import { asIfLoaded, ignoredByGit, ownFiles } from '../../shared/linting.ts';
import { type ClaudeFile, parseSettingsFile } from '../settings/file.ts';
import { type ClaudeSettings, settingsOf } from '../settings/index.ts';
import { guessKey, SECTIONS, type Section } from '../settings/keys.ts';
import { cannotSetMode, MODE_PATH, modeOf, writtenMode } from '../settings/mode.ts';
import { BLOCKING_EVENTS } from '../settings/validate.ts';
import { type ClaudeSession, hasReliableTree, isRuleList, newlyRestrictedCall } from './faults.ts';
import { mergeInto, sourceOf } from './rewrite.ts';

type Property = ReturnType<typeof propertiesOf>[number];

/** The deny and ask rules anywhere inside the value of the key `name`. */
function restrictionsIn(name: string, value: JsonNode): { deny: string[]; ask: string[] } {
  const under = (verdict: string, key: string, node: JsonNode): string[] => [
    ...(key === verdict ? [node, ...itemsOf(node)].flatMap((item) => (item.type === 'string' ? item.value : [])) : []),
    ...propertiesOf(node).flatMap((property) => under(verdict, property.name, property.value)),
  ];
  return { deny: under('deny', name, value), ask: under('ask', name, value) };
}

/** A call that gets through because these rules of the file are not in force. */
function witnessForLostRules(session: ClaudeSession, file: ClaudeFile, permissions: object): Call | undefined {
  const loaded = asIfLoaded(session);
  const lost = parseSettingsFile({ path: file.path, text: JSON.stringify({ permissions }) }, file.scope);
  return newlyRestrictedCall(loaded, loaded.withSettings(settingsOf([...loaded.settings.files, lost])));
}

/** One key of one object, written several times. */
interface Repeat {
  readonly path: JsonPath;
  readonly object: JsonNode;
  readonly first: Property;
  readonly earlier: readonly Property[];
  readonly last: Property;
}

/** Repeats inside a value that is itself replaced do not matter, so they are skipped. */
function* repeatsIn(node: JsonNode | undefined, path: JsonPath): Generator<Repeat> {
  for (const [index, item] of itemsOf(node).entries()) yield* repeatsIn(item, [...path, index]);
  for (const [name, group] of groupBy(propertiesOf(node), (property) => property.name)) {
    const [first, last] = [group[0], group.at(-1)];
    // "//" and the like stand for comments, and are repeated on purpose.
    if (!node || !first || !last || /^(\/\/|#|[_$]*comment|_)/i.test(name)) continue;
    if (first !== last) yield { path: [...path, name], object: node, first, earlier: group.slice(0, -1), last };
    yield* repeatsIn(last.value, [...path, name]);
  }
}

/** Each plain value and list item with the keys that lead to it, to tell whether one value contains all of another. */
function leavesOf(node: JsonNode, prefix = ''): string[] {
  if (node.type === 'object')
    return propertiesOf(node).flatMap(({ name, value }) => leavesOf(value, `${prefix}${name}\0`));
  return (node.type === 'array' ? itemsOf(node) : [node]).map((item) => prefix + JSON.stringify(jsonValue(item)));
}

function repeatFinding(
  session: ClaudeSession,
  file: ClaudeFile,
  { path, object, first, earlier, last }: Repeat,
): Finding {
  const place = { file, range: rangeOf(first.key) };
  const { line } = positionOf({ file, range: rangeOf(last.key) });
  const cause = `Claude Code reads only the last ${JSON.stringify(last.name)}, on line ${line}`;
  const removal = removalOf(file.text, object, new Set(earlier.flatMap(({ key }) => key.parent ?? [])));
  const kept = new Set(leavesOf(last.value));
  const lost = earlier.flatMap(({ value }) => leavesOf(value)).filter((leaf) => !kept.has(leaf));
  if (lost.length === 0) {
    return {
      place,
      severity: 'info',
      message: `${cause}, which holds all of this one`,
      help: 'remove it',
      edits: removal,
    };
  }
  const [deny = [], ask = []] = (['deny', 'ask'] as const).map((verdict) => {
    const inForce = new Set(restrictionsIn(last.name, last.value)[verdict]);
    const written =
      path[0] === 'permissions' ? earlier.flatMap(({ name, value }) => restrictionsIn(name, value)[verdict]) : [];
    return written.filter((text) => !inForce.has(text));
  });
  const restrictions = [...deny, ...ask];
  const losesRestriction = lost.some((leaf) =>
    /\0(deny\w*|denied\w+|PreToolUse|disableBypassPermissionsMode)\0/.test(`\0${path.join('\0')}\0${leaf}`),
  );
  const areLists = [...earlier, last].every(({ value }) => value.type === 'array');
  const what =
    restrictions.length > 0 ? sample(restrictions) : areLists ? count(lost.length, 'entry', 'entries') : 'this value';
  const earlierItems = earlier.flatMap(({ value }) => itemsOf(value));
  const amount = restrictions.length || (areLists ? lost.length : 1);
  return {
    place,
    severity: restrictions.length > 0 || losesRestriction ? 'error' : 'warning',
    message: `${cause}, so ${what} ${amount === 1 ? 'is' : 'are'} not in force`,
    label: 'replaced by the later one',
    help: areLists || last.value.type === 'object' ? 'merge them into one' : 'keep only the one that you mean',
    witness: restrictions.length > 0 ? witnessForLostRules(session, file, { deny, ask }) : undefined,
    edits: areLists ? [...removal, ...mergeInto(file, last.value, earlierItems)] : undefined,
    isRisky: !isRuleList(path),
  };
}

export const duplicateKey: AgentCheck<ClaudeSettings> = {
  id: 'duplicate-key',
  explanation:
    'Of a repeated key Claude Code keeps the last, and merges nothing. An error where a deny, an ask rule or a hook that guards tool calls is lost, a warning where anything else is, and info where the last holds it all.',
  example: {
    '.claude/settings.json':
      '{\n  "permissions": {\n    "deny": ["Read(.env)"],\n    "deny": ["Bash(git push *)"]\n  }\n}\n',
  },
  run: (session) =>
    ownFiles(session)
      .filter(hasReliableTree)
      .flatMap((file) => [...repeatsIn(file.tree, [])].map((repeat) => repeatFinding(session, file, repeat))),
};

/** Keys that restrict the agent, beside the deny and ask lists. */
const PROTECTIVE = /^(sandbox|enabled|deny[A-Z]\w+|denied\w+|block\w+|disable(BypassPermissions|Auto)Mode)$/;
const PATH_LIST = /^ignore_?patterns$/i;

function isEmpty(node: JsonNode): boolean {
  return node.type === 'null' || node.children?.length === 0;
}

/** Renames the key, or moves its value, where that overwrites nothing. */
function move(file: ClaudeFile, { key, value }: Property, path: readonly string[]): TextEdit[] | undefined {
  const [from, to, present] = [key.parent?.parent, nodeAt(file.tree, path.slice(0, -1)), nodeAt(file.tree, path)];
  if (!from || !key.parent || (isRuleList(path) && value.type !== 'array')) return undefined;
  const name = JSON.stringify(path.at(-1));
  const removal = removalOf(file.text, from, new Set([key.parent]));
  if (present) {
    const areLists = present.type === 'array' && value.type === 'array';
    return areLists ? [...removal, ...mergeInto(file, present, itemsOf(value))] : undefined;
  }
  if (to === from) return [replacing(key, name)];
  const property = `${name}: ${sourceOf(file, value)}`;
  if (!to && from === file.tree && path.length === 2)
    return [replacing(key.parent, `${JSON.stringify(path[0])}: { ${property} }`)];
  return to?.type === 'object'
    ? [...removal, insertionAt(file.text, to, to.children?.length ?? 0, [property])]
    : undefined;
}

function strayKey(session: ClaudeSession, file: ClaudeFile, section: Section, property: Property): Finding | undefined {
  const { name, key, value } = property;
  const path = guessKey(name, section);
  const replacement = path?.at(-1);
  const isForRules = path ? path[0] === 'permissions' : section.path[0] === 'permissions' && /^[a-z]/i.test(name);
  const restrictions = isForRules ? restrictionsIn(replacement ?? name, value) : { deny: [], ask: [] };
  const lost = restrictions.deny.length + restrictions.ask.length;
  if (!path && lost === 0 && !(isForRules && itemsOf(nodeAt(value, ['allow'])).length > 0)) return undefined;
  const isProtective =
    lost > 0 ||
    (replacement !== undefined &&
      value.value !== false &&
      (PROTECTIVE.test(replacement) || BLOCKING_EVENTS.includes(replacement)));
  const isPathList = PATH_LIST.test(name);
  const effect = lost > 0 ? `its ${count(lost, 'entry protects', 'entries protect')} nothing` : 'it has no effect';
  const where = section.path.length > 0 ? `under ${section.path.join('.')}` : 'at the top level';
  const rules = isPathList ? { deny: restrictions.deny.map((pattern) => `Read(${pattern})`) } : restrictions;
  return {
    severity: isEmpty(value) ? 'info' : isProtective ? 'error' : 'warning',
    place: { file, range: rangeOf(key) },
    message: `Claude Code does not read ${JSON.stringify(name)} ${where}, so ${effect}`,
    help:
      !path || isPathList
        ? 'write rules such as "Read(.env)" in permissions.deny, permissions.ask or permissions.allow'
        : `use ${path.length > 1 ? path.join('.') : `"${replacement}" at the top level`}`,
    witness: lost > 0 ? witnessForLostRules(session, file, rules) : undefined,
    edits: path && !isPathList ? move(file, property, path) : undefined,
    isRisky: !path || !isRuleList(path),
  };
}

function* strayKeys(session: ClaudeSession, file: ClaudeFile): Generator<Finding> {
  for (const section of SECTIONS) {
    for (const property of propertiesOf(nodeAt(file.tree, section.path))) {
      const { offset, length } = property.value;
      // A hook out of place makes the whole file invalid, and invalid-setting reports that.
      const isInvalid = file.faults.some(
        ({ kind, range }) => kind === 'value' && range.offset >= offset && range.offset < offset + length,
      );
      const finding = !isInvalid && !section.keys.includes(property.name) && strayKey(session, file, section, property);
      if (finding) yield finding;
    }
  }
}

/** Settings that Claude Code reads only from a file of another scope, such as the user's. */
function* wrongScope(session: ClaudeSession, file: ClaudeFile): Generator<Finding> {
  const mode = nodeAt(file.tree, MODE_PATH);
  if (mode && cannotSetMode(file)) {
    const actual = modeOf(asIfLoaded(session).settings, undefined);
    yield {
      severity: 'warning',
      place: { file, range: rangeOf(mode) },
      message: `a file in the repository cannot set ${writtenMode(file)} mode, so Claude Code ${actual === writtenMode(file) ? 'takes it from your user settings alone' : 'does not start in it'}`,
      help: 'remove it, and choose the mode in your user settings or with --permission-mode',
    };
  }
  const managedOnly = nodeAt(file.tree, ['allowManagedPermissionRulesOnly']);
  if (managedOnly?.value === true && file.scope !== 'managed') {
    yield {
      severity: 'error',
      place: { file, range: rangeOf(managedOnly) },
      message:
        'Claude Code reads allowManagedPermissionRulesOnly in managed settings alone, so every other file can still allow',
      help: 'move it to the managed settings, or remove it',
    };
  }
}

export const ignoredSetting: AgentCheck<ClaudeSettings> = {
  id: 'ignored-setting',
  explanation:
    'Claude Code passes over a key that it does not know, and loads the rest. A key that is merely unknown is not reported, since a newer release may read it. An error where the setting was meant to protect, otherwise a warning, and info where it is empty.',
  example: { '.claude/settings.json': { deny: ['Read(.env)'] } },
  *run(session, { entries, snapshot }) {
    for (const file of ownFiles(session).filter(hasReliableTree)) {
      yield* strayKeys(session, file);
      yield* wrongScope(session, file);
      const rules = entries.filter((entry) => entry.kind === 'rule' && entry.file === file.path).length;
      if (file.scope !== 'project' || rules === 0 || hasFile(snapshot.files, file.path)) continue;
      yield ignoredByGit(file, file.tree?.offset ?? 0, `the ${count(rules, 'rule')} that \`perms init\` wrote`);
    }
  },
};
