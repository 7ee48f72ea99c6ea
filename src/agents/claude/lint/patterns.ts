// Path syntax from shells and other tools. Claude Code matches paths as gitignore does, and takes the rest literally.

import { posix } from 'node:path';
import { withoutLinks } from '../../../model/agent.ts';
import { isSame } from '../../../model/comparison.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { examplePath } from '../../../patterns/glob.ts';
import { joinPath } from '../../../util/paths.ts';
import {
  ALTERNATIVES,
  ANY_VARIABLE,
  expandAlternatives,
  HOME_VARIABLE,
  PROJECT_VARIABLE,
  ROUTE,
  SEPARATOR,
} from '../../shared/foreign-paths.ts';
import { allPaths, asIfLoaded, isGenerated } from '../../shared/linting.ts';
import { isNegation } from '../decide/paths.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { patternOf, splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import type { ClaudeSession } from './faults.ts';
import { filesNamedBy, isPathRule, missedBy, type PathRule, writtenRules } from './paths.ts';
import { exampleWith, quoted, respelt, withText } from './rewrite.ts';

interface ForeignSyntax {
  matches(content: string): boolean;
  /** What Claude Code does with it. */
  readonly cause: string;
  /** The corrected patterns. Undefined where the intent is unclear. */
  fix(content: string, rule: PathRule): string[] | undefined;
  readonly advice?: string;
}

/** Resolves `.` and `..`. Undefined where the path leaves its anchor. */
function withoutDots(content: string): string[] | undefined {
  const { pattern } = splitAnchor(content);
  const normal = posix.normalize(pattern.replace(/^\//, ''));
  if (/^\.\.(\/|$)/.test(normal) || /\*\/\.\./.test(pattern)) return undefined;
  return [`${/^(\/\/|~\/|\/)/.exec(content)?.[0] ?? '/'}${/^\.\/?$/.test(normal) ? '**' : normal}`];
}

const MISREADINGS: readonly ForeignSyntax[] = [
  {
    matches: (content) => /^\s|\/\*\*\s+$/.test(content),
    cause: 'takes the padding as part of the path',
    fix: (content) => [content.trim()],
  },
  {
    matches: (content) => /^(["'`]).*\1$/.test(content),
    cause: 'takes the quotes as part of the path',
    fix: (content) => [content.slice(1, -1)],
  },
  {
    matches: (content) => /^(file_path|path):/.test(content),
    cause: "takes the parameter's name as part of the path",
    fix: (content) => [content.replace(/^\w+:\s*/, '')],
  },
  {
    matches: (content) => content.endsWith(':*'),
    cause: 'knows :* only in commands, and looks for a colon in the name',
    fix: (content) => [content.slice(0, -':*'.length).replace(/\/$/, '/**')],
  },
  {
    matches: (content) => HOME_VARIABLE.test(content) || PROJECT_VARIABLE.test(content),
    cause: 'expands no variables in a path',
    fix: (content, { file }) => [
      content.replace(HOME_VARIABLE, '~').replace(PROJECT_VARIABLE, file.scope === 'user' ? '.' : ''),
    ],
  },
  {
    matches: (content) => ANY_VARIABLE.test(content),
    cause: 'expands no variables in a path',
    fix: () => undefined,
    advice: "write the path out, from / for the project, ~/ for home or // for the disk's root",
  },
  {
    matches: (content) => SEPARATOR.test(content),
    cause: 'reads a backslash as an escape and not as a separator',
    fix: (content) => [content.replace(/\\(?![[\]])/g, '/')],
  },
  {
    matches: (content) => ALTERNATIVES.test(content),
    cause: 'takes alternatives in braces or parentheses as plain text',
    fix: expandAlternatives,
    advice: 'write one rule for each alternative',
  },
  {
    matches: (content) => /!\([^()]+\)|[?*]\([^()]*\|[^()]*\)|\{\w+\.\.\w+\}/.test(content),
    cause: 'takes extended globs and ranges as plain text',
    fix: () => undefined,
    advice: 'write one rule for each path that is meant',
  },
  {
    matches: (content) => /, |,\.?\/|\|/.test(content),
    cause: 'takes a list as one path',
    fix: (content) => content.split(/\s*[,|]\s*/).filter(Boolean),
  },
  {
    matches: (content) => /(^|\/)\.\.(\/|$)|\/\.(\/|$)/.test(content),
    cause: 'does not resolve . or .. inside a pattern',
    fix: withoutDots,
    advice: "name a place outside the project from ~/ for home, or from // for the disk's root",
  },
];

type Problem = Pick<Finding, 'message' | 'help' | 'replacement'>;

/** Corrects one kind of foreign syntax after another, since a pattern may have several. */
function corrected(content: string, rule: PathRule, from = 0): string[] | undefined {
  const index = MISREADINGS.findIndex(({ matches }, at) => at >= from && matches(content));
  if (index < 0) return [content];
  const all = MISREADINGS[index]?.fix(content, rule)?.map((each) => corrected(each, rule, index + 1));
  return all?.every((each) => each !== undefined) ? all.flat() : undefined;
}

function misread(rule: PathRule, session: ClaudeSession, paths: readonly string[]): Problem | undefined {
  const { cause, advice = 'write the path out' } = MISREADINGS.find(({ matches }) => matches(rule.content)) ?? {};
  // Some files really have such names.
  if (!cause || filesNamedBy(rule, session, paths).length > 0) return undefined;
  const replacement = corrected(rule.content, rule)?.map((content) => respelt(rule, { content }));
  return {
    message: `Claude Code ${cause}, so ${rule.text} matches nothing`,
    help: replacement ? `use ${quoted(replacement)}` : advice,
    replacement,
  };
}

/** The rule's text with any foreign syntax corrected. One rule may become several. */
export function correctedTexts(rule: ClaudeRule, session: ClaudeSession, paths: readonly string[]): readonly string[] {
  const fault = isPathRule(rule) ? (misread(rule, session, paths) ?? misreadClass(rule, session, paths)) : undefined;
  return fault?.replacement ?? [rule.text];
}

/** Brackets that Claude Code reads as a character class, as in `app/[id]/**`. */
function misreadClass(rule: PathRule, session: ClaudeSession, paths: readonly string[]): Problem | undefined {
  const brackets = /(?<!\\)\[+[^[\]/]+\]+/.exec(rule.content)?.[0];
  if (brackets === undefined) return undefined;
  if (/^\[[!^]./.test(brackets)) {
    return {
      message: `${brackets} does not negate: Claude Code matches the very characters that it lists`,
      help: 'list the characters that are meant',
    };
  }
  const text = respelt(rule, { content: rule.content.replace(/(?<!\\)[[\]]/g, '\\$&') });
  const isName =
    filesNamedBy(withText(rule, text), session, paths).length > 0 ||
    (ROUTE.test(rule.content) && filesNamedBy(rule, session, paths).length === 0);
  if (!isName) return undefined;
  return {
    message: `Claude Code reads ${brackets} as any one of those characters, so the rule misses the path of that name`,
    help: `use ${quoted([text])}`,
    replacement: [text],
  };
}

function ineffectiveNegation(rule: PathRule, session: ClaudeSession): Problem | undefined {
  const isAnchored = /^(\/|~\/|\/\/)!/.test(rule.content);
  if (!isAnchored && !isNegation(rule)) return undefined;
  if (isAnchored) {
    return {
      message: `after an anchor ! is part of the name, so ${rule.text} spares nothing`,
      help: 'an anchored pattern can have no exception: list the paths that are meant',
    };
  }
  // Compare within its own list only, since a rule in another list may hide its effect.
  const list = session.settings.rules.filter(({ verdict, tool }) => verdict === rule.verdict && tool === rule.tool);
  const before = { ...session.settings, rules: list };
  const after = { ...before, rules: list.filter((each) => each !== rule) };
  const { glob } = patternOf(rule);
  if (glob) {
    // Most negations change the verdict on the very name that they spell, which is quicker to try than `compare`.
    const call = {
      kind: rule.tool === 'Read' ? 'read' : 'edit',
      target: joinPath(session.folder, examplePath(glob)),
    } as const;
    const context = { ...withoutLinks(session.context), mode: 'default' };
    const [off, on] = [after, before].map((settings) => session.agent.decide(settings, call, context).verdict);
    if (off !== on) return undefined;
  }
  const hasNoEffect = ['default', 'bypassPermissions'].every((mode) =>
    isSame(session.agent.compare(before, after, { ...session.context, mode })),
  );
  if (!hasNoEffect || (rule.tool === 'Read' && rule.verdict === 'allow' && list[0] !== rule)) return undefined;
  return {
    message: `${rule.text} spares nothing: it excepts only from earlier unanchored patterns in the same list, and never from a folder that is matched whole`,
    help: 'put it after an unanchored pattern that matches the name, or narrow the other rule and remove this one',
    replacement: [],
  };
}

export const unsupportedPattern: AgentCheck<ClaudeSettings> = {
  id: 'unsupported-pattern',
  explanation:
    'Claude Code matches paths as gitignore does. Braces, extended globs, variables, `..`, backslashes, quotes and padding are plain text, `[id]` is a character class, `[!a]` does not negate, and `!name` excepts only from earlier unanchored patterns. An error in a deny or an ask; a warning in an allow or a negation.',
  example: exampleWith({ deny: ['Read(/keys/*.{pem,key})'] }, { 'keys/server.pem': '' }),
  async *run(written, project) {
    const session = asIfLoaded(written);
    const paths = await allPaths(project.snapshot);
    for (const rule of writtenRules(session).filter(isPathRule)) {
      if (isGenerated(project, rule)) continue;
      const fault =
        misread(rule, session, paths) ?? misreadClass(rule, session, paths) ?? ineffectiveNegation(rule, session);
      if (!fault) continue;
      const replacement = isNegation(rule) ? [] : (fault.replacement ?? []);
      yield { ...missedBy(session, rule, replacement, paths), ...fault, isRisky: fault.replacement?.length === 0 };
    }
  },
};
