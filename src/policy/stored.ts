// The policy as `perms enforce` reads it. It has one JSON value a line, so that it merges well, no formatter touches it,
// and the hook can find one file's line without parsing the others.
import validate from '../../schemas/policy.schema.json?validator';
import type { CommandEntry, FileGrade, PathEntry, Policy, ScopedFile, ToolEntry } from '../model/policy.ts';
import { getOrCreate, groupBy } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { foldersAbove } from '../util/paths.ts';
import { decideInScope } from './decide-path.ts';

type Header = Pick<Policy, 'isScoped' | 'isUnattended' | 'wrappers' | 'budget'> & {
  readonly version: 1;
  readonly followsCoverage: boolean;
  readonly hasFeatures: boolean;
};

type Line =
  | readonly ['policy', Header]
  | readonly ['path' | 'instructions' | 'prose' | 'test' | 'feature', PathEntry]
  | readonly ['command', CommandEntry]
  | readonly ['tool', ToolEntry]
  | readonly ['tree']
  | readonly ['folder', path: string, isOpen: boolean]
  | readonly ['file', path: string, grade: FileGrade, covered?: number, total?: number];

/** The folders and files follow this line. */
const TREE = '["tree"]';

/** A file is listed only if its name and folder would not give its verdict, or a refusal is to give its figure. */
function treeLines({ scope }: Policy): Line[] {
  if (!scope) return [];
  const files = scope.files.flatMap((file): Line[] => {
    const { path, grade, covered, total, isFixed } = file;
    if (isFixed) return [];
    if (grade === 'weak' || grade === 'middling') return [['file', path.normalize(), grade, covered, total]];
    const isImplied = decideInScope(scope, path, file).verdict === decideInScope(scope, path, undefined).verdict;
    return isImplied ? [] : [['file', path.normalize(), grade]];
  });
  return [...scope.folders.map(({ path, isOpen }): Line => ['folder', path.normalize(), isOpen]), ...files];
}

export function formatPolicy(policy: Policy): string {
  const { isScoped, isUnattended, wrappers, budget, scope } = policy;
  const [followsCoverage, hasFeatures] = [scope !== undefined, scope?.features !== undefined];
  const listing = (
    kind: 'path' | 'instructions' | 'prose' | 'test' | 'feature',
    entries: readonly PathEntry[] = [],
  ): Line[] => entries.map((entry) => [kind, entry]);
  const lines: Line[] = [
    ['policy', { version: 1, isScoped, isUnattended, followsCoverage, hasFeatures, wrappers, budget }],
    ...listing('path', policy.paths),
    ...listing('instructions', scope?.instructions),
    ...listing(
      'prose',
      scope?.prose.flatMap(({ allow, asks }) => [allow, ...asks]).sort((a, b) => (a.pattern < b.pattern ? -1 : 1)),
    ),
    ...listing('test', scope?.newTests),
    ...listing('feature', scope?.features),
    // The hook never allows a command, so it needs only the gates.
    ...policy.commands.flatMap((entry): Line[] => (entry.verdict === 'allow' ? [] : [['command', entry]])),
    ...policy.tools.map((entry): Line => ['tool', entry]),
    ['tree'],
    ...treeLines(policy),
  ];
  return `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
}

function damaged(name: string, fault: string): PermsError {
  return new PermsError(`${name} ${fault}`, 'a person has to run `perms init`');
}

/** A line has to be spelt as `init` writes it. Otherwise the hook's search would miss one that a reviewer is shown. */
function parseLine(name: string, text: string, isInTree: boolean): Line {
  try {
    const line = JSON.parse(text) as Line;
    const isTreeLine = line[0] === 'file' || line[0] === 'folder';
    if (validate(line) && isTreeLine === isInTree && (!isInTree || JSON.stringify(line) === text)) return line;
  } catch {
    // Reported below.
  }
  throw damaged(name, /^[<=>|]{7}/.test(text) ? 'has a merge conflict' : 'is damaged, or is from a newer perms');
}

function linesOf(text: string): string[] {
  return text.split('\n').flatMap((line) => line.trimEnd() || []);
}

const heads = new WeakMap<Buffer, { treeAt: number; head: Line[] }>();

function parseHead(name: string, bytes: Buffer): { treeAt: number; head: Line[] } {
  const treeAt = bytes.indexOf(`\n${TREE}`);
  if (treeAt < 0) throw damaged(name, 'is cut short');
  if (bytes.includes('\n<<<<<<< ', treeAt)) throw damaged(name, 'has a merge conflict');
  return {
    treeAt,
    head: linesOf(bytes.toString('utf8', 0, treeAt).trimStart()).map((text) => parseLine(name, text, false)),
  };
}

/** With `paths`, the result is right only for those, and takes no longer for a large repository than for a small one. */
export function parsePolicy(name: string, bytes: Buffer, paths?: readonly string[]): Policy {
  const { treeAt, head } = getOrCreate(heads, bytes, () => parseHead(name, bytes));
  const lineFor = (kind: string, path: string): string[] => {
    const start = bytes.indexOf(`\n["${kind}",${JSON.stringify(path)},`, treeAt);
    const end = bytes.indexOf('\n', start + 1);
    return start < 0 ? [] : linesOf(bytes.toString('utf8', start, end < 0 ? undefined : end));
  };
  const tree = paths
    ? [
        ...paths.flatMap((path) => lineFor('file', path)),
        ...[...new Set(paths.flatMap(foldersAbove))].flatMap((path) => lineFor('folder', path)),
      ]
    : linesOf(bytes.toString('utf8', treeAt)).slice(1);
  const lines = [...head, ...tree.map((text) => parseLine(name, text, true))];
  const byKind = groupBy(lines, ([kind]) => kind);
  const all = <Value>(kind: Line[0]): Value[] => (byKind.get(kind) ?? []).map(([, value]) => value as Value);
  const [header] = all<Header>('policy');
  if (!header) throw damaged(name, 'lacks its first line');
  // Of two lines for one path the search finds the first, and a map keeps the last.
  const inTree = lines.toReversed();
  const scope: Policy['scope'] = {
    files: inTree.flatMap((line): ScopedFile[] => {
      if (line[0] !== 'file') return [];
      const [, path, grade, covered = 0, total = 0] = line;
      return [{ path, grade, covered, total, isFixed: false, worth: {} }];
    }),
    folders: inTree.flatMap((line) => (line[0] === 'folder' ? { path: line[1], isOpen: line[2] } : [])),
    testPatterns: [],
    newTests: all('test'),
    prose: all<PathEntry>('prose').map((allow) => ({ allow, asks: [], files: [] })),
    instructions: all('instructions'),
    features: header.hasFeatures ? all('feature') : undefined,
  };
  const { isScoped, isUnattended, wrappers, budget, followsCoverage } = header;
  return {
    ...{ isScoped, isUnattended, wrappers, budget, isEnforced: true, isSandboxed: false, ignored: [] },
    ...{ paths: all('path'), commands: all('command'), tools: all('tool'), scope: followsCoverage ? scope : undefined },
  };
}

/** A checkout on Windows is no change. */
export function isSamePolicyText(stored: string | undefined, wanted: string | undefined): boolean {
  return stored?.replace(/^\uFEFF|\r/g, '') === wanted;
}
