// CODEOWNERS, as GitHub or GitLab reads it. Each owner is a feature, and so is each of GitLab's sections.
import { getOrCreate } from '../../../util/collections.ts';
import { combined, globSelector, type MapEntry, type Selection, type Selector } from './selection.ts';

interface Line {
  readonly pattern: string;
  readonly isExclusion: boolean;
  /** In lower case. */
  readonly owners: readonly string[];
  selector?: Selector;
}

interface Section {
  readonly name: string;
  readonly lines: Line[];
}

const HEADING = /^\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)/;

export function codeownersEntries(text: string, isOnGitLab: boolean): MapEntry[] {
  const rows = text.split('\n').map((row) => row.trim());
  const isGitLab = isOnGitLab || rows.some((row) => HEADING.test(row));
  const sections = readSections(rows);
  const selectorOf = (line: Line): Selector =>
    (line.selector ??= (isGitLab ? gitLabSelector : gitHubSelector)(line.pattern));

  /** In a section the last line that matches wins, but an exclusion applies wherever it is. */
  function selection({ lines }: Section, isOwn: (line: Line) => boolean): Selection[] {
    const isIncluded = (line: Line): boolean => !line.isExclusion && isOwn(line);
    const first = lines.findIndex(isIncluded);
    if (first < 0) return [];
    const included = lines.filter(isIncluded).map(selectorOf);
    const deciding = [
      ...lines.slice(first).filter((line) => !line.isExclusion),
      ...lines.filter((line) => line.isExclusion),
    ];
    const has = (path: string): boolean => {
      const last =
        included.some(({ matches }) => matches(path)) && deciding.findLast((line) => selectorOf(line).matches(path));
      return !!last && isIncluded(last);
    };
    return [{ included, excluded: deciding.filter((line) => !isIncluded(line)).map(selectorOf), has }];
  }

  const entry = (names: Omit<MapEntry, 'select'>, from: Section[], isOwn: (line: Line) => boolean): MapEntry => {
    const parts = (): Selection[] => from.flatMap((section) => selection(section, isOwn));
    return { ...names, select: () => combined(parts(), 'some') };
  };
  const named = sections.filter(({ name, lines }) => name !== '' && lines.length > 0);
  const owners = new Set(sections.flatMap(({ lines }) => lines.flatMap((line) => line.owners)));
  return [
    ...named.map((section) => entry({ name: section.name, aliases: [] }, [section], () => true)),
    ...[...owners].map((owner) => entry(namesOf(owner), sections, (line) => line.owners.includes(owner))),
  ];
}

function readSections(rows: readonly string[]): Section[] {
  let section: Section = { name: '', lines: [] };
  let defaults: string[] = [];
  const sections = new Map([['', section]]);
  for (const row of rows) {
    if (row === '' || row.startsWith('#')) continue;
    const [, name, rest = ''] = HEADING.exec(row) ?? [];
    if (name !== undefined) {
      section = getOrCreate(sections, name.trim().toLowerCase(), () => ({ name: name.trim(), lines: [] }));
      defaults = ownersIn(rest);
      continue;
    }
    const written = /^(?:\\.|\S)+/.exec(row)?.[0] ?? '';
    const owners = ownersIn(row.slice(written.length));
    section.lines.push({
      pattern: written.replace(/^!/, ''),
      isExclusion: written.startsWith('!'),
      owners: owners.length > 0 ? owners : defaults,
    });
  }
  return [...sections.values()];
}

function ownersIn(text: string): string[] {
  return (text.split(/\s#/)[0] ?? '')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((word) => word.includes('@'));
}

/** `@acme/billing-team` gets the aliases `billing-team` and `billing`. */
function namesOf(owner: string): { name: string; aliases: string[] } {
  const short = owner.startsWith('@') ? owner.replace(/^.*[@/]/, '') : owner;
  const topic = short.replace(/^(?:team|squad)[-_]|[-_](?:team|squad|owners|maintainers|reviewers|devs)$/, '');
  return { name: owner, aliases: [...new Set([short, topic])].filter((alias) => alias !== owner && alias !== '') };
}

const PLAIN = { nobrace: true, noext: true };

/** As in .gitignore, but brackets stand for themselves and `docs/*` is one level. */
function gitHubSelector(pattern: string): Selector {
  const path = pattern.replace(/^\/|\/$/g, '').replace(/\\?([[\]])/g, '\\$1');
  if (path === '' || pattern === '*') return globSelector(pattern, ['**']);
  const glob = pattern.slice(0, -1).includes('/') ? path : `**/${path}`;
  const globs = pattern.endsWith('/') ? [`${glob}/**`] : /\/\*+$/.test(pattern) ? [glob] : [`${glob}/**`, glob];
  return globSelector(pattern, globs, PLAIN);
}

/** A path without a leading slash matches at any depth, and only a trailing slash means a folder. */
function gitLabSelector(pattern: string): Selector {
  if (pattern === '*') return globSelector(pattern, ['**']);
  const path = pattern.replace(/\*\*$/, '*').replace(/\/$/, '/**');
  return globSelector(pattern, [path.startsWith('/') ? path.slice(1) : `**/${path}`], PLAIN);
}
