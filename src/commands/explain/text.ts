import { titleOf } from '../../agents/index.ts';
import type { ExplainResult, Explanation, RuleJson } from '../../model/api.d.ts';
import { VERDICTS } from '../../model/verdict.ts';
import { groupBy } from '../../util/collections.ts';
import { count, digits, percent } from '../../util/words.ts';
import { paint, VERDICT_COLOURS } from '../shared/terminal.ts';
import { liftLine } from './lift.ts';

function ruleLine({ text, file, line }: RuleJson): string {
  return `${text}  ${paint('dim', `${file}:${line}`)}`;
}

function scriptLine({ verdict, certain, reason }: NonNullable<Explanation['script']>): string {
  const can = verdict === 'allow' ? (certain ? 'can' : 'may') : 'cannot';
  return `${can} write here: ${reason}`;
}

function shares(files: NonNullable<Explanation['files']>): string {
  return VERDICTS.filter((verdict) => files[verdict] > 0)
    .map((verdict) => `${paint(VERDICT_COLOURS[verdict], verdict)} for ${count(files[verdict], 'file')}`)
    .join(', ');
}

/** Where the name in the lock would mislead: an `unattended` rule is written for any scope. */
const ORIGIN_NAMES: Readonly<Record<string, string>> = { task: 'feature', unattended: 'scope' };

function details(answer: Explanation): [string, string | undefined][] {
  const { rule, beaten, coverage, script, files, stops = [] } = answer;
  return [
    ['no prompt', stops.length > 0 ? answer.reason : undefined],
    ...stops.flatMap(({ reason, remedy }): [string, string][] => [
      ['sandbox', reason],
      ['to fix', remedy],
    ]),
    ['rule', rule ? ruleLine(rule) : undefined],
    [
      'evidence',
      rule?.origin &&
        `${rule.evidence}  ${paint('dim', `from \`perms init\` (${ORIGIN_NAMES[rule.origin] ?? rule.origin})`)}`,
    ],
    ['set in', rule?.source],
    [
      'this file',
      coverage?.total
        ? `covered ${percent(coverage.covered, coverage.total)}% (${digits(coverage.covered)} of ${digits(coverage.total)})`
        : undefined,
    ],
    ...beaten.map((each): [string, string] =>
      each.verdict === rule?.verdict ? ['also', ruleLine(each)] : ['beats', `${each.verdict} ${ruleLine(each)}`],
    ),
    ['inside', files && shares(files)],
    ['to lift', liftLine(answer)],
    ['a script', script && scriptLine(script)],
  ];
}

function verdictText({ verdict, certain, classified }: Explanation): string {
  if (classified) return paint('bold', 'up to the classifier');
  return `${paint(VERDICT_COLOURS[verdict], verdict)}${certain ? '' : ' (not certain)'}`;
}

function answerLines(answer: Explanation): string[] {
  const { agent, verdict, reason, files, stops } = answer;
  // The verdict on a folder's own name would mislead where its files get others.
  if (files && VERDICTS.some((each) => each !== verdict && files[each] > 0)) {
    return [`  ${titleOf(agent)}: ${shares(files)}`, `    ${paint('dim', 'name a file to see its rule')}`];
  }
  const outcome = stops && `the sandbox ${stops.some((stop) => stop.certain) ? 'will' : 'may'} stop it`;
  return [
    `  ${titleOf(agent)}: ${verdictText(answer)}, ${outcome ? `but ${paint(VERDICT_COLOURS.deny, outcome)}` : `because ${reason}`}`,
    ...details(answer).flatMap(([name, text]) => (text ? [`    ${paint('dim', name.padEnd(9))} ${text}`] : [])),
  ];
}

export function renderExplain({ results }: ExplainResult): string[] {
  return [...groupBy(results, ({ index }) => index).values()].flatMap((answers, place) => [
    ...(place > 0 ? [''] : []),
    paint(
      'bold',
      Object.entries(answers[0]?.call ?? {})
        .flat()
        .join(' '),
    ),
    ...answers.flatMap(answerLines),
  ]);
}
