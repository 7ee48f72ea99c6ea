// While a sandboxed command runs, a device file stands on each absent path that it must not create. Git refuses to add
// such a file, so `git add -A` fails unless they are ignored.
import type { BlockEntry } from '../../model/entry.ts';
import type { Policy } from '../../model/policy.ts';
import { type Merged, mergeEntries } from '../../project/merge.ts';
import { withChanges } from '../../repo/overlay.ts';
import { nameOf } from '../../util/paths.ts';
import type { Request } from './request.ts';

const IGNORE_FILE = '.gitignore';
const NOTE = '# The sandbox puts placeholders here. To commit a real file of such a name, use `git add -f`.';

/** Folders that people often ignore in their own git config, which a `!` line here would overrule. */
const PERSONAL_FOLDERS = ['.idea', '.vscode', '.codex'];

/** The gitignore lines for the placeholders that the agents' sandboxes will make, once `merged` is written. */
export async function placeholderLines(
  { workspace: { snapshot, context }, agents, store, draft }: Request,
  policy: Policy,
  merged: readonly Merged[],
): Promise<string[]> {
  if (!policy.isSandboxed) return [];
  const after = withChanges(
    snapshot,
    new Map([...merged.flatMap(({ texts }) => [...texts]), [store.configFile, draft.text]]),
  );
  const lines: string[] = [];
  for (const agent of agents) {
    const settings = await agent.read(after, context, store.isLocal ? ['project', 'local'] : ['project']);
    for (const { path, isFolder } of agent.placeholders?.(settings, context, after.files) ?? []) {
      const line = `/${path.replace(/[\\*?[\] ]/g, '\\$&').replace(/\p{Cc}/gu, '?')}`;
      // A placeholder is never a folder, so a real folder of that name need not be ignored.
      lines.push(line, ...(isFolder && !PERSONAL_FOLDERS.includes(nameOf(path)) ? [`!${line}/`] : []));
    }
  }
  return lines;
}

/** The block leads the file, so that people's own lines win. */
export function mergeIgnoreBlock(
  { workspace: { snapshot }, lock }: Request,
  lines: readonly string[],
): Promise<Merged> {
  const block: BlockEntry = {
    kind: 'block',
    file: IGNORE_FILE,
    at: 'sandbox',
    text: [NOTE, ...lines].join('\n'),
    leads: true,
    origin: 'sandbox',
    evidence: 'or else `git add -A` fails in the sandbox',
  };
  const entries = lock.entries.filter(({ file }) => file === IGNORE_FILE);
  return mergeEntries(snapshot, { ...lock, entries }, lines.length > 0 ? [block] : []);
}
