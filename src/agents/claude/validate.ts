import validate from '../../../schemas/claude-settings.schema.json?validator';
import { type JsonNode, jsonValue, nodeAt, rangeOf } from '../../core/json-tree.ts';
import type { Fault, Scope } from '../../core/settings.ts';

export const TOP_LEVEL_KEYS: readonly string[] = ['model', 'permissions', 'sandbox'];
export const PERMISSION_KEYS: readonly string[] = ['allow', 'ask', 'deny', 'defaultMode'];
export const SANDBOX_KEYS: readonly string[] = ['enabled'];

/** The values for which Claude Code drops the whole file. */
export function valueFaults(tree: JsonNode, _scope: Scope): Fault[] {
  if (validate(jsonValue(tree))) return [];
  return (validate.errors ?? []).map((error) => {
    const path = error.instancePath.split('/').slice(1);
    return { kind: 'value', range: rangeOf(nodeAt(tree, path) ?? tree), message: `${path.join('.')} ${error.message}` };
  });
}
