// The guidance, or "action rules": the policy in words, in a file that the agent reads at its start, so that it plans
// around its limits instead of running into them.

import type { Agent, Compiled } from '../model/agent.ts';
import type { Origin } from '../model/api.d.ts';
import { type Entry, verdictOf } from '../model/entry.ts';
import { GUIDANCE_BLOCK } from '../model/init.ts';
import type { CommandEntry, PathEntry, Policy } from '../model/policy.ts';
import { realInside, type Snapshot } from '../model/snapshot.ts';
import type { Verdict } from '../model/verdict.ts';
import { literalPath } from '../patterns/path-pattern.ts';
import { withIgnoreComments } from '../project/formatted.ts';
import { findFormatters } from '../project/formatters.ts';
import { commandLine } from '../shell/word.ts';
import { groupBy, uniqueBy } from '../util/collections.ts';
import { resolvePath } from '../util/paths.ts';
import { codeSpan, listed } from '../util/words.ts';
import { editEntry, GUIDANCE_EVIDENCE } from './guards.ts';
import { isInHome } from './lookup.ts';

/** The text is sent with every request, so each list is cut short. */
const MOST_PATHS = 10;
const MOST_COMMANDS = 5;

/** What the team chose comes before what every repository gets. */
const ORIGIN_ORDER: readonly Origin[] = ['task', 'pin', 'deploy', 'migration', 'coverage'];

interface Audience {
  readonly title: string;
  /** The file or folder that has the full rules. */
  readonly rulesIn: string;
  /** A command that no rule matches runs in a sandbox, and an edit that no rule allows always asks. */
  readonly isConfined: boolean;
}

function shortList(items: readonly string[], most: number): string {
  const spans = [...new Set(items)].map(codeSpan);
  return listed(spans.length > most ? [...spans.slice(0, most), 'more'] : spans);
}

function pathList(entries: readonly PathEntry[]): string {
  // `>>> 0` turns -1 into a large number, so that other origins come last.
  const rank = ({ reason }: PathEntry): number => ORIGIN_ORDER.indexOf(reason.origin) >>> 0;
  const isFile = ({ pattern }: PathEntry): number => Number(!pattern.includes('**'));
  const patterns = entries
    .filter((entry) => !isInHome(entry))
    .sort((a, b) => rank(a) - rank(b) || isFile(a) - isFile(b))
    .map(({ pattern }) => {
      const literal = literalPath(pattern);
      return literal ? literal.path + (literal.isFolder ? '/**' : '') : pattern;
    });
  return shortList(patterns, MOST_PATHS);
}

function bullet(lead: string, list: string): string[] {
  return list ? [`- ${lead} ${list}.`] : [];
}

/** Single files are left to the full rules, or any two branches that add one would conflict over this text. */
const BY_COVERAGE: Partial<Record<Verdict, string>> = {
  allow: '- Editing well-tested files and tests, where the full rules allow it.',
  deny: '- Editing the weakly tested files that the full rules deny.',
};

const BY_HOOK: Partial<Record<Verdict, string>> = {
  allow: '- Editing well-tested files, tests and docs, and adding tests. A hook says why where it refuses one.',
  deny: '- Editing weakly tested files. Write tests for them instead.',
};

function pathLines({ paths, scope, isEnforced }: Policy, verdict: Verdict, { isConfined }: Audience): string[] {
  const isGradedFile = ({ reason, pattern }: PathEntry): boolean =>
    reason.origin === 'coverage' && !pattern.includes('**');
  const wanted = paths.filter((entry) => entry.verdict === verdict && !isGradedFile(entry));
  const byCoverage =
    scope && (isEnforced ? BY_HOOK[verdict] : !(isConfined && verdict === 'deny') && BY_COVERAGE[verdict]);
  const reads = wanted.filter(({ access }) => access === 'read' && verdict !== 'allow');
  const chosen = pathList(reads.filter(({ reason }) => reason.origin !== 'secret'));
  const hasSecrets = reads.some(({ reason }) => reason.origin === 'secret');
  return [
    ...bullet('Editing', pathList(wanted.filter(({ access }) => access === 'edit'))),
    ...(byCoverage ? [byCoverage] : []),
    ...bullet('Reading', chosen),
    ...(hasSecrets ? ['- Reading env files, keys and credentials.'] : []),
  ];
}

/** One line for each category, or each origin where there is none, so that one kind cannot crowd out the others. */
function commandLines(commands: readonly CommandEntry[], verdict: Verdict): string[] {
  const wanted = uniqueBy(
    commands.filter((entry) => entry.verdict === verdict && !entry.isSpelling && entry.reason.origin !== 'cap'),
    // `npm test`, `npm run test` and `npm test --` are one command to a reader.
    ({ words }) => words.filter((word) => word !== 'run' && word !== '--').join(' '),
  );
  return [...groupBy(wanted, ({ category, reason }) => category ?? reason.origin).values()].flatMap((entries) => {
    const category = entries[0]?.category;
    // One of each tool or task first, so that spellings of the same thing do not fill the list.
    const spread = [...uniqueBy(entries, ({ words, reason }) => `${words[0]} ${reason.evidence}`), ...entries];
    const list = shortList(
      spread.map(({ words }) => commandLine(words)),
      MOST_COMMANDS,
    );
    return bullet(category ? `Commands (${category}):` : 'Running', list);
  });
}

function serverLines({ tools }: Policy, verdict: Verdict): string[] {
  const servers = tools.filter((tool) => tool.verdict === verdict).map(({ server }) => server);
  return bullet('MCP servers:', shortList(servers, MOST_PATHS));
}

/**
 * People's own allows are referred to and never listed: most are in files that other clones lack, and adding one
 * must not put this text out of date.
 */
function defaultVerdictText({ isScoped, isUnattended }: Policy, { isConfined }: Audience): string {
  if (isConfined)
    return 'Any other edit needs approval, as does a command that needs the network or has to leave the sandbox, unless a person has allowed it in the settings.';
  const rest = "is left to your permission mode and to people's own settings, which prompt where needed.";
  return isScoped || isUnattended
    ? `Any other edit needs approval, unless a person has allowed it in the settings. Any other command ${rest}`
    : `Anything else ${rest}`;
}

const CAPPED_JOBS =
  'Before you repeat an action that cannot be undone, such as mailing a list, state its reach: how many targets, and which. Write the targets to a file, one a line, and ask a person to approve the job. Then act only through `perms cap run JOB FILE`. At `LIMIT HIT`, stop and report that line; do not split or rebuild the list.';

/** `policy.paths` has to include the rules that were chosen for the scope. */
function actionRules(policy: Policy, audience: Audience): string {
  const { title, rulesIn, isConfined } = audience;
  const part = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`${heading}\n\n${lines.join('\n')}`] : [];
  const limits = (verdict: Verdict): string[] => [
    ...pathLines(policy, verdict, audience),
    ...commandLines(policy.commands, verdict),
    ...serverLines(policy, verdict),
  ];
  const usesCap = policy.commands.some(({ verdict, reason }) => verdict === 'allow' && reason.origin === 'cap');
  return [
    '',
    '## Action rules',
    `These limits are set for ${title}. Plan your work around them. Where two overlap, the stricter holds. The full rules are in ${codeSpan(rulesIn)}.`,
    ...part('Free:', [
      '- Reading and searching the repository.',
      ...pathLines(policy, 'allow', audience),
      // The agent's sandbox may stop a command that the policy allows, so none is promised.
      ...(isConfined ? ['- Commands that stay inside the sandbox.'] : commandLines(policy.commands, 'allow')),
      ...serverLines(policy, 'allow'),
    ]),
    ...part("Needs a person's approval:", limits('ask')),
    ...part('Never:', limits('deny')),
    defaultVerdictText(policy, audience),
    'A denial means stop. Do not work around it with another command, spelling, script or tool, and do not change the rules. Say what was denied, and go on with the work that does not depend on it.',
    ...(usesCap ? [CAPPED_JOBS] : []),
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

/** The rules that the compiler chose for the scope. The asks of `--unattended` only repeat that all else asks. */
function scopeEntries(entries: readonly Entry[]): PathEntry[] {
  return entries.flatMap((entry) =>
    entry.kind === 'rule' && entry.edit && (verdictOf(entry) === 'allow' || ['coverage', 'task'].includes(entry.origin))
      ? editEntry(verdictOf(entry), entry.origin, entry.edit, entry.evidence)
      : [],
  );
}

async function whyUnwritable(snapshot: Snapshot, file: string): Promise<string | undefined> {
  if (!realInside(snapshot, file)) return 'it leads out of the repository';
  const text = (await snapshot.read(file)) ?? '';
  const isPlainLink = /^[\w./-]+\.md$/.test(text) && snapshot.kindOf(resolvePath(snapshot.root, text)) === 'file';
  return isPlainLink ? `it is a link to ${text} that git checked out as text` : undefined;
}

export const NO_GUIDANCE = { entries: [], warnings: [] } as const;

export async function guidanceFor(
  { title, manifest, init }: Agent,
  snapshot: Snapshot,
  policy: Policy,
  { entries, withheld = [] }: Compiled,
): Promise<{ entries: readonly Entry[]; warnings: readonly string[] }> {
  if (!manifest.guidance) return NO_GUIDANCE;
  const { file, rulesIn } = manifest.guidance;
  const obstacle = await whyUnwritable(snapshot, file);
  if (obstacle)
    return {
      entries: [],
      warnings: [`${title} is not told the action rules: ${file} was left alone, since ${obstacle}.`],
    };
  // List the allows that were compiled for this agent, which may be narrower than the policy's.
  const paths = [
    ...policy.paths.filter(({ verdict }) => verdict !== 'allow' || policy.isEnforced),
    ...scopeEntries([...entries, ...withheld]),
  ];
  const tools = policy.tools.filter((tool) => tool.file === manifest.serversFile);
  const rules = actionRules({ ...policy, paths, tools }, { title, rulesIn, isConfined: manifest.isConfined ?? false });
  const placed = await init?.placeGuidance?.(rules, snapshot);
  const {
    text = withIgnoreComments(await findFormatters(snapshot), rules),
    leads = false,
    warnings = [],
  } = placed ?? {};
  const reason = { origin: 'guidance', evidence: GUIDANCE_EVIDENCE } as const;
  return { entries: [{ kind: 'block', file, at: GUIDANCE_BLOCK, text, leads, ...reason }], warnings };
}
