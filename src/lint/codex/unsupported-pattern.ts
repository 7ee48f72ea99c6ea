import type { PathRule } from '../../agents/codex/settings/file.ts';
import { isGlob, literalStart, pathFault } from '../../agents/codex/settings/path-rule.ts';
import type { Finding } from '../check.ts';
import { ALTERNATIVES, expand, HOME, PROJECT, ROUTE, SEPARATOR } from '../foreign-syntax.ts';
import type { Project } from '../project.ts';
import { isRelative, missedBy, respelling, writtenEntries } from './config-files.ts';

interface Misreading {
  finds(path: string, rule: PathRule): boolean;
  /** What Codex does with it. */
  readonly cause: string;
  /** The paths that say it properly, or else advice. */
  mend(path: string): string[] | string;
  /** It may be meant as it is written, so only a file that it misses makes it a finding. */
  needsWitness?(path: string): boolean;
}

const MISREADINGS: readonly Misreading[] = [
  {
    finds: (path) => path !== path.trim(),
    cause: 'takes the padding as part of the path',
    mend: (path) => [path.trim()],
  },
  {
    finds: (path) => path.startsWith('!'),
    cause: 'takes ! as part of the name, so this entry makes no exception',
    mend: () => 'give the path an entry of its own, which beats one for a folder above it but never a glob',
  },
  {
    finds: (path) => /\$\{\w+\}|(^|\/)\$[A-Z][A-Z_]+(\/|$)|%[A-Z_]{3,}%/.test(path),
    cause: 'expands no variables in a path',
    mend: (path) =>
      HOME.test(path) || PROJECT.test(path)
        ? [path.replace(HOME, '~').replace(PROJECT, '').replace(/^\//, '') || '.']
        : 'write the path out',
  },
  {
    finds: (path, rule) => isRelative(rule) && SEPARATOR.test(path),
    cause: 'does not read a backslash as a separator on Linux or macOS',
    mend: (path) => [path.replace(/\\(?![[\]])/g, '/')],
  },
  {
    finds: (path) => ALTERNATIVES.test(literalStart(path)) || ALTERNATIVES.test(path.replace(/[{}]/g, '')),
    cause: 'knows alternatives only in braces, and only from the first name that has a wildcard',
    mend: (path) => expand(path) ?? 'write one entry for each alternative',
  },
  {
    finds: (path) => /(?<![\\[])\[+[\w.]+\]/.test(path),
    cause: 'reads a name in brackets as any one of its characters',
    mend(path) {
      const escaped = path.replace(/[[\]]/g, '[$&]');
      return /\*\*$|\.\w+$/.test(path) ? [escaped] : [`${escaped.replace(/\/\*?$/, '')}/**`];
    },
    needsWitness: (path) => !ROUTE.test(path),
  },
  {
    finds: (path, { access }) => access === 'deny' && isGlob(path) && !/(\*\*|\*\.\w+)$/.test(path),
    cause: 'hides only the files that a glob matches, and nothing inside a folder that it matches',
    mend: (path) => (path.endsWith('/') ? [`${path}**`] : path.endsWith('/*') ? [`${path}*`] : [path, `${path}/**`]),
    needsWitness: () => true,
  },
];

export async function codexFindings(project: Project): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { subject, rule } of writtenEntries(project)) {
    // Some files really have such names.
    if (!isGlob(rule.path) && subject.context.disk.kindOf(`${subject.context.cwd}/${rule.path}`)) continue;
    for (const { finds, cause, mend, needsWitness } of MISREADINGS) {
      if (!finds(rule.path, rule)) continue;
      const mended = mend(rule.path);
      const paths = typeof mended === 'string' || mended.some((path) => pathFault({ ...rule, path })) ? [] : mended;
      const missed = await missedBy(project, subject, rule, paths);
      if (!missed.witness && needsWitness?.(rule.path)) continue;
      const advice = typeof mended === 'string' ? mended : 'write the path out';
      findings.push({
        ...missed,
        message: `Codex ${cause}`,
        ...(paths.length > 0 ? respelling(rule, paths) : { help: advice }),
      });
      break;
    }
  }
  return findings;
}
