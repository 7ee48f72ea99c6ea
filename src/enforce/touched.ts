// Finds the files that a call touches: those that a tool names, and those that a command line plainly writes or prints.
import ignore from 'ignore';
import type { Call } from '../model/call.ts';
import type { FileView } from '../model/snapshot.ts';
import { matchesWildcard, ONE, STAR } from '../patterns/wildcard.ts';
import type { RunCommand } from '../policy/command-line.ts';
import { fileOperandsOf } from '../shell/file-operands.ts';
import { GLOB, UNKNOWN } from '../shell/word.ts';
import { getOrCreate } from '../util/collections.ts';
import { foldersAbove, isAbsolute, nameOf, relativeInside, resolvePath } from '../util/paths.ts';

/** Where calls are made. Paths are absolute. */
export interface Site extends FileView {
  readonly root: string;
  readonly cwd: string;
  readonly home: string;
  list(folder: string): readonly string[];
  read(path: string): string | undefined;
}

export interface Touch {
  readonly access: 'edit' | 'read';
  /** Absolute, with no link followed. */
  readonly path: string;
  /** `inside` is a file that the command does not name, in a folder that it does. */
  readonly by: 'tool' | 'shell' | 'inside';
}

/** What lies beyond this many files is left to the check at the end of the turn. */
const MOST_FILES = 2000;

/** `..` is kept, since after a link it leads elsewhere. */
function located(folder: string | undefined, word: string): string | undefined {
  if (word === '' || word === '-' || word.includes(UNKNOWN)) return undefined;
  return isAbsolute(word) ? word : folder && `${folder}/${word}`;
}

function expandGlobs(site: Site, path: string): string[] {
  if (!path.includes(GLOB)) return [path];
  const [first = '', ...names] = path.split('/');
  return names.reduce(
    (folders, name) => {
      if (!name.includes(GLOB)) return folders.map((folder) => `${folder}/${name}`);
      const tokens = name.replaceAll(GLOB, '').match(/\[[^\]]+\]|./gs) ?? [];
      const wildcard = tokens.map((token) => (token === '*' ? STAR : token === '?' || token.length > 1 ? ONE : token));
      const matches = (each: string): boolean =>
        (name[0] === '.' || each[0] !== '.') && matchesWildcard(wildcard, each);
      return folders
        .flatMap((folder) =>
          site
            .list(folder || '/')
            .filter(matches)
            .map((each) => `${folder}/${each}`),
        )
        .slice(0, MOST_FILES);
    },
    [first],
  );
}

/** The files below a folder, from that folder. What git ignores is left out, and so is what lies behind a link. */
function filesBelow(site: Site, folder: string, isIgnored: (path: string) => boolean): string[] {
  const [files, queue] = [[] as string[], ['']];
  for (const below of queue) {
    for (const name of site.list(folder + below)) {
      if (files.length + queue.length > MOST_FILES) return files;
      const path = `${folder}${below}/${name}`;
      const isFolder = site.kindOf(path) === 'folder';
      if (name === '.git' || isIgnored(isFolder ? `${path}/` : path)) continue;
      if (!isFolder) files.push(`${below}/${name}`);
      else if (site.realPath(path) === path) queue.push(`${below}/${name}`);
    }
  }
  return files;
}

/** Goes by the `.gitignore` files alone, since starting git would take longer than all the rest. A folder ends in `/`. */
export function ignoreTest(site: Site): (path: string) => boolean {
  const rules = new Map<string, ReturnType<typeof ignore>>();
  return (path) => {
    const relative = relativeInside(site.root, path);
    if (!relative) return false;
    return ['', ...foldersAbove(relative.replace(/\/$/, ''))].some((folder) =>
      getOrCreate(rules, folder, () =>
        ignore({ allowRelativePaths: true, ignorecase: false }).add(
          site.read(resolvePath(site.root, `./${folder}/.gitignore`)) ?? '',
        ),
      ).ignores(relativeInside(folder, relative) as string),
    );
  };
}

export function touchedByCommands(site: Site, commands: readonly RunCommand[]): Touch[] {
  const touches: Touch[] = [];
  const isIgnored = ignoreTest(site);
  /** `like` is the folder whose files will be at the path, if it is one. */
  const write = (path: string, like = path): void => {
    const real = site.realPath(like);
    if (site.kindOf(real) !== 'folder') touches.push({ access: 'edit', path, by: 'shell' });
    else if (relativeInside(site.root, site.realPath(path)) !== undefined && !isIgnored(`${site.realPath(path)}/`))
      for (const below of filesBelow(site, real, isIgnored))
        touches.push({ access: 'edit', path: path + below, by: 'inside' });
  };
  for (const { argv, folder: start, redirects } of commands) {
    if (touches.length > MOST_FILES) break;
    const targets = (kind: string): string[] => redirects.flatMap((each) => (each.kind === kind ? each.target : []));
    const { writes = [], reads = [], copies, folder = '.' } = fileOperandsOf(argv, targets('text')[0]);
    const paths = (words: readonly string[], from = folder === '.' ? start : located(start, folder)): string[] =>
      words.flatMap((word) => located(from, word) ?? []).flatMap((path) => expandGlobs(site, path));
    for (const path of [...paths(targets('write'), start), ...paths(writes)]) write(path);
    for (const path of [...paths(targets('read'), start), ...paths(reads)])
      touches.push({ access: 'read', path, by: 'shell' });
    // `host:path` is on another machine.
    const [target] = copies && !/^[^/]{2,}:/.test(copies.target) ? paths([copies.target]) : [];
    if (!copies || !target) continue;
    const isInto = target.endsWith('/') || site.kindOf(target) === 'folder';
    const sources = paths(copies.sources);
    if (!isInto) write(target, sources[0] ?? target);
    else for (const source of sources) write(`${target}/${nameOf(source)}`, source);
  }
  return touches;
}

export function touchedByTool({ cwd }: Site, { kind, target }: Call): Touch {
  return {
    access: kind === 'read' ? 'read' : 'edit',
    path: isAbsolute(target) ? target : `${cwd}/${target}`,
    by: 'tool',
  };
}
