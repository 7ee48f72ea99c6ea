// Where calls were held up. Only names that are safe to show are kept.

import type { Task } from '../facts/tasks/runner.ts';
import { type Call, isPathKind } from '../model/call.ts';
import type { Outcome } from '../model/log.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { hasFile, hasFolder } from '../repo/listing.ts';
import { compareText, getOrCreate } from '../util/collections.ts';
import { foldersAbove, isAbsolute } from '../util/paths.ts';
import { commandNamer, OTHER_COMMAND, partsOf } from './command-names.ts';
import { countsOf, noOutcomes, type Outcomes, stopsIn } from './counts.ts';
import type { Judge } from './judge.ts';
import { remember } from './remember.ts';
import type { PlaceRow } from './types.ts';

export const OUTSIDE = '(outside the repository)';
const OTHER_TOOL = '(other tools)';
/** Folders are bounded by the repository. Programs and tools are not. */
const MAX_NAMES = 2000;

export interface Place {
  readonly outcomes: Outcomes;
  /** In a folder, the repository's files whose edit was approved. For a command, its name if that was all of it. */
  readonly approved: Set<string>;
}

type Table = Map<string, Place>;

export function rowsOf(table: Table): PlaceRow[] {
  return [...table]
    .filter(([, { outcomes }]) => stopsIn(outcomes) > 0)
    .sort(([a, first], [b, second]) => stopsIn(second.outcomes) - stopsIn(first.outcomes) || compareText(a, b))
    .map(([name, { outcomes }]) => ({ name, ...countsOf(outcomes) }));
}

function placeIn(table: Table, name: string, overflow = name): Place {
  const key = table.size < MAX_NAMES || table.has(name) ? name : overflow;
  return getOrCreate(table, key, () => ({ outcomes: noOutcomes(), approved: new Set() }));
}

/** Of several things in one call, those that today's rules would hold up, or else all. */
function culprits<Item extends { readonly call: Call }>(
  items: readonly Item[],
  outcome: Outcome,
  judge: Judge,
): readonly Item[] {
  if (items.length < 2) return items;
  const verdicts = items.map(({ call }) => judge.decide(call).verdict);
  const denied = outcome === 'denied' ? items.filter((_, index) => verdicts[index] === 'deny') : [];
  const held = items.filter((_, index) => verdicts[index] !== 'allow');
  return [denied, held].find((some) => some.length > 0) ?? items;
}

export class Places {
  readonly folders: Table = new Map();
  readonly commands: Table = new Map();
  readonly tools: Table = new Map();
  private readonly files: readonly string[];
  private readonly partsOf: (line: string) => readonly { call: Call; name: string }[];

  constructor(snapshot: Snapshot, tasks: readonly Task[]) {
    const nameOf = commandNamer(snapshot, tasks);
    this.files = snapshot.files;
    this.partsOf = remember((line) =>
      partsOf(line).map((part) => ({ call: { kind: 'bash', target: part.text }, name: nameOf(part) })),
    );
  }

  /** A call counts once in each place that it touches. Paths count from the root, or are absolute outside it. */
  add(calls: readonly Call[], outcome: Outcome, judge: Judge): void {
    if (outcome === 'allowed') return;
    const touched = new Set<Place>();
    const touch = (place: Place, approved: string | false = false): void => {
      touched.add(place);
      if (approved && outcome === 'approved') place.approved.add(approved);
    };
    for (const { kind, target } of calls) {
      if (isPathKind(kind)) {
        touch(placeIn(this.folders, this.folderOf(target)), kind !== 'read' && hasFile(this.files, target) && target);
      } else if (kind === 'bash') {
        const parts = culprits(this.partsOf(target), outcome, judge);
        if (parts.length === 0) touch(placeIn(this.commands, OTHER_COMMAND));
        for (const { call, name } of parts) {
          const place = placeIn(this.commands, name, OTHER_COMMAND);
          touch(place, call.target === name && this.commands.has(name) && name);
        }
      } else {
        const name = kind === 'fetch' ? 'WebFetch' : /^[\w.-]{1,100}$/.test(target) ? target : OTHER_TOOL;
        touch(placeIn(this.tools, name, OTHER_TOOL));
      }
    }
    for (const { outcomes } of touched) outcomes[outcome]++;
  }

  /** The nearest folder that the repository has, so that no name comes from the log. */
  private folderOf(path: string): string {
    if (isAbsolute(path)) return OUTSIDE;
    const folders = foldersAbove(`${path}/`);
    return `${folders.findLast((folder) => hasFolder(this.files, folder)) ?? '.'}/`;
  }
}
