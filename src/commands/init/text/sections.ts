// The sections of the summary of `perms init`, but for those on scopes.
// Sentences about one agent come from that agent's `init`.

import { AGENTS, titleOf } from '../../../agents/index.ts';
import { lossSentence } from '../../../agents/shared/compile.ts';
import type { Agent } from '../../../model/agent.ts';
import type { AgentId, CallJson } from '../../../model/api.d.ts';
import type { AgentSummary, InitOutcome } from '../../../model/init.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { groupBy } from '../../../util/collections.ts';
import { count, digits, listed, sample } from '../../../util/words.ts';
import { lineWidth, paint, section, VERDICT_COLOURS } from '../../shared/terminal.ts';
import type { AgentResult, GatesSummary, InitResult, Loosened } from '../types.ts';

export function agentOf(id: AgentId): Agent | undefined {
  return AGENTS.find((agent) => agent.id === id);
}

/** As many rules as fit in `room` columns, or else their number. */
function someRules(texts: readonly string[], room: number): string {
  const choices = [4, 3, 2, 1].map((shown) => sample(texts, shown));
  return choices.find(({ length }) => length <= room) ?? count(texts.length, 'rule');
}

export function verdictTable(
  { agent, title, files, rules, openWithoutPrompts }: AgentSummary,
  isScoped: boolean,
): string[] {
  const width = Math.max(...VERDICTS.map((verdict) => count(files[verdict], 'file').length));
  const room = lineWidth() - '  allow    '.length - width;
  const rank = (origin: string): number => ['task', 'pin', 'coverage', 'deploy', 'migration'].indexOf(origin);
  const isForOneFile = (text: string): number => Number(!text.includes('**'));
  // An agent that cannot refuse an edit says so in its own section.
  const canDeny = agentOf(agent)?.deniedEdit !== 'ask';
  const unmatched =
    isScoped || openWithoutPrompts === 0 ? 'all that no rule matches' : 'the rest, unless your mode accepts edits';
  return [
    paint('bold', `${title}, when it edits`),
    ...VERDICTS.filter((verdict) => canDeny || files[verdict] > 0 || verdict !== 'deny').map((verdict) => {
      // The broadest rules say the most.
      const texts = rules
        .filter((rule) => rule.verdict === verdict && rank(rule.origin) >= 0)
        .sort(
          (a, b) =>
            isForOneFile(a.text) - isForOneFile(b.text) ||
            rank(a.origin) - rank(b.origin) ||
            a.text.length - b.text.length,
        )
        .map(({ text }) => text);
      const lead = verdict === 'ask' ? `${unmatched}${texts.length > 0 ? '; ' : ''}` : '';
      const note = lead + (texts.length > 0 ? someRules(texts, room - lead.length) : '');
      return `  ${paint(VERDICT_COLOURS[verdict], verdict.padEnd(5))}  ${count(files[verdict], 'file').padStart(width)}  ${note}`.trimEnd();
    }),
  ];
}

export function baselineSection({ rules }: AgentSummary): string[] {
  const tools = [...new Set(rules.filter(({ origin }) => origin === 'deploy').map(({ evidence }) => evidence))];
  const named = tools.filter((tool) => tool !== 'deployment');
  const asks = [
    rules.some(({ origin }) => origin === 'migration') && 'migrations',
    rules.some(({ origin, evidence }) => origin === 'guard' && /coverage (report|settings)$/.test(evidence)) &&
      'coverage reports and settings',
  ].filter((each) => each !== false);
  return section('Baseline', [
    `Denies edits to deployment${named.length > 0 ? ` (${sample(named, 4)})` : ''}, permission files and git hooks, and reading env files, keys and credentials.${asks.length > 0 ? ` Asks for ${asks.join(', and for ')}.` : ''}`,
  ]);
}

export function changedSections(agents: readonly AgentSummary[]): string[] {
  return agents.flatMap((agent) => changedSection(agent, agents.length > 1));
}

function changedSection({ title, added, removed, rules }: AgentSummary, isNamed: boolean): string[] {
  const isFirstRun = removed.length === 0 && added.length > rules.length / 2;
  if (isFirstRun) return [];
  const [moved, fresh, gone] = [
    added.filter((text) => removed.includes(text)),
    added.filter((text) => !removed.includes(text)),
    removed.filter((text) => !added.includes(text)),
  ] as const;
  const verdictOf = (text: string): string | undefined => rules.find((rule) => rule.text === text)?.verdict;
  return section('Changed', [
    isNamed && added.length + removed.length > 0 && `For ${title}:`,
    fresh.length > 0 && `Added ${sample(fresh)}.`,
    moved.length > 0 && `Moved ${sample(moved.map((text) => `${text} to ${verdictOf(text)}`))}.`,
    gone.length > 0 && `Removed ${sample(gone)}.`,
  ]);
}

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

/** A server with no gate is named too, since it may only be one that the catalog does not know. */
export function serversSection({ servers = [] }: InitResult): string[] {
  const sentence = (lead: string, gate: string | undefined): string | false => {
    const names = [...new Set(servers.filter((server) => server.gate === gate).map(({ name }) => name))];
    return names.length > 0 && `${lead}: ${sample(names, 4)}.`;
  };
  const sentences = [sentence('Set to ask', 'ask'), sentence('Denied', 'deny'), sentence('Not gated', undefined)];
  return section('MCP', [sentences.filter(Boolean).join(' ')]);
}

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
      ? (agentOf(agent)?.init?.modeRemovedText ?? `${title} now starts in each person's own mode.`)
      : [`Under ${title}, this ${LEADS[change]}:`, ...groupLines(groups)];
  });
  return section('Loosened', paragraphs);
}

export function limitsSection(outcome: InitOutcome): string[] {
  const losses = outcome.losses.map((loss) => lossSentence(loss, 2));
  const own = agentOf(outcome.agent)?.init?.limitsText?.(outcome, losses);
  return section(own?.title ?? outcome.title, own?.lines ?? losses);
}

function hookSection({ failsClosed, budget }: NonNullable<InitResult['enforce']>): string[] {
  const limits = Object.entries(budget).map(([name, most]) => `${digits(most)} ${name}`);
  return section('Hook', [
    [
      'Judges each edit and shell write in every mode, and names what a script changed outside the scope.',
      limits.length > 0 ? `A run may use ${listed(limits)}.` : 'A "budget" in the config would limit each run.',
      `Without \`perms\` on the PATH, ${failsClosed ? 'every call is refused' : 'only the baseline holds'}.`,
    ].join(' '),
  ]);
}

export function modeAndScriptSections(result: InitResult): string[] {
  const outcomes = outcomesOf(result);
  return [
    ...(result.enforce ? hookSection(result.enforce) : []),
    ...(result.enforce ? [] : outcomes).flatMap((each) =>
      section('Mode', [agentOf(each.agent)?.init?.modeText?.(each)]),
    ),
    ...outcomes.flatMap((each) => section('Scripts', [agentOf(each.agent)?.init?.scriptsText?.(each)])),
  ];
}

export function isScoped({ coverage, features, commits }: InitResult): boolean {
  return Boolean(coverage || features || commits);
}

export function outcomesOf(result: InitResult): (InitOutcome & AgentResult)[] {
  const { agents, isLocal, sandbox, sandboxGaps } = result;
  const hasStartFolders = Boolean(result.startFolders?.folders.length);
  return agents.map((agent) => ({
    ...agent,
    isScoped: isScoped(result),
    isLocal,
    hasStartFolders,
    sandbox,
    sandboxGaps,
  }));
}

export function startFoldersSection({ startFolders }: InitResult, mostGaps = Infinity): string[] {
  const { folders = [], gaps = [], suggested = [] } = startFolders ?? {};
  const globs = suggested.map((glob) => JSON.stringify(glob)).join(', ');
  return section('Packages', [
    folders.length > 0 && `The policy also holds for an agent started in ${sample(folders)}.`,
    ...gaps.slice(0, mostGaps),
    gaps.length > mostGaps && `\`--verbose\` lists ${count(gaps.length - mostGaps, 'more limit')} there.`,
    globs !== '' && `If people start an agent in a package, add \`"startFolders": [${globs}]\` to the config.`,
  ]);
}

function nextStep(result: InitResult): string {
  if (result.dryRun) return 'Run it again without `--dry-run` to write the files.';
  if (result.enforce && !result.isLocal) return 'Commit the files. `perms doctor` checks that the hook will run.';
  if (result.isLocal)
    return 'Git ignores these files. Name another feature to switch; `perms init --local --remove` undoes it.';
  if (!isScoped(result)) return '`perms init --by-coverage` lets the agent edit well-tested code unattended.';
  return `Commit the files${result.hasLintHook ? '' : ', and add `perms lint --staged` to your pre-commit hook'}.`;
}

export function nextSection(result: InitResult, isVerbose: boolean): string[] {
  const more = result.coverage ? ', and `perms report` ranks every file to test' : '';
  return [
    ...section('More', [!isVerbose && `\`--verbose\` gives the whole summary${more}.`]),
    ...section('Next', [nextStep(result)]),
  ];
}
