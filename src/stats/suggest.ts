// Suggests what to do about repeated prompts and denials, and about allows that no call used.
// It never suggests allowing something that is gated or protected.
import { AGENTS } from '../agents/index.ts';
import { CHECK_TOOLS, NOT_A_CHECK } from '../catalog/daily-commands.ts';
import { follow } from '../facts/tasks/index.ts';
import type { Task } from '../facts/tasks/runner.ts';
import { type Entry, entryOfRule } from '../model/entry.ts';
import type { LogReader } from '../model/log.ts';
import type { Session } from '../model/session.ts';
import { locationOf, type Rule } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { literalPath } from '../patterns/path-pattern.ts';
import { baseline } from '../policy/baseline.ts';
import { hazardsOf } from '../policy/commands/hazards.ts';
import { type GradedFile, gradeFiles, lacksTests } from '../policy/grades.ts';
import { applyPins } from '../policy/pins.ts';
import { CONFIG_FILE, type Config, pinLine } from '../project/config.ts';
import type { Lock } from '../project/lock.ts';
import { filesIn } from '../repo/listing.ts';
import { cachedFor, groupBy, sumOf } from '../util/collections.ts';
import { nameOf, parentOf, resolvePath } from '../util/paths.ts';
import { count, listed, percent, sample } from '../util/words.ts';
import type { Suggestion } from './counts.ts';
import { type Place, taskLines } from './places.ts';
import type { Tally } from './tally.ts';

/** The repository as it is today, which is what a suggestion has to fit. */
export interface Facts {
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly lock: Lock | undefined;
  readonly tasks: readonly Task[];
  /** The agents that have runs. */
  readonly sessions: readonly Session[];
}

/** In a pin, a path with one of these would mean more than itself. */
const GLOB_SYNTAX = /[*?{}\\!|]|[@+]\(|^~/;

/** The file in which people instruct each agent. */
const INSTRUCTION_FILES = AGENTS.flatMap(
  ({ manifest }) => manifest.instructionFiles?.[0] ?? manifest.guidance?.file ?? [],
);

/** Fewer approvals or denials than this may be chance, and lead to no suggestion. */
const FEWEST_REPEATS = 3;

function isAlwaysApproved({ outcomes }: Place): boolean {
  return outcomes.approved >= FEWEST_REPEATS && outcomes.refused === 0;
}

const gradesIn = cachedFor(async ({ snapshot, config, lock, sessions }: Facts): Promise<Map<string, GradedFile>> => {
  const hooks = sessions.flatMap(({ agent, settings }) => agent.hooks?.(settings) ?? []);
  const guards = await baseline(snapshot, AGENTS, lock?.reports ?? [], hooks);
  // A guard counts even where a pin has lifted it.
  const fixed = [...guards, ...applyPins([], config, snapshot, AGENTS).entries];
  const graded = await gradeFiles(snapshot, fixed, lock?.coverage, config.byCoverage ?? {}, AGENTS);
  return new Map(graded.map((file) => [file.path, file]));
});

async function forFolder(facts: Facts, subject: string, { outcomes, approved }: Place): Promise<Suggestion[]> {
  const { snapshot, lock, sessions } = facts;
  const graded = await gradesIn(facts);
  const decisions = (target: string) => sessions.map((session) => session.decide({ kind: 'edit', target }));
  const isDeliberate = (rule: Rule | undefined): boolean =>
    rule !== undefined &&
    rule.verdict !== 'allow' &&
    !['coverage', 'unattended'].includes(entryOfRule(rule, lock?.entries ?? [])?.origin ?? '');
  const isFree = ({ path, fixed }: GradedFile): boolean => {
    const absolute = resolvePath(snapshot.root, path);
    const isLink = snapshot.realPath(absolute) !== absolute;
    return !fixed && !isLink && !decisions(path).some(({ rule }) => isDeliberate(rule));
  };
  const isTested = ({ grade }: GradedFile): boolean => grade === 'tested' || grade === 'test';
  const stopped = [...approved]
    .sort()
    .flatMap((path) => graded.get(path) ?? [])
    .filter((file) => isFree(file) && decisions(file.path).some(({ verdict }) => verdict !== 'allow'));
  const names = (files: readonly GradedFile[]): string => sample(files.map(({ path }) => nameOf(path)));
  const share = (files: readonly GradedFile[]): string => {
    const total = sumOf(files, (file) => file.total);
    const covered = sumOf(files, (file) => file.covered);
    return total === 0 ? 'no measured line' : `${percent(covered, total)}% covered`;
  };
  const record = `${count(outcomes.approved, 'approval')} and no refusal in ${subject}`;
  const suggestions: Suggestion[] = [];

  const tested = stopped.filter((file) => isTested(file) && !GLOB_SYNTAX.test(file.path));
  if (tested.length > 0) {
    const all = subject === './' ? [] : filesIn(snapshot.files, subject.slice(0, -1));
    const isOpen = (file: GradedFile | undefined): boolean => file !== undefined && isTested(file) && isFree(file);
    const isWhole = all.length > 0 && !/[[\]]/.test(subject) && all.every((path) => isOpen(graded.get(path)));
    const globs = isWhole ? [`${subject}**`] : tested.map(({ path }) => path);
    const proof = tested.every(({ grade }) => grade === 'test') ? 'tests' : share(tested);
    suggestions.push({
      kind: 'allow',
      subject,
      message: `${record}. Allow ${isWhole ? 'the folder' : names(tested)} (${proof}), then run \`perms init\`.`,
      entry: { file: CONFIG_FILE, text: pinLine('edit', globs, 'allow') },
    });
  }
  const weak = stopped.filter((file) => file.isWritten && lacksTests(file));
  if (weak.length > 0) {
    const advice = lock?.coverage
      ? `Add tests for ${names(weak)} (${share(weak)})`
      : `Coverage of ${names(weak)} is not recorded. Measure it`;
    suggestions.push({
      kind: 'test-first',
      subject,
      message: `${record}. ${advice}, then run \`perms init --by-coverage\`.`,
    });
  }
  return suggestions;
}

/** Suggests an allow only for a task or a check tool, and only to an agent that can allow that exact command. */
async function forCommand({ snapshot, tasks, sessions }: Facts, line: string, place: Place): Promise<Suggestion[]> {
  const isKnown = taskLines(tasks).has(line) || CHECK_TOOLS.some(({ words }) => words.join(' ') === line);
  const isPlain = /^[\w./: -]+$/.test(line) && !line.split(/[ /.]/).some((word) => NOT_A_CHECK.test(word));
  const advised = sessions.find(({ agent }) => agent.adviseAllow);
  const today = advised?.decide({ kind: 'bash', target: line });
  if (!isKnown || !isPlain || !place.approved.has(line) || today?.verdict !== 'ask' || today.rule) return [];
  // An allow applies after a `cd` too, where the same words may run another task.
  for (const folder of new Set(['', ...tasks.map(({ file }) => parentOf(file))])) {
    const followed = await follow(snapshot, line, folder);
    const isRestricted = (argv: readonly string[]): boolean =>
      sessions.some(
        (session) => (session.decide({ kind: 'bash', target: argv.join(' ') }).rule?.verdict ?? 'allow') !== 'allow',
      );
    if (followed.unread.length > 0 || hazardsOf(followed).length > 0 || followed.commands.some(isRestricted)) return [];
  }
  return [
    {
      kind: 'allow',
      subject: line,
      message: `${count(place.outcomes.approved, 'approval')} and no refusal of \`${line}\`, which reaches nothing gated. Allow it.`,
      entry: advised?.agent.adviseAllow?.(line),
    },
  ];
}

function forDenied(subject: string, { outcomes }: Place): Suggestion {
  return {
    kind: 'instructions',
    subject,
    message: `${count(outcomes.denied, 'denial')} at \`${subject}\`. See whether ${INSTRUCTION_FILES.join(', ')} or the task sends the agent there, and say what to do instead.`,
  };
}

export async function suggest(facts: Facts, tally: Tally): Promise<Suggestion[]> {
  const { folders, commands, tools } = tally.places;
  const habits = (table: typeof folders): [string, Place][] =>
    [...table]
      .filter(([, place]) => isAlwaysApproved(place) && place.approved.size > 0)
      .sort(([, a], [, b]) => b.outcomes.approved - a.outcomes.approved);
  const approved = await Promise.all([
    ...habits(folders).map(([name, place]) => forFolder(facts, name, place)),
    ...habits(commands).map(([name, place]) => forCommand(facts, name, place)),
  ]);
  const denied = [...folders, ...commands, ...tools]
    .filter(([, { outcomes }]) => outcomes.denied >= FEWEST_REPEATS)
    .sort(([, a], [, b]) => b.outcomes.denied - a.outcomes.denied)
    .map(([name, place]) => forDenied(name, place));
  return [...approved.flat(), ...denied, ...suggestDrops(facts, tally)];
}

/** An allow counts as unused only after this many runs. */
const FEWEST_RUNS = 10;

/** The repository's allows that logs can show to be unused, and that a person can take back. */
export function watchedAllows({ settings }: Session, reader: LogReader | undefined, entries: readonly Entry[]): Rule[] {
  return settings.rules.filter((rule) => {
    if (rule.verdict !== 'allow' || !['project', 'local'].includes(rule.file.scope)) return false;
    if (!reader || reader.showsUseOf?.(rule) === false) return false;
    return [undefined, 'pin', 'coverage'].includes(entryOfRule(rule, entries)?.origin);
  });
}

/** The glob of an `ask` pin that takes back a generated allow. There is none if the pin would lift a deny too. */
function revokingGlob({ snapshot }: Facts, session: Session, entry: Entry): string | undefined {
  const place = entry.kind === 'rule' && entry.edit ? literalPath(entry.edit) : undefined;
  if (!place?.path || GLOB_SYNTAX.test(place.path) || place.path.includes('[')) return undefined;
  const files = place.isFolder ? filesIn(snapshot.files, place.path) : [place.path];
  if (files.some((target) => session.decide({ kind: 'edit', target }).verdict === 'deny')) return undefined;
  return place.isFolder ? `${place.path}/**` : place.path;
}

function suggestDrops(facts: Facts, { runs, unused, allows }: Tally): Suggestion[] {
  const entries = facts.lock?.entries ?? [];
  return facts.sessions.flatMap((session) => {
    const own = [...runs.values()].filter((run) => run.agent === session.agent.id).length;
    if (own < FEWEST_RUNS) return [];
    // One pin may have become several rules, and is unused only if all are.
    const groups = groupBy(
      session.settings.rules.filter((rule) => allows.has(rule)),
      (rule) => {
        const entry = entryOfRule(rule, entries);
        return entry?.origin === 'pin' ? entry.evidence : rule;
      },
    );
    return [...groups.values()].flatMap((rules): Suggestion[] => {
      const [rule] = rules;
      if (!rule || !rules.every((each) => unused.has(each))) return [];
      const idle = `No call in ${count(own, 'run')} used ${listed(rules.map(({ text }) => `\`${text}\``))}.`;
      const drop = (advice: string): Suggestion => ({
        kind: 'drop-allow',
        subject: rule.text,
        message: `${idle} ${advice}.`,
      });
      const entry = entryOfRule(rule, entries);
      if (!entry) return [drop(`Remove it from ${locationOf(rule)}`)];
      if (entry.origin === 'pin') return [drop(`${entry.evidence}: remove that, then run \`perms init\``)];
      // A pin applies to every agent, and another one may need the allow.
      const glob = facts.sessions.length === 1 && revokingGlob(facts, session, entry);
      if (!glob) return [];
      const text = pinLine('edit', [glob], 'ask');
      return [{ ...drop('Pin it, then run `perms init`'), entry: { file: CONFIG_FILE, text } }];
    });
  });
}
