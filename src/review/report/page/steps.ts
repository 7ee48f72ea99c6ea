// What to do about a file that is not free: test it, lift its rule, or give it one.
import { count, digits, percent } from '../../../util/words.ts';
import type { ReportFile, Ruling } from '../types.ts';
import { data, type Item } from './data.ts';
import { type Child, h, prose } from './dom.ts';

const RANKED = new Map(data.toTest.map((file, place) => [file.path, { ...file, place }]));
const DROPPED = data.agents.map(({ dropped }) => new Set(dropped?.paths));

export const isRanked = ({ path }: Item): boolean => RANKED.has(path);

/** The ranked files first. The others keep their order. */
export function byRank(items: readonly Item[]): Item[] {
  const placeOf = ({ path }: Item): number => RANKED.get(path)?.place ?? RANKED.size;
  return items.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** One line of figures, for a list. */
export function testFigures({ path, coverage: [covered, total] = [0, 0] }: ReportFile): string {
  const { lines, commits = 0, frees = 0 } = RANKED.get(path) ?? {};
  const figures = [
    total > 0 && `${percent(covered, total)}%`,
    lines && `${count(lines.needed, 'line')} to go`,
    commits > 0 && `held up ${count(commits, 'commit')}`,
    frees > 0 && `frees ${digits(frees)}`,
  ];
  return figures.filter(Boolean).join(' · ');
}

function step(title: string, ...text: (Child | Child[])[]): HTMLElement {
  return h('p', { class: 'step' }, h('strong', {}, `${title}: `), ...text);
}

export function testStep({ path }: ReportFile): Child {
  const ranked = RANKED.get(path);
  if (!ranked) return undefined;
  const { lines, commits, place } = ranked;
  const { allowAt } = data.thresholds;
  const work = lines
    ? `cover ${count(lines.needed, 'more line')} to reach ${allowAt}%`
    : `get a report to measure it at ${allowAt}% or more`;
  const past = commits > 0 ? ` It would have held up ${count(commits, 'past commit')}.` : '';
  const rank = `It ranks ${digits(place + 1)} of ${count(RANKED.size, 'file')} to test.`;
  return step('To earn an allow', prose(`${work}, and run \`perms init --by-coverage\`. ${rank}${past}`));
}

export function droppedStep({ path, coverage: [covered, total] = [0, 0] }: ReportFile, agent: number): Child {
  if (!DROPPED[agent]?.has(path)) return undefined;
  const budget = data.agents[agent]?.dropped?.spentBudget;
  const cause =
    budget === undefined
      ? 'no rule can single it out from the files beside it. Test those, or move it among well-tested files.'
      : `the budget of ${count(budget, 'rule')} had none left for it. Raise it, as with \`perms init --max-rules ${Math.max(2 * budget, 10)}\`.`;
  return step(`Well tested (${percent(covered, total)}%)`, prose(`it is not allowed, because ${cause}`));
}

export function liftStep({ lift }: Ruling, { path }: ReportFile): Child {
  if (!lift) return undefined;
  const { before, pin, after } = lift;
  return step('To lift', before, pin && h('code', {}, pin.join(JSON.stringify(path))), prose(after));
}
