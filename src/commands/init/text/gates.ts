import { listed, sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { GatesSummary } from '../types.ts';

const CHECKS_SHOWN = 4;
/** The gates that a reader knows best, which stand for their category where the repository has them. */
const BEST_KNOWN = ['git push', 'git reset --hard'];

const quoted = (command: string): string => `\`${command}\``;

export function gatesSection({ categories, checks, daily }: GatesSummary): string[] {
  const sentence = (lead: string, setting: string): string | false => {
    const names = categories
      .filter((each) => each.setting === setting && each.commands.length > 0)
      .map(({ category, commands }) => {
        const example = commands.find((command) => BEST_KNOWN.includes(command));
        return example ? `${category} (${quoted(example)})` : category;
      });
    return names.length > 0 && `${lead} ${listed(names)}.`;
  };
  const off = categories.filter(({ setting }) => setting === 'off').map(({ category }) => category);
  const has = (program: string): boolean => daily.some((command) => command.startsWith(`${program} `));
  const free = [has('git') && 'local git', has('gh') && 'reading with gh'].filter((each) => each !== false);
  const sentences = [
    free.length + checks.length > 0 && `Free: ${sample([...free, ...checks.map(quoted)], free.length + CHECKS_SHOWN)}.`,
    checks.length === 0 && 'Found no check that is safe to run unasked.',
    sentence('Need a yes:', 'ask'),
    sentence('Refused:', 'deny'),
    off.length > 0 && `Turned off: ${listed(off)}.`,
  ];
  return section('Gates', [sentences.filter(Boolean).join(' ')]);
}
