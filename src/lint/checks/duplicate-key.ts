import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import { positionOf } from '../../model/settings.ts';
import { groupBy } from '../../util/collections.ts';
import { removalOf } from '../../util/json-edit.ts';
import { itemsOf, type JsonNode, type JsonPath, jsonValue, propertiesOf, rangeOf } from '../../util/json-tree.ts';
import { count, sample } from '../../util/words.ts';
import type { Check, Finding } from '../check.ts';
import { guardsIn, isRuleList, legibleFiles, lostWithRules, mergeInto } from '../claude-files.ts';
import type { ClaudeSubject } from '../claude-rules.ts';
import type { Project } from '../project.ts';

type Property = ReturnType<typeof propertiesOf>[number];

/** One key of one object, written several times. */
interface Repeat {
  readonly path: JsonPath;
  readonly object: JsonNode;
  readonly first: Property;
  readonly earlier: readonly Property[];
  readonly last: Property;
}

/** What stands inside a value that is itself replaced does not matter. */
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

/** Each plain value and list item with the keys that lead to it, to tell whether one value holds all of another. */
function leavesOf(node: JsonNode, prefix = ''): string[] {
  if (node.type === 'object')
    return propertiesOf(node).flatMap(({ name, value }) => leavesOf(value, `${prefix}${name}\0`));
  return (node.type === 'array' ? itemsOf(node) : [node]).map((item) => prefix + JSON.stringify(jsonValue(item)));
}

function findingFor(subject: ClaudeSubject, file: ClaudeFile, { path, object, first, earlier, last }: Repeat): Finding {
  const common = { agent: 'claude', place: { file, range: rangeOf(first.key) } } as const;
  const { line } = positionOf({ file, range: rangeOf(last.key) });
  const cause = `Claude Code reads only the last ${JSON.stringify(last.name)}, on line ${line}`;
  const removal = removalOf(file.text, object, new Set(earlier.flatMap(({ key }) => key.parent ?? [])));
  const kept = new Set(leavesOf(last.value));
  const lost = earlier.flatMap(({ value }) => leavesOf(value)).filter((leaf) => !kept.has(leaf));
  if (lost.length === 0) {
    return {
      ...common,
      severity: 'info',
      message: `${cause}, which holds all of this one`,
      help: 'remove it',
      edits: removal,
    };
  }
  const [deny = [], ask = []] = (['deny', 'ask'] as const).map((verdict) => {
    const inForce = new Set(guardsIn(last.name, last.value)[verdict]);
    const written =
      path[0] === 'permissions' ? earlier.flatMap(({ name, value }) => guardsIn(name, value)[verdict]) : [];
    return written.filter((text) => !inForce.has(text));
  });
  const guards = [...deny, ...ask];
  const isGuarding = lost.some((leaf) =>
    /\0(deny\w*|denied\w+|PreToolUse|disableBypassPermissionsMode)\0/.test(`\0${path.join('\0')}\0${leaf}`),
  );
  const areLists = [...earlier, last].every(({ value }) => value.type === 'array');
  const what = guards.length > 0 ? sample(guards) : areLists ? count(lost.length, 'entry', 'entries') : 'this value';
  const amount = guards.length || (areLists ? lost.length : 1);
  return {
    ...common,
    severity: guards.length > 0 || isGuarding ? 'error' : 'warning',
    message: `${cause}, so ${what} ${amount === 1 ? 'is' : 'are'} not in force`,
    label: 'replaced by the later one',
    help: areLists || last.value.type === 'object' ? 'merge them into one' : 'keep only the one that you mean',
    witness: guards.length > 0 ? lostWithRules(subject, file, { deny, ask }) : undefined,
    edits: areLists
      ? [
          ...removal,
          ...mergeInto(
            file,
            last.value,
            earlier.flatMap(({ value }) => itemsOf(value)),
          ),
        ]
      : undefined,
    isRisky: !isRuleList(path),
  };
}

function* claudeFindings(project: Project): Generator<Finding> {
  for (const { subject, file } of legibleFiles(project)) {
    for (const repeat of repeatsIn(file.tree, [])) yield findingFor(subject, file, repeat);
  }
}

export const duplicateKey: Check = {
  id: 'duplicate-key',
  stage: 'text',
  summary: 'a list or value that a later key of the same name silently replaces',
  explanation:
    'Of a repeated key Claude Code keeps the last, and merges nothing. An error where a deny, an ask rule or a hook that guards tool calls is lost, a warning where anything else is, and info where the last holds it all. Codex refuses to start on a repeated key or table, which is always an error.',
  example: {
    '.claude/settings.json':
      '{\n  "permissions": {\n    "deny": ["Read(.env)"],\n    "deny": ["Bash(git push *)"]\n  }\n}\n',
  },
  run: async (project) => [
    ...claudeFindings(project),
    ...(project.codex.length > 0 ? (await import('../codex/toml-syntax.ts')).repeatedTomlKeys(project) : []),
  ],
};
