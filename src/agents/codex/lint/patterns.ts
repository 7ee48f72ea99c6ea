// Path syntax from shells and other tools, which Codex takes literally or reads differently.

import type { AgentCheck } from '../../../model/lint.ts';
import {
  ALTERNATIVES,
  ANY_VARIABLE,
  expandAlternatives,
  HOME_VARIABLE,
  PROJECT_VARIABLE,
  ROUTE,
  SEPARATOR,
} from '../../shared/foreign-paths.ts';
import { asIfLoaded, isGenerated } from '../../shared/linting.ts';
import type { CodexSettings } from '../settings/index.ts';
import { isGlob, literalStart, type PathRule, pathFault } from '../settings/path-rule.ts';
import { isRelative, missedBy, respelling, writtenPathRules } from './paths.ts';

interface ForeignSyntax {
  finds(path: string, rule: PathRule): boolean;
  /** What Codex does with it. */
  readonly cause: string;
  /** The paths that say it properly, or else advice. */
  mend(path: string): string[] | string;
  /** It may be meant as it is written, so only a file that it misses makes it a finding. */
  needsWitness?(path: string): boolean;
}

const MISREADINGS: readonly ForeignSyntax[] = [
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
    finds: (path) => ANY_VARIABLE.test(path),
    cause: 'expands no variables in a path',
    mend: (path) =>
      HOME_VARIABLE.test(path) || PROJECT_VARIABLE.test(path)
        ? [path.replace(HOME_VARIABLE, '~').replace(PROJECT_VARIABLE, '').replace(/^\//, '') || '.']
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
    mend: (path) => expandAlternatives(path) ?? 'write one entry for each alternative',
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

export const unsupportedPattern: AgentCheck<CodexSettings> = {
  id: 'unsupported-pattern',
  explanation:
    'Codex expands no variables, knows no `!`, and reads braces only beside a wildcard; its globs hide files, and not what lies in a folder that they match.',
  async *run(written, project) {
    const session = asIfLoaded(written);
    for (const rule of writtenPathRules(session).filter((each) => !isGenerated(project, each))) {
      // Some files really have such names.
      if (!isGlob(rule.path) && session.context.disk.kindOf(`${session.context.cwd}/${rule.path}`)) continue;
      for (const { finds, cause, mend, needsWitness } of MISREADINGS) {
        if (!finds(rule.path, rule)) continue;
        const mended = mend(rule.path);
        const paths = typeof mended === 'string' || mended.some((path) => pathFault({ ...rule, path })) ? [] : mended;
        const missed = await missedBy(project, session, rule, paths);
        if (!missed.witness && needsWitness?.(rule.path)) continue;
        const help = typeof mended === 'string' ? mended : 'write the path out';
        yield { ...missed, message: `Codex ${cause}`, ...(paths.length > 0 ? respelling(rule, paths) : { help }) };
        break;
      }
    }
  },
};
