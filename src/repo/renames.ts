// Where files went, by git's own detection of renames.
import { getOrCreate } from '../util/collections.ts';
import { foldersAbove, joinPath, relativeInside } from '../util/paths.ts';
import { git, gitFields, nameStatuses, renameOption, resolveCommit } from './git.ts';
import { gitBytes } from './git-process.ts';

export interface Move {
  readonly from: string;
  readonly to: string;
}

/** Today's name of the file that had this path. Undefined where no file left the path, or it was deleted. */
export type Follow = (path: string) => string | undefined;

export interface RenameHistory {
  /** Follows the last file that left a path, in recent history. */
  readonly ofLast: Follow;
  /** Follows the file that had a path at the base commit, even if another file has it now. */
  readonly sinceBase: Follow;
  /** Every path that a file has left. */
  readonly oldPaths: readonly string[];
}

/** What one commit, or the index, did. A deleted file goes to undefined. */
type Step = ReadonlyMap<string, string | undefined>;

const RECENT_COMMITS = 300;
const MOST_COMMITS = 3000;
/** Beyond this many added and deleted files, git finds only the obvious renames. A person's config must not move it. */
const RENAME_LIMIT = 2000;

async function changeFormat(root: string): Promise<string[]> {
  const renames = [await renameOption(root), `-l${RENAME_LIMIT}`];
  return ['--name-status', '--diff-filter=ADR', ...renames, '-z'];
}

/** The folders between which a file moved: `a/old/x/f` to `b/x/f` gives `a/old` and `b`. A new name gives the files. */
export function movedPart({ from, to }: Move): Move {
  const [before, after] = [from.split('/'), to.split('/')];
  while (before.length > 0 && before.at(-1) === after.at(-1)) {
    before.pop();
    after.pop();
  }
  return { from: before.join('/'), to: after.join('/') };
}

/** Git sees a file that was moved and largely rewritten as deleted. It has moved if its folder did, and it is there. */
function stepOf(fields: readonly string[]): Step {
  const changes = [...nameStatuses(fields)];
  const step = new Map<string, string | undefined>();
  const added = new Set(changes.filter(({ status }) => status === 'A').map(({ path }) => path));
  const folders = new Map<string, Set<string>>();
  for (const { status, from, path: to } of changes) {
    if (status !== 'R') continue;
    step.set(from, to);
    const part = movedPart({ from, to });
    getOrCreate(folders, part.from, () => new Set()).add(part.to);
  }
  for (const { status, path } of changes) {
    if (status !== 'D') continue;
    const places = ['', ...foldersAbove(path)].flatMap((folder) =>
      [...(folders.get(folder) ?? [])].map((to) => joinPath(to, relativeInside(folder, path) ?? path)),
    );
    step.set(
      path,
      places.findLast((place) => added.has(place)),
    );
  }
  return step;
}

async function stepBetween(root: string, sides: readonly string[], format: readonly string[]): Promise<Step> {
  return stepOf(await gitFields(root, ['diff', ...format, ...sides, '--']));
}

/** The files that moved from one commit to another, or without `head` to the index. */
export async function movesBetween(root: string, base: string, head?: string): Promise<Move[]> {
  const step = await stepBetween(root, head ? [base, head] : ['--cached', base], await changeFormat(root));
  return [...step].flatMap(([from, to]) => (to === undefined ? [] : { from, to }));
}

/** The steps of these commits, by commit. Each is its id, then a status and one or two paths for each file. */
async function stepsOf(root: string, ids: readonly string[], format: readonly string[]): Promise<Map<string, Step>> {
  if (ids.length === 0) return new Map();
  const log = ['log', '--stdin', '--no-walk=unsorted', '--no-show-signature', '--format=%H', ...format];
  const fields = (await gitBytes(root, log, `${ids.join('\n')}\n`)).toString().split('\0').slice(0, -1);
  const commits = new Map<string, string[]>();
  let changes: string[] = [];
  for (let index = 0; index < fields.length; ) {
    const field = (fields[index] ?? '').trim();
    const length = field.startsWith('R') ? 3 : /^[AD]$/.test(field) ? 2 : 1;
    if (length === 1) changes = getOrCreate(commits, field, () => []);
    else changes.push(...fields.slice(index, index + length));
    index += length;
  }
  return new Map([...commits].map(([id, each]) => [id, stepOf(each)]));
}

/** The oldest first. A merge only repeats what its branch did, and a root commit moves nothing. */
async function commitsIn(root: string, range: string, most: number): Promise<string[]> {
  const options = [`--max-count=${most}`, '--no-merges', '--min-parents=1', '--topo-order', '--reverse'];
  return (await git(root, ['rev-list', ...options, range, '--'])).split('\n').slice(0, -1);
}

/** `steps` are in order, the oldest first. */
function follower(steps: readonly Step[], start: 'first' | 'last'): Follow {
  const departures = new Map<string, { at: number; to: string | undefined }[]>();
  for (const [at, step] of steps.entries())
    for (const [from, to] of step) getOrCreate(departures, from, () => []).push({ at, to });
  return (path) => {
    let move = departures.get(path)?.at(start === 'first' ? 0 : -1);
    while (move?.to !== undefined) {
      const { at, to } = move;
      move = departures.get(to)?.find((next) => next.at > at);
      if (!move) return to;
    }
    return undefined;
  };
}

/** The staged renames, and those committed since `base`. With `looksBack`, those of recent commits before it too. */
export async function readRenames(root: string, base: string | undefined, looksBack: boolean): Promise<RenameHistory> {
  const [head, format] = await Promise.all([resolveCommit(root, 'HEAD'), changeFormat(root)]);
  const [since, before, staged] = await Promise.all([
    head && base ? commitsIn(root, `${base}..${head}`, MOST_COMMITS) : [],
    head && looksBack ? commitsIn(root, base ?? head, RECENT_COMMITS) : [],
    head ? stepBetween(root, ['--cached', head], format) : new Map(),
  ]);
  const steps = await stepsOf(root, [...before, ...since], format);
  const inOrder = (ids: readonly string[]): Step[] => ids.flatMap((id) => steps.get(id) ?? []);
  const later = [...inOrder(since), staged];
  const all = [...inOrder(before), ...later];
  return {
    ofLast: follower(all, 'last'),
    sinceBase: follower(base ? later : [], 'first'),
    oldPaths: [...new Set(all.flatMap((step) => [...step.keys()]))],
  };
}
