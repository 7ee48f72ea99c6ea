// Settles the conflicts that a merge or rebase leaves in what `init` wrote. The lock becomes the union of both sides.
// Each other file becomes the side that has all that people wrote, and `init` then brings its generated part up to date.
import { type Entry, identityOf } from '../model/entry.ts';
import { type AgentInfo, agentOfFile } from '../model/manifest.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { git } from '../repo/git.ts';
import { withChanges } from '../repo/overlay.ts';
import { type Conflict, conflictOffset, parseConflict } from '../util/conflict-markers.ts';
import { PermsError } from '../util/errors.ts';
import { itemsOf, type JsonNode, jsonValue, parseJson, propertiesOf } from '../util/json-tree.ts';
import { blockLines, outsideBlocks, vouchedBlocks } from './blocks.ts';
import {
  EMPTY_LOCK,
  formatLock,
  IGNORE_FILE,
  interimLock,
  LOCK_FILE,
  type Lock,
  type LockedCoverage,
  parseLock,
} from './lock.ts';
import { errorAt } from './stored-file.ts';

/** The commits that a merge, rebase or cherry-pick is joining. */
const JOINED_REFS = ['HEAD', 'MERGE_HEAD', 'REBASE_HEAD', 'CHERRY_PICK_HEAD'];
const BASE_STAGE = ':1';

interface Conflicted extends Conflict {
  readonly path: string;
  readonly text: string;
}

export interface Settlement {
  /** The files that have conflicts. */
  readonly paths: readonly string[];
  /** The working tree without the conflicts, and with a lock that knows what either side generated. */
  readonly snapshot: Snapshot;
}

/** A file in a commit or in a stage of the index, if there is one. */
async function storedText({ root }: Snapshot, ref: string, path: string): Promise<string | undefined> {
  const id = (await git(root, ['rev-parse', '--verify', '--quiet', `${ref}:${path}`])).trim();
  return id ? git(root, ['cat-file', 'blob', id]) : undefined;
}

/** An earlier version only helps to tell what was generated, so one that is damaged is passed over. */
function unlessDamaged<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof PermsError) return undefined;
    throw error;
  }
}

async function conflictIn(snapshot: Snapshot, path: string): Promise<Conflicted | undefined> {
  const text = (await snapshot.read(path)) ?? '';
  const offset = conflictOffset(text);
  if (offset < 0) return undefined;
  const conflict = parseConflict(text);
  // Prose may quote the markers.
  const isQuoted =
    path.endsWith('.md') &&
    unlessDamaged(() => blockLines({ path, text }, []).every(({ line }) => conflictOffset(line) < 0)) &&
    (await storedText(snapshot, ':2', path)) === undefined;
  if (isQuoted) return undefined;
  if (conflict)
    return { ...conflict, path, text, base: (await storedText(snapshot, BASE_STAGE, path)) ?? conflict.base };
  throw errorAt(
    { path, text },
    offset,
    'a merge conflict whose markers are incomplete',
    `nothing was written. Finish resolving it, or start again with \`git checkout --merge ${path}\`; then run \`perms init\``,
  );
}

/** Of two figures for one file, the one that changed wins. Where both did, the lower does. */
function joinCoverage(ours: LockedCoverage, theirs: LockedCoverage, base: LockedCoverage | undefined): LockedCoverage {
  const joined = new Map([...theirs, ...ours]);
  for (const [path, their] of theirs) {
    const [our = their, was] = [ours.get(path), String(base?.get(path))];
    const isLower = their[1] > 0 && (our[1] === 0 || their[0] / their[1] < our[0] / our[1]);
    if (String(our) === was || (String(their) !== was && isLower)) joined.set(path, their);
  }
  return joined;
}

function joinLocks({ ours, theirs, base }: Conflicted, parse: (text: string) => Lock): Lock {
  const [our, their] = [parse(ours), parse(theirs)];
  const was = base === undefined ? undefined : unlessDamaged(() => parse(base));
  const { coverage, ...joined } = interimLock(their, our);
  return {
    ...joined,
    reports: [...new Set([...our.reports, ...their.reports])],
    coverage: our.coverage && their.coverage ? joinCoverage(our.coverage, their.coverage, was?.coverage) : coverage,
  };
}

/** Each value that is not generated, with the keys that lead to it. */
function jsonFacts(node: JsonNode, at: string, generated: ReadonlySet<string>): string[] {
  if (node.type === 'object' && generated.has(`${at} ${JSON.stringify(JSON.stringify(jsonValue(node)))}`)) return [];
  if (node.type === 'array') return itemsOf(node).flatMap((item) => jsonFacts(item, at, generated));
  if (node.type === 'object')
    return propertiesOf(node).flatMap(({ name, value }) => jsonFacts(value, at ? `${at}.${name}` : name, generated));
  const fact = `${at} ${JSON.stringify(node.value)}`;
  return generated.has(fact) ? [] : [fact];
}

/** What people wrote in one version of a file, as texts to compare. Undefined where that version is malformed. */
function peoplesFacts(
  path: string,
  text: string,
  entries: readonly Entry[],
  vouched: ReadonlySet<string>,
): string[] | undefined {
  if (path.endsWith('.json')) {
    const { tree, errors } = parseJson({ path, text }, 'jsonc');
    const generated = entries.flatMap((entry) =>
      entry.kind === 'block' ? [] : `${entry.at} ${JSON.stringify(entry.kind === 'key' ? entry.value : entry.text)}`,
    );
    return tree && errors.length === 0 ? jsonFacts(tree, '', new Set(generated)) : undefined;
  }
  return unlessDamaged(() => {
    const inside = blockLines({ path, text }, entries).filter(({ line, isKnown }) => !isKnown && !vouched.has(line));
    let table = '';
    const outside = outsideBlocks({ path, text }).map((line) => {
      if (path.endsWith('.toml') && line.startsWith('[')) table = line;
      return `${table} ${line}`;
    });
    return [...outside, ...inside.map(({ line }) => line)];
  });
}

/** Whether the two sides differ only by what the first has added to the base or removed from it. */
function hasEveryChange(
  side: readonly string[],
  other: readonly string[],
  base: readonly string[] | undefined,
): boolean {
  if (side.join('\n') === other.join('\n')) return true;
  if (!base) return false;
  // A line may be there several times, so each copy gets a number.
  const [own, others, was] = [side, other, base].map((facts) => {
    const copies = new Map<string, number>();
    return new Set(facts.map((fact) => `${copies.set(fact, (copies.get(fact) ?? 0) + 1).get(fact)} ${fact}`));
  }) as [Set<string>, Set<string>, Set<string>];
  const shared = (a: Set<string>, b: Set<string>): string => [...a].filter((fact) => b.has(fact)).join('\n');
  return (
    shared(own, others) === shared(others, own) &&
    [...own].every((fact) => others.has(fact) || !was.has(fact)) &&
    [...others].every((fact) => own.has(fact) || was.has(fact))
  );
}

function chooseSide(file: Conflicted, entries: readonly Entry[], vouched: ReadonlySet<string>): string {
  const [ours, theirs, base] = [file.ours, file.theirs, file.base].map((text) =>
    text === undefined ? undefined : peoplesFacts(file.path, text, entries, vouched),
  );
  if (ours && theirs && hasEveryChange(ours, theirs, base)) return file.ours;
  if (ours && theirs && hasEveryChange(theirs, ours, base)) return file.theirs;
  const disputed = [...(ours ?? []), ...(theirs ?? [])].filter(
    (fact) => ours?.includes(fact) !== theirs?.includes(fact),
  );
  const hunk = file.hunks.find(({ text }) => disputed.some((fact) => text.includes(fact.slice(fact.indexOf(' ') + 1))));
  throw errorAt(
    file,
    (hunk ?? file.hunks[0])?.offset ?? 0,
    'a merge conflict in what people wrote',
    'nothing was written. Resolve that one by hand, then run `perms init` to settle the rest',
  );
}

/** Undefined where nothing is in conflict. `agents` are all that perms knows. */
export async function settleConflicts(
  snapshot: Snapshot,
  agents: readonly AgentInfo[],
): Promise<Settlement | undefined> {
  const lockConflict = await conflictIn(snapshot, LOCK_FILE);
  const lockText = await snapshot.read(LOCK_FILE);
  const parse = (text: string): Lock => parseLock({ path: LOCK_FILE, text }, agents);
  const lock = lockConflict ? joinLocks(lockConflict, parse) : lockText === undefined ? EMPTY_LOCK : parse(lockText);
  const written = [...new Set(lock.entries.map(({ file }) => file))].filter(
    (file) => file === IGNORE_FILE || agentOfFile(agents, file),
  );
  const conflicts = (await Promise.all(written.map((path) => conflictIn(snapshot, path)))).filter((each) => !!each);
  if (!lockConflict && conflicts.length === 0) return undefined;

  const commits: { ref: string; entries: readonly Entry[] }[] = [];
  for (const ref of JOINED_REFS) {
    const text = await storedText(snapshot, ref, LOCK_FILE);
    if (text !== undefined) commits.push({ ref, entries: unlessDamaged(() => parse(text))?.entries ?? [] });
  }
  const listed = new Set(lock.entries.map(identityOf));
  const entries = [...lock.entries];
  const texts = new Map<string, string>();
  for (const path of written) {
    const conflict = conflicts.find((each) => each.path === path);
    const isHere = ({ file }: Entry): boolean => file === path;
    // Git may have merged a rule's removal from the lock, and left the rule itself on one side of a conflict.
    const isOnOneSide = (entry: Entry): boolean => {
      if (entry.kind !== 'rule' || !conflict) return false;
      const spelt = path.endsWith('.json') ? JSON.stringify(entry.text) : entry.text;
      return conflict.hunks.some(({ text }) => text.includes(spelt));
    };
    const earlier = commits.flatMap((commit) => commit.entries.filter(isHere));
    entries.push(...earlier.filter((entry) => !listed.has(identityOf(entry)) && isOnOneSide(entry)));

    // A block may now mix two generated texts, and so match the digest of neither.
    const vouched = new Set<string>();
    for (const commit of path.endsWith('.json') ? [] : commits) {
      const file = { path, text: (await storedText(snapshot, commit.ref, path)) ?? '' };
      const lines = unlessDamaged(() => blockLines(file, commit.entries.filter(isHere))) ?? [];
      for (const { line, isKnown } of lines) if (isKnown) vouched.add(line);
    }
    const text = conflict ? chooseSide(conflict, entries.filter(isHere), vouched) : await snapshot.read(path);
    if (text === undefined) continue;
    if (conflict) texts.set(path, text);
    if (!path.endsWith('.json')) entries.push(...vouchedBlocks({ path, text }, entries.filter(isHere), vouched));
  }
  // A generated rule that the chosen side lacks was not deleted by a person, as after a run that was cut short.
  const joined = formatLock({ ...lock, entries, pending: true });
  const settled = [...texts.keys(), ...(lockConflict ? [LOCK_FILE] : [])];
  return { paths: settled, snapshot: withChanges(snapshot, texts.set(LOCK_FILE, joined)) };
}
