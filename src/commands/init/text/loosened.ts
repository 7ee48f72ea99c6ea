import { titleOf } from '../../../agents/index.ts';
import type { CallJson } from '../../../model/call.ts';
import { groupBy } from '../../../util/collections.ts';
import { count, sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { Loosened } from '../types.ts';

const MOST_GROUPS = 8;
const MOST_CALLS = 3;

const LEADS = {
  unasked: 'now runs unasked',
  undenied: 'is no longer denied, and asks',
  ungated: 'is no longer gated, so it runs where prompts are skipped',
} as const;

const VERBS: Readonly<Record<string, string>> = {
  read: 'reading',
  script: 'a script writing',
  edit: 'editing',
  write: 'creating',
};

function callText(call: CallJson): string {
  return Object.entries(call)
    .map(([kind, target]) => (VERBS[kind] ? `${VERBS[kind]} ${target}` : `\`${target}\``))
    .join();
}

function groupLines(groups: readonly Loosened[]): string[] {
  const lines = groups.map(({ purpose, calls }) => `- ${purpose}: ${sample(calls.map(callText), MOST_CALLS)}`);
  if (lines.length <= MOST_GROUPS) return lines;
  const rest = groups.slice(MOST_GROUPS).flatMap(({ calls }) => calls.slice(0, 1).map(callText));
  return [
    ...lines.slice(0, MOST_GROUPS),
    `- ${count(rest.length, 'more group')}, listed by \`--format json\`: ${sample(rest, MOST_CALLS)}`,
  ];
}

export function loosenedSection(loosened: readonly Loosened[]): string[] {
  const paragraphs = [...groupBy(loosened, ({ agent, change }) => `${agent} ${change}`).values()].flatMap((groups) => {
    const { agent, change } = groups[0] as Loosened;
    const title = titleOf(agent);
    return change === 'mode'
      ? `${title} now starts in each person's own mode. In auto or acceptEdits, edits that no rule matches run unasked.`
      : [`Under ${title}, this ${LEADS[change]}:`, ...groupLines(groups)];
  });
  return section('Loosened', paragraphs);
}
