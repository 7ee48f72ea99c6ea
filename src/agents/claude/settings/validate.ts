// Finds the values for which Claude Code skips a whole settings file, deny rules included: those that break its schema,
// and hooks in the wrong place.
import type { AnySchemaObject, ErrorObject } from 'ajv';
import schema from '../../../../schemas/claude-settings.schema.json' with { type: 'json' };
import validate from '../../../../schemas/claude-settings.schema.json?validator';
import type { Fault } from '../../../model/settings.ts';
import { words } from '../../../patterns/names.ts';
import { uniqueBy } from '../../../util/collections.ts';
import {
  itemsOf,
  type JsonNode,
  type JsonPath,
  jsonValue,
  nodeAt,
  propertiesOf,
  rangeOf,
} from '../../../util/json-tree.ts';
import { listed } from '../../../util/words.ts';

/** The schema groups keys of one shape as `^(a|b)$`, which keeps the generated validator small. */
function keysOf({ properties = {}, patternProperties = {} }: AnySchemaObject): readonly string[] {
  const grouped = Object.keys(patternProperties).flatMap((group) => group.slice(2, -2).split('|'));
  return [...Object.keys(properties), ...grouped].sort();
}

export const TOP_LEVEL_KEYS: readonly string[] = keysOf(schema);
export const PERMISSION_KEYS: readonly string[] = keysOf(schema.properties.permissions);
export const SANDBOX_KEYS: readonly string[] = keysOf(schema.$defs.sandbox);
export const NETWORK_KEYS: readonly string[] = keysOf(schema.$defs.sandbox.properties.network);
export const FILESYSTEM_KEYS: readonly string[] = keysOf(schema.$defs.sandbox.properties.filesystem);

/** One fault is enough to drop the file, so a longer list would not help. */
const MOST_FAULTS = 100;

interface Cause {
  readonly path: JsonPath;
  readonly problem: string;
}

/** The same checks apply to user, project and local files. */
export function valueFaults(tree: JsonNode): Fault[] {
  const errors = validate(jsonValue(tree)) ? [] : (validate.errors ?? []);
  const causes = [...errors.filter(({ keyword }) => keyword !== 'if').map(causeOf), ...misplacedHooks(tree)];
  return uniqueBy(causes, ({ path }) => path.join('\0'))
    .slice(0, MOST_FAULTS)
    .map(({ path, problem }): Fault => {
      const range = rangeOf(nodeAt(tree, path) ?? tree);
      return { kind: 'value', range, message: `${pathText(path)} ${problem}` };
    })
    .sort((a, b) => a.range.offset - b.range.offset);
}

function pathText(path: JsonPath): string {
  const steps = path.map((step) =>
    /^\d+$/.test(`${step}`) ? `[${step}]` : /^[\w$@-]+$/.test(`${step}`) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return steps.join('').replace(/^\./, '') || 'the settings';
}

function causeOf({ instancePath, keyword, parentSchema = {}, data }: ErrorObject): Cause {
  const steps = instancePath.split('/').slice(1);
  const path = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  if (keyword !== 'required') return { path, problem: `must be ${describe(parentSchema)}` };
  const missing = parentSchema.required.filter((key: string) => !Object.hasOwn(data as object, key));
  const shape = parentSchema.description ? `: it must be ${parentSchema.description}` : '';
  return { path, problem: `lacks ${listed(missing.map(quoted))}${shape}` };
}

const quoted = (choice: unknown): string => JSON.stringify(choice);

const TYPE_WORDS: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  number: 'a number',
  object: 'an object',
  string: 'a string',
};

/** Says what a value must be, such as "a list of strings". It never quotes the value, which may be a secret. */
function describe(shape: AnySchemaObject): string {
  if (shape.description) return shape.description;
  if (shape.enum) {
    const choices = shape.enum.filter((choice: unknown) => choice !== null).map(quoted);
    return `${choices.length > 1 ? 'one of ' : ''}${listed(choices, 'or')}`;
  }
  const types = [shape.type].flat().filter((type) => type !== 'null');
  return [
    listed(
      types.map((type) =>
        type === 'array' && shape.items?.type === 'string' ? 'a list of strings' : (TYPE_WORDS[type] ?? type),
      ),
      'or',
    ),
    shape.required && `with ${listed(shape.required.map(quoted))}`,
    shape.minLength && 'that is not empty',
    shape.minimum !== undefined && `from ${shape.minimum}`,
    shape.exclusiveMinimum !== undefined && `above ${shape.exclusiveMinimum}`,
    shape.maximum < Number.MAX_SAFE_INTEGER && `up to ${shape.maximum}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * Hooks on these events can refuse a tool call. If one seems misplaced, as with `PreToolUse` at the top level, Claude
 * Code skips the file rather than run without the hook.
 */
export const BLOCKING_EVENTS: readonly string[] = keysOf(schema.properties.hooks);
const OTHER_EVENTS = words(`
  ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded Interrupt
  MessageDisplay Notification PermissionDenied PostCompact PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure
  PreCompact PreModelSwitch SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted
  TaskCreated TeammateIdle UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove`);
export const HOOK_EVENTS: readonly string[] = [...BLOCKING_EVENTS, ...OTHER_EVENTS];
/** Claude Code does not look for misplaced hooks under these keys. */
const UNSEARCHED_KEYS = words(`
  additionalMarketplaces enabledPlugins env extraKnownMarketplaces lspServers managedMcpServers mcpServers
  modelSettings pluginConfigs skillOverrides`);
const SEARCH_DEPTH = 4;
const HOOKS_SHAPE = '"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "…"}]}]}';

function misplacedHook(path: JsonPath): Cause[] {
  return [{ path, problem: `looks like a hook out of place: hooks go at the top level, as ${HOOKS_SHAPE}` }];
}

/** The keys of an object, with the last value of each. */
function entriesOf(node: JsonNode | undefined): [string, JsonNode][] {
  return [...new Map(propertiesOf(node).map(({ name, value }) => [name, value]))];
}

/** Whether a node looks like `{"matcher": "Bash", "hooks": […]}`. */
function isHookGroup(node: JsonNode): boolean {
  if (node.type !== 'object' || propertiesOf(node).some(({ name }) => HOOK_EVENTS.includes(name))) return false;
  const hooks = nodeAt(node, ['hooks']);
  return itemsOf(hooks).length > 0 || nodeAt(hooks, ['type'])?.type === 'string';
}

function misplacedHooks(tree: JsonNode): Cause[] {
  return entriesOf(tree).flatMap(([name, value]) => {
    if (name !== 'hooks') return searchKey(name, value, [name], true, 0);
    if (itemsOf(value).some(({ type }) => type === 'object') || isHookGroup(value))
      return [{ path: [name], problem: `must be keyed by event, as in ${HOOKS_SHAPE}` }];
    if (value.type === 'array') return searchNode(value, [name], true, 0);
    // A list is taken for an event's hooks, even under a name that the agent does not know.
    return entriesOf(value).flatMap(([event, groups]) =>
      groups.type === 'array'
        ? itemsOf(groups).flatMap((group, index) => searchNode(group, [name, event, index], false, 0))
        : searchNode(groups, [name, event], !HOOK_EVENTS.includes(event), 0),
    );
  });
}

function searchKey(name: string, value: JsonNode, path: JsonPath, isGroupMisplaced: boolean, depth: number): Cause[] {
  const isEmpty = value.type === 'null' || (value.type === 'array' && itemsOf(value).length === 0);
  if (BLOCKING_EVENTS.includes(name) && !isEmpty) return misplacedHook(path);
  const isRuleList = path.length === 2 && path[0] === 'permissions' && ['allow', 'ask', 'deny'].includes(name);
  const isHookData = path.length === 6 && path[0] === 'hooks' && path[3] === 'hooks';
  if ((path[0] !== 'hooks' && UNSEARCHED_KEYS.includes(name)) || isRuleList || isHookData) return [];
  return searchNode(value, path, isGroupMisplaced && !OTHER_EVENTS.includes(name), depth);
}

function searchNode(node: JsonNode, path: JsonPath, isGroupMisplaced: boolean, depth: number): Cause[] {
  if (depth >= SEARCH_DEPTH) return [];
  if (isGroupMisplaced && isHookGroup(node)) return misplacedHook(path);
  return [
    ...itemsOf(node).flatMap((item, index) => searchNode(item, [...path, index], isGroupMisplaced, depth + 1)),
    ...entriesOf(node).flatMap(([name, value]) => searchKey(name, value, [...path, name], isGroupMisplaced, depth + 1)),
  ];
}
