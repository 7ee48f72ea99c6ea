import { ownFiles } from '../../agents/shared/linting.ts';
import { verdictOf } from '../../model/entry.ts';
import { groupBy } from '../../util/collections.ts';
import { count, sample } from '../../util/words.ts';
import type { Check } from '../project.ts';

export const deletedRule: Check = {
  id: 'deleted-rule',
  stage: 'effect',
  needsRepository: true,
  summary: 'a deny or ask that `perms init` wrote and someone deleted',
  explanation:
    'The lock still lists it, so the team believes that it holds. To lift a rule, change the config. An error.',
  *run(session, _, { entries, isSample }) {
    if (isSample) return;
    const [{ settings }, files] = [session, ownFiles(session)];
    const present = new Set(settings.rules.map(({ file, verdict, text }) => `${file.path} ${verdict} ${text}`));
    const loaded = new Set(settings.rules.map(({ file, text }) => `${file.path} ${text}`));
    const gone = entries.flatMap((entry) => {
      const file = files.find(({ path }) => path === entry.file);
      if (!file || entry.kind !== 'rule' || !['ask', 'deny'].includes(verdictOf(entry))) return [];
      if (
        present.has(`${file.path} ${verdictOf(entry)} ${entry.text}`) ||
        present.has(`${file.path} deny ${entry.text}`)
      )
        return [];
      // Some entries, such as the gate of an MCP tool, stand in the file without being rules.
      const isSetting = !loaded.has(`${file.path} ${entry.text}`) && file.text.includes(entry.text);
      return isSetting ? [] : { file, text: entry.text };
    });
    for (const [file, group] of groupBy(gone, (each) => each.file)) {
      yield {
        severity: 'error',
        place: { file, range: { offset: 0, length: 1 } },
        message: `${file.path} lacks ${count(group.length, 'rule')} that \`perms init\` wrote: ${sample(group.map(({ text }) => text))}`,
        help: 'run `perms init` to put them back; `perms explain` says how to lift one',
      };
    }
  },
};
