// What to do about the places where calls were held up. Nothing gated or guarded is ever offered.
import { AGENTS } from '../agents/index.ts';
import { CHECK_TOOLS, NOT_A_CHECK } from '../catalog/daily-commands.ts';
import { follow } from '../facts/tasks/index.ts';
import { entryOfRule } from '../model/entry.ts';
import type { Rule } from '../model/settings.ts';
import { baseline } from '../policy/baseline.ts';
import { hazardsOf } from '../policy/commands/hazards.ts';
import { type GradedFile, gradeFiles, thresholdsOf } from '../policy/grades.ts';
import { applyPins } from '../policy/pins.ts';
import { CONFIG_FILE, pinLine } from '../project/config.ts';
import { filesIn } from '../repo/listing.ts';
import { cachedFor, sumOf } from '../util/collections.ts';
import { nameOf, parentOf, resolvePath } from '../util/paths.ts';
import { count, percent, sample } from '../util/words.ts';
import { taskLines } from './command-names.ts';
import { type Facts, GLOB_SYNTAX } from './facts.ts';
import type { Place } from './places.ts';
import type { Tally } from './tally.ts';
import type { Suggestion } from './types.ts';
import { suggestDrops } from './unused.ts';

/** Fewer than this is chance, not a habit. */
const HABIT = 3;

function isAlwaysApproved({ outcomes }: Place): boolean {
  return outcomes.approved >= HABIT && outcomes.refused === 0;
}

const standingsIn = cachedFor(async ({ snapshot, config, lock, judges }: Facts): Promise<Map<string, GradedFile>> => {
  const hooks = judges.flatMap(({ agent, settings }) => agent.hooks(settings));
  const guards = await baseline(snapshot, AGENTS, lock?.reports ?? [], hooks);
  // A guard counts even where a pin has lifted it.
  const fixed = [...guards, ...applyPins([], config, snapshot, AGENTS).entries];
  const standings = await gradeFiles(snapshot, fixed, lock?.coverage, thresholdsOf(config.byCoverage ?? {}));
  return new Map(standings.map((standing) => [standing.path, standing]));
});

async function forFolder(facts: Facts, subject: string, { outcomes, approved }: Place): Promise<Suggestion[]> {
  const { snapshot, lock, judges } = facts;
  const standings = await standingsIn(facts);
  const decisions = (target: string) => judges.map((judge) => judge.decide({ kind: 'edit', target }));
  const isOnPurpose = (rule: Rule | undefined): boolean =>
    rule !== undefined &&
    rule.verdict !== 'allow' &&
    !['coverage', 'unattended'].includes(entryOfRule(rule, lock?.entries ?? [])?.origin ?? '');
  const isFree = ({ path, fixed }: GradedFile): boolean => {
    const absolute = resolvePath(snapshot.root, path);
    const isLink = snapshot.realPath(absolute) !== absolute;
    return !fixed && !isLink && !decisions(path).some(({ rule }) => isOnPurpose(rule));
  };
  const isTested = ({ grade }: GradedFile): boolean => grade === 'tested' || grade === 'test';
  const held = [...approved]
    .sort()
    .flatMap((path) => standings.get(path) ?? [])
    .filter((file) => isFree(file) && decisions(file.path).some(({ verdict }) => verdict !== 'allow'));
  const names = (files: readonly GradedFile[]): string => sample(files.map(({ path }) => nameOf(path)));
  const share = (files: readonly GradedFile[]): string => {
    const total = sumOf(files, (file) => file.total);
    const covered = sumOf(files, (file) => file.covered);
    return total === 0 ? 'no measured line' : `${percent(covered, total)}% covered`;
  };
  const record = `${count(outcomes.approved, 'approval')} and no refusal in ${subject}`;
  const suggestions: Suggestion[] = [];

  const tested = held.filter((file) => isTested(file) && !GLOB_SYNTAX.test(file.path));
  if (tested.length > 0) {
    const all = subject === './' ? [] : filesIn(snapshot.files, subject.slice(0, -1));
    const isOpen = (file: GradedFile | undefined): boolean => file !== undefined && isTested(file) && isFree(file);
    const isWhole = all.length > 0 && !/[[\]]/.test(subject) && all.every((path) => isOpen(standings.get(path)));
    const globs = isWhole ? [`${subject}**`] : tested.map(({ path }) => path);
    const proof = tested.every(({ grade }) => grade === 'test') ? 'tests' : share(tested);
    suggestions.push({
      kind: 'allow',
      subject,
      message: `${record}. Allow ${isWhole ? 'the folder' : names(tested)} (${proof}), then run \`perms init\`.`,
      entry: { file: CONFIG_FILE, text: pinLine('edit', globs, 'allow') },
    });
  }
  const weak = held.filter((file) => file.isWritten && !isTested(file) && file.grade !== 'other');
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

/** Only a task or a check, word for word. Codex's rules match by prefix and lift the sandbox, so it gets none. */
async function forCommand({ snapshot, tasks, judges }: Facts, line: string, place: Place): Promise<Suggestion[]> {
  const isKnown = taskLines(tasks).has(line) || CHECK_TOOLS.some(({ words }) => words.join(' ') === line);
  const isPlain = /^[\w./: -]+$/.test(line) && !line.split(/[ /.]/).some((word) => NOT_A_CHECK.test(word));
  const today = judges.find(({ agent }) => agent.id === 'claude')?.decide({ kind: 'bash', target: line });
  if (!isKnown || !isPlain || !place.approved.has(line) || today?.verdict !== 'ask' || today.rule) return [];
  // An allow holds after a `cd` too, where the same words may run another task.
  for (const folder of new Set(['', ...tasks.map(({ file }) => parentOf(file))])) {
    const reach = await follow(snapshot, line, folder);
    const isRuled = (argv: readonly string[]): boolean =>
      judges.some(
        (judge) => (judge.decide({ kind: 'bash', target: argv.join(' ') }).rule?.verdict ?? 'allow') !== 'allow',
      );
    if (reach.unread.length > 0 || hazardsOf(reach).length > 0 || reach.commands.some(isRuled)) return [];
  }
  return [
    {
      kind: 'allow',
      subject: line,
      message: `${count(place.outcomes.approved, 'approval')} and no refusal of \`${line}\`, which reaches nothing gated. Allow it.`,
      entry: { file: '.claude/settings.json', text: `"permissions": { "allow": ["Bash(${line})"] }` },
    },
  ];
}

function forDenied(subject: string, { outcomes }: Place): Suggestion {
  return {
    kind: 'instructions',
    subject,
    message: `${count(outcomes.denied, 'denial')} at \`${subject}\`. See whether CLAUDE.md, AGENTS.md or the task sends the agent there, and say what to do instead.`,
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
    .filter(([, { outcomes }]) => outcomes.denied >= HABIT)
    .sort(([, a], [, b]) => b.outcomes.denied - a.outcomes.denied)
    .map(([name, place]) => forDenied(name, place));
  return [...approved.flat(), ...denied, ...suggestDrops(facts, tally)];
}
