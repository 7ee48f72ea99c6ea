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
  matches(path: string, rule: PathRule): boolean;
  /** What Codex does with it. */
  readonly cause: string;
  /** The corrected paths, or else advice. */
  fix(path: string): string[] | string;
  /** It may be meant as it is written, so only a file that it misses makes it a finding. */
  needsWitness?(path: string): boolean;
}

const MISREADINGS: readonly ForeignSyntax[] = [
  {
    matches: (path) => path !== path.trim(),
    cause: 'takes the padding as part of the path',
    fix: (path) => [path.trim()],
  },
  {
    matches: (path) => path.startsWith('!'),
    cause: 'takes ! as part of the name, so this entry makes no exception',
    fix: () => 'give the path an entry of its own, which beats one for a folder above it but never a glob',
  },
  {
    matches: (path) => ANY_VARIABLE.test(path),
    cause: 'expands no variables in a path',
    fix: (path) =>
      HOME_VARIABLE.test(path) || PROJECT_VARIABLE.test(path)
        ? [path.replace(HOME_VARIABLE, '~').replace(PROJECT_VARIABLE, '').replace(/^\//, '') || '.']
        : 'write the path out',
  },
  {
    matches: (path, rule) => isRelative(rule) && SEPARATOR.test(path),
    cause: 'does not read a backslash as a separator on Linux or macOS',
    fix: (path) => [path.replace(/\\(?![[\]])/g, '/')],
  },
  {
    matches: (path) => ALTERNATIVES.test(literalStart(path)) || ALTERNATIVES.test(path.replace(/[{}]/g, '')),
    cause: 'knows alternatives only in braces, and only from the first name that has a wildcard',
    fix: (path) => expandAlternatives(path) ?? 'write one entry for each alternative',
  },
  {
    matches: (path) => /(?<![\\[])\[+[\w.]+\]/.test(path),
    cause: 'reads a name in brackets as any one of its characters',
    fix(path) {
      const escaped = path.replace(/[[\]]/g, '[$&]');
      return /\*\*$|\.\w+$/.test(path) ? [escaped] : [`${escaped.replace(/\/\*?$/, '')}/**`];
    },
    needsWitness: (path) => !ROUTE.test(path),
  },
  {
    matches: (path, { access }) => access === 'deny' && isGlob(path) && !/(\*\*|\*\.\w+)$/.test(path),
    cause: 'hides only the files that a glob matches, and nothing inside a folder that it matches',
    fix: (path) => (path.endsWith('/') ? [`${path}**`] : path.endsWith('/*') ? [`${path}*`] : [path, `${path}/**`]),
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
      for (const { matches, cause, fix, needsWitness } of MISREADINGS) {
        if (!matches(rule.path, rule)) continue;
        const fixed = fix(rule.path);
        const paths = typeof fixed === 'string' || fixed.some((path) => pathFault({ ...rule, path })) ? [] : fixed;
        const missed = await missedBy(project, session, rule, paths);
        if (!missed.witness && needsWitness?.(rule.path)) continue;
        const help = typeof fixed === 'string' ? fixed : 'write the path out';
        yield { ...missed, message: `Codex ${cause}`, ...(paths.length > 0 ? respelling(rule, paths) : { help }) };
        break;
      }
    }
  },
};
