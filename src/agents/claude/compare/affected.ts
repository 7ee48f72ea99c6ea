// Quick filters for `perms diff`: which files and commands a change of the settings can affect at all. Only those are
// then decided on both sides.

import type { Context } from '../../../model/agent.ts';
import type { PathKind } from '../../../model/call.ts';
import { foldedNames, foldGlob } from '../../../patterns/glob.ts';
import { indexByOverlap, indexGlobs } from '../../../patterns/indexes.ts';
import { foldCase } from '../../../patterns/wildcard.ts';
import { nameOf } from '../../../util/paths.ts';
import { runtimeOf } from '../decide/runtime.ts';
import { unconfined } from '../decide/sandbox.ts';
import { mayRead, mayWrite } from '../decide/shell/files.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { ruleSpelling } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { baselineOf } from './index.ts';
import { changesBetween, extentsOf, sidesOf } from './sides.ts';

/** A file is affected only if a changed rule matches its path or, for a link, its target. */
export function affected(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (path: string) => readonly PathKind[] {
  const [was, is] = [runtimeOf(before, context), runtimeOf(after, context)];
  const changed = (['Edit', 'Read'] as const).flatMap((tool) =>
    changesBetween(...sidesOf([was, is], (runtime, verdict) => extentsOf(runtime, [tool], verdict))).map(
      ({ extent }) => extent,
    ),
  );
  if (baselineOf(was) !== baselineOf(is) || changed.some(({ automata }) => !automata))
    return () => ['read', 'edit', 'script'];

  // The sandbox reads paths in its own way, so nothing is ruled out for a script inside it.
  const free = unconfined(was);
  const always: PathKind[] = free && free.reason === unconfined(is)?.reason ? [] : ['script'];
  if (changed.length === 0) return () => always;
  const globs = changed.flatMap(({ glob }) => (glob ? [[foldGlob(glob), true] as const] : []));
  const matchesOf = indexGlobs(globs);
  const isMatched = (path: string): boolean => matchesOf(foldedNames(ruleSpelling(path).slice(1))).length > 0;
  const overlapping = indexByOverlap(changed, ({ automata }) => automata?.[0]?.prefix ?? '');
  const start = context.root.replace(/\/?$/, '/');
  const last = { folder: '\0', isNear: false };
  /** Paths arrive sorted, and most folders are far from every changed rule, so each folder is tested once. */
  function isNear(path: string): boolean {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    if (folder !== last.folder) {
      last.folder = folder;
      last.isNear = overlapping(foldCase(ruleSpelling(start + folder).slice(1))).length > 0;
    }
    return last.isNear;
  }
  const matched: PathKind[] = ['read', 'edit', ...always];
  return (path) => {
    const written = start + path;
    const real = context.disk.realPath(written);
    return (isNear(path) && isMatched(written)) || (real !== written && isMatched(real)) ? matched : always;
  };
}

/** A line of plain words and `&&`, with no quote, expansion or redirect. */
const PLAIN_LINE = /^[\w@:./ &=+-]*$/;

function keysOf({ rules }: ClaudeSettings, tool: string): Map<string, ClaudeRule> {
  const own = rules.filter((rule) => rule.tool === tool);
  return new Map(own.map((rule) => [`${rule.verdict} ${rule.text}`, rule]));
}

/** A plain line is affected only if it has every word of a changed Bash rule, or uses files and a path rule changed. */
export function affectedCommands(
  before: ClaudeSettings,
  after: ClaudeSettings,
  context: Context,
): (command: string) => boolean {
  if (baselineOf(runtimeOf(before, context)) !== baselineOf(runtimeOf(after, context))) return () => true;
  const [was, is] = [keysOf(before, 'Bash'), keysOf(after, 'Bash')];
  const changedWords = [...was, ...is]
    .filter(([key]) => !was.has(key) || !is.has(key))
    .map(([, { content }]) => content?.match(/\w+/g) ?? []);
  // The order and the file of a path rule count too, since an exception reaches only those before it.
  const listOf = ({ rules }: ClaudeSettings, tool: string): string =>
    JSON.stringify(
      rules.filter((rule) => rule.tool === tool).map(({ verdict, text, file }) => [verdict, text, file.path]),
    );
  const [reads, writes] = ['Read', 'Edit'].map((tool) => listOf(before, tool) !== listOf(after, tool));
  const usesChanged = (program: string): boolean =>
    (reads && mayRead(program)) || (writes && mayWrite(program)) || false;
  return (command) =>
    !PLAIN_LINE.test(command) ||
    changedWords.some((words) => words.every((word) => command.includes(word))) ||
    command.split(/[ &=]/).some((word) => usesChanged(nameOf(word)));
}
