// A diff as a reviewer reads it: the outline, which markdown.ts shares, and its form in a terminal.

import { titleOf } from '../../agents/index.ts';
import type { DiffResult, Effect, Hold, Stray } from '../../model/api.d.ts';
import { groupBy } from '../../util/collections.ts';
import { codeSpan, count, digits, listed } from '../../util/words.ts';
import { type Colour, paint } from '../shared/terminal.ts';
import { causeLine, changeItems, type Item } from './change-items.ts';

export interface Part {
  readonly id: Effect | 'out-of-scope' | 'unmeasured' | 'deleted-tests';
  readonly title: string;
  readonly size: number;
  readonly items: readonly Item[];
}

const TITLES = { widens: 'Widens', 'may-widen': 'May widen', narrows: 'Narrows' } as const;

function strayName({ path, status, oldPath }: Stray): string {
  if (status === 'modified') return codeSpan(path);
  return `${codeSpan(path)} (${oldPath === undefined ? status : `renamed from ${codeSpan(oldPath)}`})`;
}

function restrictionLine({ agent, verdict, reason, cause }: Hold): string {
  return `${titleOf(agent)} ${verdict === 'deny' ? 'is denied' : 'must ask'}: ${cause ? causeLine(cause) : reason}`;
}

/** Files are grouped by the rule that stops them, and denied files come first. */
function strayItems(strays: readonly Stray[]): Item[] {
  const isDenied = ({ holds }: Stray): boolean => holds[0]?.verdict === 'deny';
  const ordered = [...strays.filter(isDenied), ...strays.filter((stray) => !isDenied(stray))];
  const groups = groupBy(ordered, ({ holds }) => holds.slice(0, 1).map(restrictionLine).join());
  return [...groups].map(([line, group]) =>
    group.length === 1
      ? { text: group.map(strayName).join(), details: [line], files: [] }
      : { text: count(group.length, 'file'), details: [line], files: group.map(strayName) },
  );
}

export function partsOf({ changes, outOfScope, unmeasured, deletedTests }: DiffResult): Part[] {
  const effectPart = (id: Effect): Part => {
    const own = changes.filter(({ effect }) => effect === id);
    return { id, title: TITLES[id], size: own.length, items: changeItems(own) };
  };
  const unmeasuredItems = [...groupBy(unmeasured, ({ cause }) => causeLine(cause))].map(([line, group]) => ({
    text: `${count(group.length, 'file')} allowed on the coverage of others`,
    details: [`rule: ${line}`],
    files: group.map(({ path }) => codeSpan(path)),
  }));
  const testItems = deletedTests.map((path) => ({ text: codeSpan(path), details: [], files: [] }));
  const parts: Part[] = [
    effectPart('widens'),
    effectPart('may-widen'),
    {
      id: 'out-of-scope',
      title: "Changed outside the base's scope",
      size: outOfScope.length,
      items: strayItems(outOfScope),
    },
    { id: 'unmeasured', title: 'New source that no report measures', size: unmeasured.length, items: unmeasuredItems },
    { id: 'deleted-tests', title: 'Deleted tests', size: deletedTests.length, items: testItems },
    effectPart('narrows'),
  ];
  return parts.filter(({ size }) => size > 0);
}

export function headline({ summary, unmeasured, deletedTests }: DiffResult): string {
  const some = (amount: number, noun: string, rest = ''): string[] => (amount > 0 ? [count(amount, noun) + rest] : []);
  const effects = [
    ...some(summary.widens, 'widening'),
    ...some(summary.mayWiden, 'possible widening'),
    ...some(summary.narrows, 'narrowing'),
  ];
  const files = [
    ...some(summary.outOfScope, 'changed file', ' out of scope'),
    ...some(unmeasured.length, 'new unmeasured file'),
    ...some(deletedTests.length, 'deleted test'),
  ];
  const sentences = [listed(effects) || 'No change in what the agent may do', listed(files)];
  return sentences.flatMap((sentence) => (sentence ? `${sentence}.` : [])).join(' ');
}

export function comparedLine({ base, head, summary }: DiffResult): string {
  const short = (commit: string): string => codeSpan(commit.slice(0, 8));
  const from = base.commit.startsWith(base.ref) ? short(base.commit) : `${codeSpan(base.ref)} at ${short(base.commit)}`;
  return `Compared ${head.commit ? short(head.commit) : 'the working tree'} with ${from}: ${count(summary.changedFiles, 'file')} changed.`;
}

const FILES_SHOWN = 20;
const COLOURS: Partial<Record<Part['id'], Colour>> = { widens: 'red', 'out-of-scope': 'red', narrows: 'green' };

function itemLines({ text, details, files }: Item, listsFiles: boolean): string[] {
  const rest = files.length - FILES_SHOWN;
  const names = [
    ...files.slice(0, FILES_SHOWN),
    ...(rest > 0 ? [`and ${digits(rest)} more; --format json lists all`] : []),
  ];
  return [
    `  ${text}`,
    ...details.map((line) => `    ${paint('dim', line)}`),
    ...(listsFiles ? names.map((name) => `    ${name}`) : []),
  ];
}

export function renderDiff(result: DiffResult): string[] {
  return [
    ...partsOf(result).flatMap(({ id, title, size, items }) => [
      paint('bold', paint(COLOURS[id] ?? 'yellow', `${title} (${digits(size)})`)),
      ...items.flatMap((item) => itemLines(item, id === 'out-of-scope' || id === 'unmeasured')),
      '',
    ]),
    paint('bold', headline(result)),
    paint('dim', comparedLine(result)),
  ];
}
