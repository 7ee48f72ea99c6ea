// The repository's recent commits, which show how often files change and which change together.
import { isByBot } from '../catalog/bots.ts';
import { gitFields, isShallowClone, renameOption, resolveCommit, unfilteredFields } from '../repo/git.ts';

export interface Commit {
  /** In milliseconds. */
  readonly time: number;
  /** What it changed, under today's names. */
  readonly files: readonly string[];
  readonly renames?: readonly Rename[];
  readonly isByBot?: boolean;
}

export interface Rename {
  readonly from: string;
  /** Today's name. */
  readonly to: string;
}

export interface History {
  /** The newest first. Merges are left out, and so are root commits, which only import a tree. */
  readonly commits: readonly Commit[];
  readonly isShallow: boolean;
}

export async function readHistory(root: string, most: number): Promise<History> {
  const [head, isShallow, renames] = await Promise.all([
    resolveCommit(root, 'HEAD'),
    isShallowClone(root),
    renameOption(root),
  ]);
  if (!head) return { commits: [], isShallow };
  const commits = [`--max-count=${most}`, '--no-merges', '--min-parents=1'];
  const format = ['--no-show-signature', '--name-status', renames, '--format=%ct%n%an%n%ae%n%ce', '-z'];
  return { commits: parseLog(await gitFields(root, ['log', ...commits, ...format, head, '--'])), isShallow };
}

/** Each commit is a field with its time and who made it, then a status and one or two paths for each file. */
function parseLog(fields: readonly string[]): Commit[] {
  const commits: { time: number; files: string[]; renames: Rename[]; isByBot: boolean }[] = [];
  const renamedTo = new Map<string, string>();
  for (let index = 0; index < fields.length; ) {
    const field = (fields[index++] ?? '').trim();
    if (/^\d/.test(field)) {
      const [seconds, name = '', address = '', committerAddress = ''] = field.split('\n');
      commits.push({
        time: Number(seconds) * 1000,
        files: [],
        renames: [],
        isByBot: isByBot({ name, address, committerAddress }),
      });
      continue;
    }
    const from = /^[RC]/.test(field) ? fields[index++] : undefined;
    const path = fields[index++] ?? '';
    const today = renamedTo.get(path) ?? path;
    commits.at(-1)?.files.push(today);
    if (from === undefined || !field.startsWith('R')) continue;
    renamedTo.set(from, today);
    commits.at(-1)?.renames.push({ from, to: today });
  }
  return commits;
}

/** Files whose text in the working tree is not what was last committed. */
export async function uncommittedFiles(root: string): Promise<string[]> {
  const options = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', '--untracked-files=all'];
  const lines = await unfilteredFields(root, ['--no-optional-locks', 'status', ...options]);
  return lines.map((line) => line.slice('XY '.length));
}
