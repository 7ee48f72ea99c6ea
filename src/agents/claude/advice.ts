import type { Advice, Context } from '../../model/agent.ts';
import type { PathEntry, PathPattern } from '../../model/policy.ts';
import { nodeAt, rangeOf } from '../../util/json-tree.ts';
import { joinPath, relativeInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { spellPattern } from './settings/gitignore.ts';
import type { ClaudeSettings } from './settings/index.ts';
import { PROJECT_FILE } from './settings/locations.ts';

export function adviseDeny(
  settings: ClaudeSettings,
  access: PathEntry['access'],
  patterns: readonly PathPattern[],
  context: Context,
): Advice {
  const folder = relativeInside(context.root, context.cwd) ?? '';
  const file = settings.files.find(({ scope }) => scope === 'project') ?? settings.files.at(-1);
  const key = (nodeAt(file?.tree, ['permissions', 'deny']) ?? nodeAt(file?.tree, ['permissions']))?.parent
    ?.children?.[0];
  const rules = patterns.map((pattern) =>
    JSON.stringify(
      `${access === 'edit' ? 'Edit' : 'Read'}(/${spellPattern(relativeInside(folder, pattern) ?? pattern).text})`,
    ),
  );
  return {
    place: {
      file: file ?? { path: joinPath(folder, PROJECT_FILE), text: '' },
      range: key ? rangeOf(key) : { offset: 0, length: 0 },
    },
    text: `deny ${sample(rules, 4)}`,
  };
}
