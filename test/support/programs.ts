import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The path of the first of these programs on PATH. Without one its tests are skipped, unless CI requires them. */
export function optionalProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (found) return found;
  if (process.env.PERMS_REQUIRE_PROGRAMS) throw new Error(`${names[0]} is not on PATH`);
  process.stderr.write(`Skipping the tests that need ${names[0]}: it is not on PATH.\n`);
  return undefined;
}
