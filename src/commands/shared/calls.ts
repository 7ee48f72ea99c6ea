import { CALL_KINDS, type Call, type CallKind } from '../../model/call.ts';
import { locationOf, type SourceFile } from '../../model/settings.ts';
import { PermsError } from '../../util/errors.ts';
import { jsonValue, parseJson } from '../../util/json-tree.ts';
import { listed } from '../../util/words.ts';

const SHAPE = 'give a JSON list such as [{"edit": "src/a.ts"}, {"bash": "make deploy"}]';

export function parseCalls(file: SourceFile): unknown[] {
  const { tree, errors } = parseJson(file, 'jsonc');
  if (errors[0]) throw new PermsError(`${locationOf({ file, range: errors[0].range })}: ${errors[0].message}`, SHAPE);
  if (tree?.type !== 'array') throw new PermsError(`${file.path} does not hold a list of calls`, SHAPE);
  return jsonValue(tree) as unknown[];
}

export function callOf(json: unknown, index: number): Call {
  const given = Object.entries(typeof json === 'object' && json !== null ? json : {}).filter(([key]) =>
    (CALL_KINDS as readonly string[]).includes(key),
  );
  const [kind, target] = given[0] ?? [];
  if (given.length !== 1 || typeof target !== 'string' || target.trim() === '') {
    throw new PermsError(`call ${index + 1} needs exactly one of ${listed(CALL_KINDS, 'or')}, with a text`, SHAPE);
  }
  return { kind: kind as CallKind, target };
}
