import { readFile, stat } from 'node:fs/promises';
import { PermsError } from '../../../util/errors.ts';
import type { Report } from '../report.ts';
import { Malformed } from '../tally.ts';
import { readCoveragePy } from './coveragepy.ts';
import { readIstanbulFinal, readIstanbulSummary } from './istanbul.ts';
import { isObject, type JsonObject } from './json-values.ts';
import { readSimpleCov } from './simplecov.ts';

const LARGEST_MIB = 256;

/** Undefined for JSON of another kind. */
export async function readJsonReport(path: string): Promise<Report | undefined> {
  if ((await stat(path)).size > LARGEST_MIB * 2 ** 20) {
    throw new PermsError(`${path} is larger than ${LARGEST_MIB} MiB`, 'write the report as lcov, which has no limit');
  }
  const json = parse(await readFile(path, 'utf8'));
  if (isObject(json.meta) && isObject(json.files)) return readCoveragePy(json);
  // Jest's --json output holds the same data under one key.
  if (isObject(json.coverageMap)) return readIstanbulFinal(json.coverageMap);
  if (isObject(json.meta) && isObject(json.coverage)) return readSimpleCov({ all: json });
  const values = Object.values(json);
  const some = (key: string): boolean => values.some((value) => isObject(value) && isObject(value[key]));
  if (values.length === 0 || some('statementMap') || some('data')) return readIstanbulFinal(json);
  if (some('lines')) return readIstanbulSummary(json);
  return some('coverage') ? readSimpleCov(json) : undefined;
}

function parse(text: string): JsonObject {
  try {
    return JSON.parse(text.trimStart());
  } catch {
    // The parser's own message quotes the file, which may be anything.
    throw new Malformed('it is not complete, valid JSON');
  }
}
