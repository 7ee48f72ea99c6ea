// A file that drops out of force, or comes back, changes everything in it for one reason.

import type { Settings, SettingsFile } from '../../model/settings.ts';
import { codeSpan } from '../../util/words.ts';
import { settingCause } from './causes.ts';
import { type Pair, type SettingChange, undoneBy } from './pair.ts';

/** `withFile` gives the head's settings with the base's version of one file. */
export function lapses<Loaded extends Settings>(
  pair: Pair<Loaded>,
  withFile: (file: Loaded['files'][number]) => Loaded,
): SettingChange[] {
  const { agent, before, after, context } = pair;
  return before.files.flatMap((old): SettingChange[] => {
    const now = after.files.find(({ path }) => path === old.path);
    const [was, is] = [old.faults[0], now?.faults[0]];
    if (now && Boolean(was) === Boolean(is)) return [];
    const name = codeSpan(old.path);
    const gone = is ? `${name} no longer loads (${is.message})` : `${name} is deleted`;
    const file: SettingsFile = is && now ? now : old;
    const place = { file, range: (is ?? was)?.range ?? { offset: 0, length: 0 } };
    const restored = withFile(old);
    const isUndone = undoneBy((call) => agent.decide(restored, call, context));
    return [
      {
        title: was && now ? `${name} loads again` : gone,
        cause: settingCause(pair, is ? 'head' : 'base', place, (is ?? was)?.message ?? old.path),
        lapsed: old.path,
        explains: (difference) =>
          difference.doubt?.rule?.file.path === old.path || (!restored.refusal && isUndone(difference)),
      },
    ];
  });
}
