import type { ExplainResult, Explanation } from '../../app/explain.ts';
import type { RuleJson } from '../../app/rule-json.ts';
import { groupBy } from '../../core/collections.ts';
import { AGENT_TITLES } from '../../core/settings.ts';
import { VERDICTS } from '../../core/verdict.ts';
import { digits, percent } from '../../core/words.ts';
import { paint, VERDICT_COLOURS } from '../terminal.ts';

function ruleLine({ text, file, line }: RuleJson): string {
  return `${text}  ${paint('dim', `${file}:${line}`)}`;
}

function details({ rule, beaten, lift, coverage, script, files }: Explanation): [string, string | undefined][] {
  return [
    ['rule', rule ? ruleLine(rule) : undefined],
    ['evidence', rule?.origin && `${rule.origin}: ${rule.evidence}`],
    ...beaten.map((each): [string, string] => [
      each.verdict === rule?.verdict ? 'also' : 'beats',
      `${each.verdict} ${ruleLine(each)}`,
    ]),
    [
      'coverage',
      coverage?.total
        ? `${percent(coverage.covered, coverage.total)}% (${digits(coverage.covered)} of ${digits(coverage.total)})`
        : undefined,
    ],
    ['inside', files && VERDICTS.map((verdict) => `${digits(files[verdict])} ${verdict}`).join(', ')],
    ['to lift', lift && `put ${lift} in .perms/config.jsonc, and run \`perms init\``],
    [
      'script',
      script &&
        `${script.verdict === 'allow' ? `${script.certain ? 'can' : 'may'} write here` : 'cannot write here'}: ${script.reason}`,
    ],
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
    ...answers.flatMap((answer) => [
      `  ${AGENT_TITLES[answer.agent]}: ${paint(VERDICT_COLOURS[answer.verdict], answer.verdict)}${answer.certain ? '' : ' (not certain)'}, because ${answer.reason}`,
      ...details(answer).flatMap(([name, text]) => (text ? [`    ${paint('dim', name.padEnd(9))} ${text}`] : [])),
    ]),
  ]);
}
