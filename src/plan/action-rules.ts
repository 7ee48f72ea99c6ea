// The policy in words, so that an agent plans around its limits instead of running into them.
import type { Origin } from '../core/api.d.ts';
import { groupBy, uniqueBy } from '../core/collections.ts';
import { codeSpan } from '../core/markdown.ts';
import { literalPath } from '../core/path-pattern.ts';
import type { PathEntry, Policy } from '../core/policy.ts';
import { isInHome } from '../core/policy-lookup.ts';
import type { Verdict } from '../core/verdict.ts';
import { listed } from '../core/words.ts';
import { commandLine } from '../shell/word.ts';

/** The text is sent with every request, so each list is cut short. */
const MOST_PATHS = 10;
const MOST_COMMANDS = 6;

/** What the team chose comes before what every repository gets. */
const TELLING_FIRST: readonly Origin[] = ['task', 'pin', 'deploy', 'migration', 'coverage'];

export interface Audience {
  readonly title: string;
  /** Where the full rules stand. */
  readonly rulesIn: string;
  /** Whether a command that no rule matches runs, in a sandbox, instead of asking. */
  readonly runsOtherCommands: boolean;
}

function some(items: readonly string[], most: number): string {
  const spans = [...new Set(items)].map(codeSpan);
  return listed(spans.length > most ? [...spans.slice(0, most), 'more'] : spans);
}

function pathList(entries: readonly PathEntry[]): string {
  const rank = ({ reason }: PathEntry): number => TELLING_FIRST.indexOf(reason.origin) >>> 0;
  const isFile = ({ pattern }: PathEntry): number => Number(!pattern.includes('**'));
  const patterns = entries
    .filter((entry) => !isInHome(entry))
    .sort((a, b) => rank(a) - rank(b) || isFile(a) - isFile(b))
    .map(({ pattern }) => {
      const literal = literalPath(pattern);
      return literal ? literal.path + (literal.isFolder ? '/**' : '') : pattern;
    });
  return some(patterns, MOST_PATHS);
}

function bullet(lead: string, list: string): string[] {
  return list ? [`- ${lead} ${list}.`] : [];
}

function pathLines({ paths }: Policy, verdict: Verdict): string[] {
  const wanted = paths.filter((entry) => entry.verdict === verdict);
  const reads = wanted.filter(({ access }) => access === 'read' && verdict !== 'allow');
  const chosen = pathList(reads.filter(({ reason }) => reason.origin !== 'secret'));
  const hasSecrets = reads.some(({ reason }) => reason.origin === 'secret');
  return [
    ...bullet('Editing', pathList(wanted.filter(({ access }) => access === 'edit'))),
    ...bullet('Reading', chosen),
    ...(hasSecrets ? ['- Reading env files, keys and credentials.'] : []),
  ];
}

function actionLines({ commands, tools }: Policy, verdict: Verdict): string[] {
  const wanted = uniqueBy(
    commands.filter((entry) => entry.verdict === verdict && !entry.isSpelling && entry.reason.origin !== 'cap'),
    // `npm test`, `npm run test` and `npm test --` are one command to a reader.
    ({ words }) => words.filter((word) => word !== 'run' && word !== '--').join(' '),
  );
  const lines = [...groupBy(wanted, ({ category }) => category)].flatMap(([category, entries]) => {
    // One of each tool or task first, so that spellings of the same thing do not fill the list.
    const spread = [...uniqueBy(entries, ({ words, reason }) => `${words[0]} ${reason.evidence}`), ...entries];
    const list = some(
      spread.map(({ words }) => commandLine(words)),
      MOST_COMMANDS,
    );
    return bullet(category && verdict !== 'allow' ? `Commands (${category}):` : 'Running', list);
  });
  const servers = tools.filter((tool) => tool.verdict === verdict).map(({ server }) => server);
  return [...lines, ...bullet('MCP servers:', some(servers, MOST_PATHS))];
}

/** `policy.paths` has to include the rules that were chosen for the scope. */
export function actionRules(policy: Policy, { title, rulesIn, runsOtherCommands }: Audience): string {
  const linesFor = (verdict: Verdict): string[] => [...pathLines(policy, verdict), ...actionLines(policy, verdict)];
  const part = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`${heading}\n\n${lines.join('\n')}`] : [];
  const others = runsOtherCommands
    ? '- Any edit that is not free, and any command that needs the network or has to leave the sandbox.'
    : '- Any edit or command that is not free.';
  return [
    '',
    '## Action rules',
    `These limits are set for ${title}. Plan your work around them. Where two overlap, the stricter holds. The full rules are in ${codeSpan(rulesIn)}.`,
    ...part('Free:', [
      '- Reading and searching the repository.',
      ...linesFor('allow'),
      ...(runsOtherCommands ? ['- Other commands, inside the sandbox.'] : []),
    ]),
    ...part("Needs a person's approval:", [...linesFor('ask'), others]),
    ...part('Never:', linesFor('deny')),
    'A denial means stop. Do not work around it with another command, spelling, script or tool, and do not change the rules. Say what was denied, and go on with the work that does not depend on it.',
    'Before you repeat an action that cannot be undone, such as mailing a list, state its reach: how many targets, and which. Write the targets to a file, one a line, and ask a person to approve the job. Then act only through `perms cap run JOB FILE`. At `LIMIT HIT`, stop and report that line; do not split or rebuild the list.',
    'To ask for approval, write this and wait for a yes:',
    [
      '```text',
      'APPROVAL NEEDED',
      'Action: <the exact command or edit>',
      'Why: <what the task needs it for>',
      'Reversible: <yes, and how; or no>',
      '```\n',
    ].join('\n'),
  ]
    .join('\n\n')
    .slice(1);
}
