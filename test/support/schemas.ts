import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { PROJECT_ROOT } from './repository.ts';

const folder = join(PROJECT_ROOT, 'schemas/output');
// The published schemas let later releases add fields. Here a field that they do not describe is a fault.
const closed = (_key, value) => (value?.required ? { additionalProperties: false, ...value } : value);
const schemas = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8'), closed));
const ajv = new Ajv({ schemas, allErrors: true });

/** How a command's result departs from its schema. */
export function schemaErrors(command, result) {
  ajv.validate(`${command}.schema.json`, JSON.parse(JSON.stringify(result)));
  return (ajv.errors ?? []).map(
    ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
  );
}
