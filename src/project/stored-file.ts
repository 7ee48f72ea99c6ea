// Parses the files that perms keeps under `.perms/`, with errors that name the line and the cause.
import type { ErrorObject, ValidateFunction } from 'ajv';
import type { SourceFile } from '../model/settings.ts';
import { conflictOffset } from '../util/conflict-markers.ts';
import { PermsError } from '../util/errors.ts';
import { itemsOf, type JsonNode, jsonValue, nodeAt, parseJson, propertiesOf } from '../util/json-tree.ts';
import { positionFinder } from '../util/source-file.ts';
import { listed, nearest } from '../util/words.ts';

export const FORMAT_VERSION = 1;

export function errorAt(file: SourceFile, offset: number, message: string, help?: string): PermsError {
  const { line, column } = positionFinder(file.text)(offset);
  return new PermsError(`${file.path}:${line}:${column}: ${message}`, help);
}

/** For a file, or the part of it from `start` to `end`, whose conflicts `init` settles. */
export function refuseConflict(file: SourceFile, start = 0, end?: number): void {
  const offset = conflictOffset(file.text.slice(start, end));
  if (offset >= 0) throw errorAt(file, start + offset, 'an unresolved merge conflict', 'run `perms init` to settle it');
}

/** The values allowed at a path such as `tests.*.agent`, where they depend on the agents and no schema can list them. */
type Choices = Readonly<Record<string, readonly string[]>>;

/** `help` says how to mend the file where nothing more exact is known. */
export function parseStoredFile(
  file: SourceFile,
  validate: ValidateFunction,
  help?: string,
  choices: Choices = {},
  isAlsoAllowed: (value: string) => boolean = () => false,
): unknown {
  const conflict = conflictOffset(file.text);
  if (conflict >= 0) throw errorAt(file, conflict, 'an unresolved merge conflict', 'resolve it, then run `perms init`');
  const { tree, errors } = parseJson(file, 'jsonc');
  if (errors[0]) throw errorAt(file, errors[0].range.offset, errors[0].message, help);
  if (!tree) throw new PermsError(`${file.path} is empty`, help ?? 'delete it, or start it with { "version": 1 }');
  const version: unknown = nodeAt(tree, ['version'])?.value;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new PermsError(`${file.path} has format version ${version}, from a newer perms`, 'upgrade perms');
  }
  refuseRepeatedKeys(file, tree);
  for (const [path, allowed] of Object.entries(choices)) {
    const [list = '', , ...rest] = path.split('.');
    for (const [index, item] of itemsOf(nodeAt(tree, [list])).entries()) {
      const node = nodeAt(item, rest);
      if (node && !allowed.includes(node.value) && !isAlsoAllowed(node.value))
        throw errorAt(file, node.offset, `"${path.replace('*', String(index))}" ${mustBe(allowed)}`, help);
    }
  }
  const value = jsonValue(tree);
  const error = validate(value) ? undefined : validate.errors?.[0];
  if (error) throw schemaError(file, tree, error, help);
  return value;
}

function refuseRepeatedKeys(file: SourceFile, node: JsonNode): void {
  const seen = new Set<string>();
  for (const { name, key } of propertiesOf(node)) {
    if (seen.has(name)) throw errorAt(file, key.offset, `"${name}" is given twice`, 'keep one of the two');
    seen.add(name);
  }
  for (const child of node.children ?? []) refuseRepeatedKeys(file, child);
}

function schemaError(file: SourceFile, tree: JsonNode, error: ErrorObject, help?: string): PermsError {
  const steps = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const node = nodeAt(tree, steps) ?? tree;
  const name = steps.length > 0 ? `"${steps.join('.')}"` : 'the file';
  if (error.keyword === 'additionalProperties') {
    const key = String(error.params.additionalProperty);
    const known = Object.keys(error.parentSchema?.properties ?? {}).filter((each) => each !== '$schema');
    const likely = nearest(key, known);
    const offset = nodeAt(node, [key])?.parent?.offset ?? node.offset;
    return errorAt(
      file,
      offset,
      `unknown key "${key}"`,
      likely ? `did you mean "${likely}"?` : `the keys here are ${listed(known)}`,
    );
  }
  const choices: unknown[] | undefined =
    error.keyword === 'const' ? [error.params.allowedValue] : error.params.allowedValues;
  return errorAt(file, node.offset, `${name} ${choices ? mustBe(choices) : error.message}`, help);
}

function mustBe(choices: readonly unknown[]): string {
  const texts = choices.map((each) => JSON.stringify(each));
  return `must be ${listed(texts, 'or')}`;
}
