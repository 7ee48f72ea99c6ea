// Turns `import validate from './x.schema.json?validator'` into ajv's standalone code, because compiling
// a schema at run time costs several Node start-ups. The bundler and the test runner both use it.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';

export const VALIDATOR_SUFFIX = /\?validator$/;

/** Gives each top-level key its own function, which V8 compiles only once a file has that key. */
function withKeysApart(schema) {
  if (!schema.properties) return schema;
  const $defs = { ...schema.$defs };
  const properties = Object.entries(schema.properties).map(([key, shape], index) => {
    if (!shape.properties && !shape.items && !shape.additionalProperties) return [key, shape];
    $defs[`key${index}`] = shape;
    return [key, { $ref: `#/$defs/key${index}` }];
  });
  return { ...schema, properties: Object.fromEntries(properties), $defs };
}

export function validatorSource(schemaPath) {
  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    strictTypes: false,
    strictTuples: false,
    verbose: true,
    inlineRefs: false,
    code: { source: true, esm: true },
  });
  const code = standaloneCode(ajv, ajv.compile(withKeysApart(JSON.parse(readFileSync(schemaPath, 'utf8')))));
  // ajv asks for its helpers with `require`, even in an ES module.
  return code.replace(
    /const (\w+) = require\("(ajv\/[^"]+)"\)\.default;/g,
    'import $1_module from "$2.js";const $1 = $1_module.default ?? $1_module;',
  );
}
