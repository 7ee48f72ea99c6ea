// Makes what `init` writes pass the repository's format check. A formatter is kept out of `.perms/` where it can be,
// which leaves the lock at one entry a line. All other JSON is laid out in its style.
import type { Snapshot } from '../model/snapshot.ts';
import { type JsonStyle, layOut, withoutLayout } from '../util/json-layout.ts';
import { parentOf } from '../util/paths.ts';
import { type Formatter, OPT_OUTS } from './formatters.ts';
import { LOCK_FILE } from './lock.ts';

type Texts = Map<string, string | undefined>;

const FOLDER = parentOf(LOCK_FILE);

function styleFor(formatters: readonly Formatter[], path: string): JsonStyle | undefined {
  const isOwn = path.startsWith(`${FOLDER}/`);
  return formatters.find(({ optOut, styleOf }) => styleOf && !(isOwn && optOut))?.styleOf?.(path);
}

/** `before` is the file as it was, whose unchanged parts keep their layout. */
export function formatted(formatters: readonly Formatter[], path: string, text: string, before?: string): string {
  const style = /\.jsonc?$/.test(path) && text !== before && styleFor(formatters, path);
  return style ? layOut({ path, text }, before, style) : text;
}

/** The texts laid out for the formatters. */
export async function formatTexts(snapshot: Snapshot, formatters: readonly Formatter[], texts: Texts): Promise<Texts> {
  const result: Texts = new Map();
  for (const [path, text] of texts)
    result.set(path, text && formatted(formatters, path, text, await snapshot.read(path)));
  return result;
}

/** Creates the configs that keep these formatters out of `.perms/`, and deletes those of others. A person's own stays. */
export async function optOutTexts(snapshot: Snapshot, formatters: readonly Formatter[]): Promise<Texts> {
  const texts: Texts = new Map();
  for (const [name, config] of Object.entries(OPT_OUTS)) {
    const path = `${FOLDER}/${name}`;
    const present = await snapshot.read(path);
    if (present !== undefined && withoutLayout(present) !== JSON.stringify(config)) continue;
    if (formatters.some(({ optOut }) => optOut === name))
      texts.set(path, present ?? `${JSON.stringify(config, null, 2)}\n`);
    else if (present !== undefined) texts.set(path, undefined);
  }
  return texts;
}

/** Markdown between the comments that keep the formatters from wrapping its lines. */
export function withIgnoreComments(formatters: readonly Formatter[], markdown: string): string {
  const names = new Set(formatters.flatMap(({ markdownIgnore }) => markdownIgnore ?? []));
  return [...names].reduce((text, name) => `\n<!-- ${name}-start -->\n${text}\n<!-- ${name}-end -->\n`, markdown);
}
