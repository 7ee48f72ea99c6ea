import type { Advice, Context } from '../../model/agent.ts';
import type { PathEntry, PathPattern } from '../../model/policy.ts';
import { literalPath } from '../../patterns/path-pattern.ts';
import { joinPath, relativeInside } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import type { CodexSettings } from './settings/index.ts';
import { CONFIG_FILE } from './settings/locations.ts';
import { isGlob, pathRuleText, WORKSPACE_ROOTS } from './settings/path-rule.ts';
import { dottedKey } from './settings/table.ts';

/** Only `deny` takes a glob, and Codex takes a bracket in a name for one. */
function entryFor(access: PathEntry['access'], pattern: PathPattern): string {
  const named = literalPath(pattern);
  if (named && !isGlob(named.path)) return pathRuleText(named.path, access === 'edit' ? 'read' : 'deny');
  return pathRuleText(pattern.replace(/[?[\]]/g, '[$&]'), 'deny');
}

export function adviseDeny(
  { layers, selection }: CodexSettings,
  access: PathEntry['access'],
  patterns: readonly PathPattern[],
  context: Context,
): Advice {
  const folder = relativeInside(context.root, context.cwd) ?? '';
  const entries = sample(
    patterns.map((pattern) => entryFor(access, relativeInside(folder, pattern) ?? pattern)),
    4,
  );
  const file = layers.findLast(({ scope }) => scope === 'project') ?? layers.at(-1);
  const [profile] = selection.chain;
  const table = ['permissions', profile ?? '', 'filesystem', WORKSPACE_ROOTS];
  const key = [table, ['default_permissions'], ['sandbox_mode']].map((keys) => file?.placeOf(keys)).find(Boolean);
  return {
    place: {
      file: file ?? { path: joinPath(folder, CONFIG_FILE), text: '' },
      range: key?.key ?? { offset: 0, length: 0 },
    },
    text:
      profile === undefined
        ? `select a permission profile that has ${entries}`
        : `put ${entries} under [${dottedKey(table)}]`,
  };
}
