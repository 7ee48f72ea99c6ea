// Some credential files are also a build tool's settings, and a sandbox hides them from the build too.

import { SECRET_PATTERNS } from '../../catalog/secrets.ts';
import { isLive } from '../../facts/guard-places.ts';
import type { Agent, Context, Loss } from '../../model/agent.ts';
import type { Settings } from '../../model/settings.ts';
import { words } from '../../patterns/names.ts';
import { filesNamed } from '../../repo/listing.ts';
import { groupBy } from '../../util/collections.ts';
import { listed } from '../../util/words.ts';

function hasSign(files: readonly string[], signs: string): boolean {
  return filesNamed(files, words(signs)).some(isLive);
}

/** One loss for each of the repository's build tools. It is grave where this person has such a file. */
export function hiddenBuildSettings(
  agent: Agent,
  settings: Settings,
  files: readonly string[],
  context: Context,
): Loss[] {
  const located = (pattern: string): string => context.home + pattern.slice(1);
  const isHidden = (target: string): boolean =>
    agent.decide(settings, { kind: 'read', target }, context).verdict === 'deny' &&
    // Only a sandbox stops a script.
    agent.decide(settings, { kind: 'script', target }, context).verdict !== 'allow';
  const hidden = SECRET_PATTERNS.filter(({ pattern, readBy }) => readBy && isHidden(located(pattern)));
  return [...groupBy(hidden, ({ readBy }) => readBy)].flatMap(([readBy, secrets]) => {
    if (!readBy || !hasSign(files, readBy.signs)) return [];
    const patterns = secrets.map(({ pattern }) => pattern);
    const pins = patterns.map((pattern) => `"${pattern}": "allow"`).join(', ');
    return {
      message: `The sandbox hides ${listed(patterns)}, so ${readBy.tool} may fail for whoever has one. To let builds and the agent read it, put \`${pins}\` under "readPins"`,
      paths: [],
      isGrave: patterns.some((pattern) => context.disk.kindOf(located(pattern)) === 'file'),
    };
  });
}
