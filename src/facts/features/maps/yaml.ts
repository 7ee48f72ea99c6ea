// Reads the YAML of a map strictly, since a misread glob would give a scope that the team did not define.
import { isScalar, visit } from 'yaml';
import { PermsError } from '../../../util/errors.ts';
import { positionFinder } from '../../../util/source-file.ts';
import { parseYaml } from '../../../util/yaml.ts';

type Mapping = ReadonlyMap<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return value instanceof Map;
}

/** Every scalar stays text, so that a label such as `1.10` or `no` keeps its spelling. */
export function readMapping(text: string): Mapping {
  const document = parseYaml(text, 'it', 'failsafe');
  const refuse = (offset: number, problem: string): never => {
    throw new PermsError(`line ${positionFinder(text)(offset).line} ${problem}`);
  };
  const [error] = document.errors;
  if (error) refuse(error.pos[0], `is not valid YAML: ${error.message}`);
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) refuse(range?.[0] ?? 0, 'is not valid YAML: a key is given twice');
        seen.add(value);
      }
    },
  });
  // Unquoted, `!docs/**` is a tag, and the exclusion would be lost.
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag) refuse(tag.pos[0], 'has a value that starts with "!" and needs quotes');
  let value: unknown;
  try {
    value = document.toJS({ mapAsMap: true, maxAliasCount: -1 }) || new Map();
  } catch (cause) {
    throw new PermsError(
      `it is not valid YAML (a glob that starts with "*" needs quotes): ${(cause as Error).message}`,
    );
  }
  if (!isMapping(value)) throw new PermsError('it does not hold names with their values');
  return value;
}

/** One value or a list of them. An anchor puts a list within a list. */
export function listOf(value: unknown): unknown[] {
  return [value].flat(3).filter((each) => each !== undefined && each !== null && each !== '');
}

export function textsOf(value: unknown, key: string): string[] {
  return listOf(value).map((each) => {
    if (typeof each !== 'string') throw new PermsError(`"${key}" holds something that is not a path`);
    return each;
  });
}

export function field(value: unknown, key: string): unknown {
  return isMapping(value) ? value.get(key) : undefined;
}
