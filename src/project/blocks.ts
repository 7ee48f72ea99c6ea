// Generated text between markers, in a file that people write too.
import { createHash } from 'node:crypto';
import type { BlockEntry, Entry, RuleEntry } from '../model/entry.ts';
import { lineEndOf, type SourceFile } from '../util/source-file.ts';
import type { Made } from './lock.ts';
import { errorAt, refuseConflict } from './stored-file.ts';

interface MergedText {
  readonly text: string | undefined;
  readonly owned: Entry[];
  readonly made: Made[];
  readonly missing: RuleEntry[];
}

/** Texts are compared this way, so that running a formatter does not count as a person's edit. */
export function withoutFormat(path: string, text: string): string {
  const plain = path.endsWith('.md')
    ? text.replace(/^<!-- \w+-ignore-(start|end) -->/gm, '').replace(/^[*+](?=[ \t])/gm, '-')
    : text.replace(/("(?:[^"\\\n]|\\.)*")|'([^'"\\\n]*)'|,(?=\s*[\]}])/g, (_, basic = '', literal) =>
        literal === undefined ? basic : `"${literal}"`,
      );
  return plain.replace(/\s+/g, '');
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/**
 * Leaves out the block's rules, which the lock lists, and the guidance's lists of paths. Otherwise any two branches
 * that change a rule would conflict over the digest.
 */
function digestOf(path: string, body: string, entries: readonly Entry[]): string {
  const rules = entries.flatMap((entry) => (entry.kind === 'rule' ? withoutFormat(path, entry.text) : []));
  const plain = withoutFormat(path, body).replace(/-Editing(?:`[^`]+`|,|and|more)+\./g, '-Editing.');
  return hashOf(rules.sort((a, b) => b.length - a.length).reduce((rest, rule) => rest.replaceAll(rule, ''), plain));
}

/** `old` are the block's entries in the lock. Older locks have a digest of the whole block. */
function isUnedited(path: string, body: string, old: readonly Entry[]): boolean {
  const digests = [digestOf(path, body, old), hashOf(withoutFormat(path, body))];
  return old.some((entry) => entry.kind === 'block' && digests.includes(entry.digest ?? ''));
}

function linesOf(text: string): string[] {
  return text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
}

function ruleLines(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => (entry.kind === 'rule' ? linesOf(entry.text) : []));
}

function markersOf(file: string, name: string): [string, string] {
  const comment = (text: string): string => (file.endsWith('.md') ? `<!-- ${text} -->` : `# ${text}`);
  return [comment(`perms:begin ${name} (generated; change .perms/config.jsonc instead)`), comment(`perms:end ${name}`)];
}

interface Span {
  /** `start` and `end` include the markers' lines. `body` is the text between them. */
  readonly start: number;
  readonly body: string;
  readonly bodyStart: number;
  readonly end: number;
}

function findBlock(path: string, text: string, name: string): Span | undefined {
  const all = (word: string): RegExpExecArray[] => [
    ...text.matchAll(
      new RegExp(`(?<=^\uFEFF?)[ \\t]*(?:#|<!--) *perms:${word} ${name}\\b.*(?:\\r\\n|\\r|\\n|$)`, 'gm'),
    ),
  ];
  const [begins, ends] = [all('begin'), all('end')];
  const [begin, end] = [begins[0], ends[0]];
  if (!begin && !end) return undefined;
  if (!begin || !end || end.index < begin.index || begins.length + ends.length > 2) {
    throw errorAt(
      { path, text },
      (begin ?? end)?.index ?? 0,
      `the markers "perms:begin ${name}" and "perms:end ${name}" do not make one pair`,
      'nothing was written. Restore them, or delete the generated text with its markers',
    );
  }
  const bodyStart = begin.index + begin[0].length;
  return { start: begin.index, bodyStart, body: text.slice(bodyStart, end.index), end: end.index + end[0].length };
}

function spansOf({ path, text }: SourceFile): (Span & { name: string })[] {
  const names = new Set(Array.from(text.matchAll(/perms:begin ([\w-]+)/g), ([, name = '']) => name));
  return [...names].flatMap((name) => {
    const span = findBlock(path, text, name);
    return span ? { ...span, name } : [];
  });
}

/** The lines of a file that stand in no block, without the blank ones. */
export function outsideBlocks(file: SourceFile): string[] {
  const spans = spansOf(file).sort((a, b) => b.start - a.start);
  return linesOf(spans.reduce((text, { start, end }) => text.slice(0, start) + text.slice(end), file.text));
}

/** The lines in a file's blocks, each with whether the entries show it to be generated. */
export function blockLines(
  file: SourceFile,
  entries: readonly Entry[],
): { at: string; line: string; isKnown: boolean }[] {
  return spansOf(file).flatMap(({ name, body }) => {
    const old = entries.filter(({ at }) => at === name);
    const known = new Set(isUnedited(file.path, body, old) ? linesOf(body) : ruleLines(old));
    return linesOf(body).map((line) => ({ at: name, line, isKnown: known.has(line) }));
  });
}

/** Entries with the present digest of each block whose lines are all generated or among `vouched`. */
export function vouchedBlocks(file: SourceFile, entries: readonly Entry[], vouched: ReadonlySet<string>): Entry[] {
  const foreign = blockLines(file, entries).filter(({ line, isKnown }) => !isKnown && !vouched.has(line));
  return spansOf(file).flatMap(({ name, body }) => {
    const entry = entries.find(({ at, kind }) => at === name && kind === 'block');
    const digest = hashOf(withoutFormat(file.path, body));
    return entry && !foreign.some(({ at }) => at === name) ? { ...entry, digest } : [];
  });
}

/** Each try hashes the whole block. */
const MOST_TRIES = 2000;

/**
 * The first of the adjacent lines without which the block is as it was generated. The lock has only a digest of that
 * text, so where the block is to be removed, nothing else tells a person's line from the rest.
 */
function addedLine(
  path: string,
  body: string,
  lines: RegExpExecArray[],
  old: readonly Entry[],
): RegExpExecArray | undefined {
  let tries = 0;
  for (let length = 0; length < lines.length; length++) {
    for (const [index, last] of lines.slice(length).entries()) {
      if (tries++ > MOST_TRIES || tries * body.length > MOST_TRIES ** 2) return undefined;
      const first = lines[index] as RegExpExecArray;
      if (isUnedited(path, body.slice(0, first.index) + body.slice(last.index + last[0].length), old)) return first;
    }
  }
  return undefined;
}

/** A line that is neither what was generated nor what will be is a person's, and must not be written over. */
function refuseHandWrittenLines(path: string, text: string, span: Span, old: readonly Entry[], wanted: string): void {
  if (isUnedited(path, span.body, old)) return;
  const known = new Set(['', ...linesOf(wanted), ...ruleLines(old)].map((line) => withoutFormat(path, line)));
  const unknown = [...span.body.matchAll(/^.*\S.*$/gm)].filter(([line]) => !known.has(withoutFormat(path, line)));
  const foreign = addedLine(path, span.body, unknown, old) ?? (wanted === '' ? undefined : unknown[0]);
  if (unknown.length === 0) return;
  if (!foreign)
    throw errorAt(
      { path, text },
      span.start,
      'the generated text that starts here was edited',
      'nothing was written. Move what you wrote out of it, delete it with its markers, and try again',
    );
  throw errorAt(
    { path, text },
    span.bodyStart + foreign.index,
    'this line stands in generated text, but perms did not write it',
    'nothing was written. Make it a pin or gate in .perms/config.jsonc, or move it out of the generated text; deleting that text with its markers starts afresh',
  );
}

/** In TOML, a key after the block belongs to the block's last table, and would land in another one. */
function refuseKeyAfterBlock(path: string, text: string, span: Span): void {
  const next = /^[ \t]*([^#\s])/m.exec(text.slice(span.end));
  if (!path.endsWith('.toml') || !/^\[/m.test(span.body) || !next || next[1] === '[') return;
  throw errorAt(
    { path, text },
    span.end + next.index,
    'this key belongs to the generated table above it',
    'nothing was written. Move or delete it, and try again',
  );
}

/** A rule such as `prefix_rule(…)` may be written with further arguments, so its closing bracket is ignored. */
function isPresentIn(present: string, rule: RuleEntry): boolean {
  return present.includes(withoutFormat(rule.file, rule.text).replace(/\)$/, ''));
}

/** Puts a block directly under a line, wherever it stood before, since in TOML its place gives it its meaning. */
function placedUnder(text: string, span: Span | undefined, line: string, written: string): string {
  const rest = span ? text.slice(0, span.start) + text.slice(span.end) : text;
  const lines = rest.split(/(?<=\n)/);
  const index = lines.findIndex((each) => each.trim() === line.trim());
  return index < 0 ? rest : lines.toSpliced(index + 1, 0, written).join('');
}

/** Replaces one file's blocks by the wanted ones. Removing a block also removes the blank line added with it. */
export function mergeBlocks(
  path: string,
  original: string | undefined,
  locked: readonly Entry[],
  wanted: readonly Entry[],
  lockedMade: readonly Made[],
  isPreview: boolean,
): MergedText {
  let text = original ?? '';
  const lineEnd = lineEndOf(text);
  const made = new Map(lockedMade.filter(({ file }) => file === path).map((each) => [each.at, each]));
  if (original === undefined) made.set('', { file: path, at: '' });
  const blocks = wanted.filter((entry): entry is BlockEntry => entry.kind === 'block');
  const missing: RuleEntry[] = [];

  for (const name of new Set([...blocks, ...locked].map(({ at }) => at))) {
    const block = blocks.find(({ at }) => at === name);
    const old = locked.filter(({ at }) => at === name);
    const span = findBlock(path, text, name);
    if (span) refuseConflict({ path, text }, span.start, span.end);
    const present = withoutFormat(path, span?.body ?? '');
    missing.push(...old.flatMap((entry) => (entry.kind === 'rule' && !isPresentIn(present, entry) ? entry : [])));
    if (span && !isPreview) refuseHandWrittenLines(path, text, span, old, block?.text ?? '');
    if (block) {
      const isInPlace = !block.under || linesOf(text.slice(0, span?.start)).at(-1) === block.under.trim();
      if (span && isInPlace && present === withoutFormat(path, block.text ?? '')) continue;
      const [begin, end] = markersOf(path, name);
      const written = `${begin}\n${block.text}\n${end}\n`.replaceAll('\n', lineEnd);
      const top = text.startsWith('\uFEFF') ? 1 : 0;
      if (block.under) text = placedUnder(text, span, block.under, written);
      else if (span) text = text.slice(0, span.start) + written + text.slice(span.end);
      else if (block.leads) text = text.slice(0, top) + written + text.slice(top);
      else {
        const gap = text.length === top ? '' : /[\r\n]$/.test(text) ? lineEnd : lineEnd + lineEnd;
        made.set(name, { file: path, at: name, now: gap.replaceAll(lineEnd, '\n') });
        text += gap + written;
      }
    } else {
      const gap = (made.get(name)?.now ?? '').replaceAll('\n', lineEnd);
      made.delete(name);
      if (!span) continue;
      if (!isPreview) refuseKeyAfterBlock(path, text, span);
      const [before, after] = [text.slice(0, span.start), text.slice(span.end)];
      // Where text follows the block, the line before it keeps its line end.
      const cut = after === '' ? gap : gap.slice(0, lineEnd.length);
      text =
        (before.endsWith(after === '' ? cut : lineEnd + cut) ? before.slice(0, before.length - cut.length) : before) +
        after;
    }
  }

  const isGone = blocks.length === 0 && made.has('') && text.trim() === '';
  if (blocks.length === 0) made.delete('');
  const owned = wanted.map((entry) => {
    if (entry.kind !== 'block') return entry;
    const inside = wanted.filter(({ at }) => at === entry.at);
    return { ...entry, text: undefined, digest: digestOf(path, entry.text ?? '', inside) };
  });
  return { text: isGone ? undefined : text, owned, made: [...made.values()], missing };
}
