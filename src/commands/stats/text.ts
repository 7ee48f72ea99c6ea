import { titleOf } from '../../agents/index.ts';
import type { Counts, PlaceRow, Replay, StatsResult, Suggestion, Summary } from '../../stats/counts.ts';
import { groupBy } from '../../util/collections.ts';
import { count, digits, listed, percent } from '../../util/words.ts';
import { paint, section } from '../shared/terminal.ts';

const SHOWN_PLACES = 10;
const SHOWN_SUGGESTIONS = 5;
const TITLES: Readonly<Record<Suggestion['kind'], string>> = {
  allow: 'Allow',
  'test-first': 'Test',
  instructions: 'Instruct',
  'drop-allow': 'Drop',
};

type Row = readonly string[];

function table(heading: Row, rows: readonly Row[]): string[] {
  const widths = heading.map((title, at) => Math.max(title.length, ...rows.map((row) => row[at]?.length ?? 0)));
  const line = (row: Row): string =>
    row.map((cell, at) => (at === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[at] ?? 0))).join('  ');
  return rows.length === 0 ? [] : [paint('bold', line(heading)), ...rows.map(line)];
}

function approvalsCell({ approvals, unrecorded }: Counts): string {
  return approvals === null ? 'not recorded' : `${digits(approvals)}${unrecorded > 0 ? '+' : ''}`;
}

function summaryRow(name: string, summary: Summary): Row {
  const { runs, steppedIn, unrecorded, refusals, interruptions, followUps, denials } = summary;
  const share = `${digits(steppedIn)}${unrecorded > 0 && steppedIn < runs ? '+' : ''} (${percent(steppedIn, runs)}%)`;
  return [
    name,
    digits(runs),
    share,
    approvalsCell(summary),
    ...[refusals, interruptions, followUps, denials].map(digits),
  ];
}

function summaryTable({ weeks, agents, total }: StatsResult): string[] {
  return table(
    ['Week of', 'Runs', 'Stepped in', 'Approvals', 'Refusals', 'Interruptions', 'Follow-ups', 'Rule denials'],
    [
      ...weeks.map((each) => summaryRow(each.week, each)),
      ...(agents.length > 1 ? agents.map((each) => summaryRow(titleOf(each.agent), each)) : []),
      ...(weeks.length > 1 ? [summaryRow('All', total)] : []),
    ],
  );
}

function filterText({ since, branch }: StatsResult): string {
  const start = since?.replace('T00:00:00.000Z', '').replace(/T(\d\d:\d\d).*/, ' $1 UTC');
  return `${branch ? ` on ${branch}` : ''}${start ? ` since ${start}` : ''}`;
}

function headline(result: StatsResult): string[] {
  const { runs, steppedIn, oneIn, unrecorded, unanswered } = result.total;
  const whose = `${listed(result.agents.map(({ agent }) => titleOf(agent)))}${filterText(result)}`;
  const rate = steppedIn === runs ? 'every run' : `${unrecorded > 0 ? 'at least ' : ''}1 run in ${oneIn}`;
  const nobody =
    unrecorded > 0 ? 'No step by a person is recorded' : unanswered > 0 ? 'Nobody stepped in' : 'Nobody had to step in';
  const verdict = steppedIn > 0 ? `A person stepped in on ${rate}` : nobody;
  const lost = `${paint('bold', `${count(unanswered, 'call')} needed a yes where nobody could answer`)}, and did not run. \`perms doctor\` finds the usual causes.`;
  return [
    ...(unanswered > 0 ? [lost] : []),
    `${paint('bold', verdict)}: ${digits(steppedIn)} of ${count(runs, 'run')} of ${whose}.`,
    ...(unrecorded > 0 ? [`Approvals are not recorded for ${count(unrecorded, 'call')}, so there may be more.`] : []),
  ];
}

function placeTable(title: string, places: readonly PlaceRow[]): string[] {
  const hasUnanswered = places.some(({ unanswered }) => unanswered > 0);
  const rows = places
    .slice(0, SHOWN_PLACES)
    .map((place) => [
      place.name,
      approvalsCell(place),
      ...[place.refusals, place.denials, ...(hasUnanswered ? [place.unanswered] : [])].map(digits),
    ]);
  return [
    ...table([title, 'Approvals', 'Refusals', 'Rule denials', ...(hasUnanswered ? ['Unanswered'] : [])], rows),
    ...(places.length > SHOWN_PLACES ? [paint('dim', more(places.length - SHOWN_PLACES))] : []),
  ];
}

function more(amount: number): string {
  return `and ${digits(amount)} more, in \`--format json\``;
}

function replaySection(replay: Replay): string[] {
  const { prompts, saved, unrecorded, unanswered } = replay;
  const some = (amount: number, what: string, fate: string): string | false =>
    amount > 0 && `${count(amount, what)} ${fate}.`;
  const none = unrecorded > 0 ? 'Prompts are not recorded in these logs.' : 'The logs hold no prompt to save.';
  return section('Replay', [
    prompts > 0 ? `These rules would have saved ${digits(saved)} of ${count(prompts, 'prompt')}.` : none,
    some(replay.refusedNowAllowed, 'call', 'that a person refused would now run unasked'),
    some(replay.stillAsked, 'prompt', 'would remain'),
    some(replay.nowDenied, 'prompt', 'would become a denial'),
    some(replay.uncertain, 'prompt', 'cannot be judged for certain'),
    some(replay.deniedNowAllowed, 'call', 'that a rule denied would now run'),
    some(replay.allowedNowAsked, 'call', 'that ran unasked would now ask'),
    some(replay.allowedNowDenied, 'call', 'that ran unasked would now be denied'),
    unanswered > 0 &&
      `${digits(replay.unansweredNowAllowed)} of ${count(unanswered, 'unanswered call')} would now run.`,
    unrecorded > 0 &&
      `Of ${count(unrecorded, 'call')} with no recorded decision, ${digits(replay.unrecordedNowAsked)} would ask and ${digits(replay.unrecordedNowDenied)} would be denied.`,
  ]);
}

function suggestionSections(suggestions: readonly Suggestion[]): string[][] {
  return [...groupBy(suggestions, ({ kind }) => kind)].map(([kind, all]) => [
    ...all.slice(0, SHOWN_SUGGESTIONS).flatMap(({ message, entry }, index) => [
      ...section(index === 0 ? TITLES[kind] : '', [message, entry && `In ${entry.file}:`]),
      // Never wrapped, so that it can be pasted.
      ...(entry ? [`${' '.repeat(12)}${paint('green', entry.text)}`] : []),
    ]),
    ...(all.length > SHOWN_SUGGESTIONS ? section('', [more(all.length - SHOWN_SUGGESTIONS)]) : []),
  ]);
}

export function renderStats(result: StatsResult): string[] {
  if (result.total.runs === 0) {
    const hint = result.since || result.branch ? 'Try it without the filter.' : 'For logs from CI, give `--logs DIR`.';
    return [`Found no run in this repository${filterText(result)}. ${hint}`];
  }
  return [
    headline(result),
    summaryTable(result),
    placeTable('Folder', result.folders),
    placeTable('Command', result.commands),
    placeTable('Tool', result.tools),
    result.replay ? replaySection(result.replay) : [],
    ...suggestionSections(result.suggestions),
  ]
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index === 0 ? block : ['', ...block]));
}
