// Moves the caches of tests and builds to a temporary folder, which the profile lets them write.
import { CACHE_ROOT } from '../../../catalog/build-tools.ts';
import type { Compiled } from '../../../model/agent.ts';
import type { BlockEntry } from '../../../model/entry.ts';
import type { Policy } from '../../../model/policy.ts';
import { listed } from '../../../util/words.ts';
import { headerOf } from '../settings/file.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { VARIABLES_TABLE } from '../settings/profile.ts';
import { dottedKey, tomlString, valueAt } from '../settings/table.ts';
import { parseToml } from '../settings/toml.ts';

/** `kept` is what people wrote, with the generated text taken out. A variable that they set stays theirs. */
export function compileCaches({ builds = [] }: Policy, kept: CodexSettings): Compiled {
  const config = kept.layers.find(({ path }) => path === CONFIG_FILE);
  const variables = new Map(builds.flatMap((build) => Object.entries(build.variables)));
  const wanted = [...variables].filter(([name]) => valueAt(config?.value, [...VARIABLES_TABLE, name]) === undefined);
  if (wanted.length === 0) return { entries: [], losses: [] };

  const lines = wanted.map(([name, value]) => `${name} = ${tomlString(value)}`);
  // The comment tells this header from one that a person adds later, which the variables then move under.
  const table = [`[${dottedKey(VARIABLES_TABLE)}] # caches that the sandbox can write`, ...lines].join('\n');
  const under = config && headerOf(config, VARIABLES_TABLE);
  // TOML cannot add to a table that is written with braces or dotted keys.
  if (config && !under && parseToml({ path: config.path, text: `${config.text}\n${table}\n` }).fault) {
    const message = `Tests and builds cannot write their caches until you add these to your own ${dottedKey(VARIABLES_TABLE)}: ${lines.join(', ')}`;
    return { entries: [], losses: [{ message, paths: [], isGrave: true }] };
  }
  const place = under ? { at: 'cache_variables', text: lines.join('\n'), under } : { at: 'caches', text: table };
  const entry: BlockEntry = {
    kind: 'block',
    file: CONFIG_FILE,
    ...place,
    origin: 'build',
    evidence: 'the usual cache folders are read-only',
  };
  const tools = builds.filter((build) => wanted.some(([name]) => name in build.variables)).map(({ tool }) => tool);
  const message = `The caches of ${listed([...new Set(tools)])} go to ${CACHE_ROOT}`;
  return { entries: [entry], losses: [{ message, paths: [] }] };
}
