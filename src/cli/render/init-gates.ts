import type { GatesSummary } from '../../app/init/types.ts';
import { listed, sample } from '../../core/words.ts';
import { section } from './section.ts';

const EXAMPLES = 2;

const quoted = (command: string): string => `\`${command}\``;

export function gatesSection({ categories, checks }: GatesSummary): string[] {
  const used = categories.filter(({ commands }) => commands.length > 0);
  const sentence = (lead: string, setting: string): string | false => {
    const chosen = used.filter((each) => each.setting === setting);
    const names = chosen.map(({ category, commands: [first = ''] }, index) =>
      index < EXAMPLES ? `${category} (${quoted(first)})` : category,
    );
    return names.length > 0 && `${lead} ${listed(names)}.`;
  };
  const off = categories.filter(({ setting }) => setting === 'off').map(({ category }) => category);
  const sentences = [
    sentence('Refused:', 'deny'),
    sentence('Need a yes:', 'ask'),
    off.length > 0 && `Turned off: ${listed(off)}.`,
    checks.length > 0 ? `Free: ${sample(checks.map(quoted), 2)}.` : 'Found no check that is safe to run unasked.',
  ];
  return section('Gates', [sentences.filter(Boolean).join(' ')]);
}
