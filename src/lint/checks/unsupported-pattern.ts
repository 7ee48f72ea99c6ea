import { posix } from 'node:path';
import { isNegation } from '../../agents/claude/decide/paths.ts';
import { patternOf, splitAnchor } from '../../agents/claude/settings/path-rule.ts';
import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { withoutLinks } from '../../model/agent.ts';
import { isSame } from '../../model/comparison.ts';
import { examplePath } from '../../patterns/glob.ts';
import { joinPath } from '../../util/paths.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import {
  type ClaudeSubject,
  filesNamedBy,
  isPathRule,
  missedBy,
  type PathRule,
  pathsOf,
  quoted,
  respelt,
  withText,
  writtenRules,
} from '../claude-rules.ts';
import { codexFindings } from '../codex/unsupported-pattern.ts';
import { isGenerated } from '../fix.ts';
import { ALTERNATIVES, expand, HOME, PROJECT, ROUTE, SEPARATOR } from '../foreign-syntax.ts';
import type { Project } from '../project.ts';

interface Misreading {
  finds(content: string): boolean;
  /** What Claude Code does with it. */
  readonly cause: string;
  /** The patterns that say it properly. Undefined where there is no telling. */
  mend(content: string, rule: PathRule): string[] | undefined;
  readonly advice?: string;
}

function withoutDots(content: string): string[] | undefined {
  const { pattern } = splitAnchor(content);
  const normal = posix.normalize(pattern.replace(/^\//, ''));
  if (/^\.\.(\/|$)/.test(normal) || /\*\/\.\./.test(pattern)) return undefined;
  return [`${/^(\/\/|~\/|\/)/.exec(content)?.[0] ?? '/'}${/^\.\/?$/.test(normal) ? '**' : normal}`];
}

const MISREADINGS: readonly Misreading[] = [
  {
    finds: (content) => /^\s|\/\*\*\s+$/.test(content),
    cause: 'takes the padding as part of the path',
    mend: (content) => [content.trim()],
  },
  {
    finds: (content) => /^(["'`]).*\1$/.test(content),
    cause: 'takes the quotes as part of the path',
    mend: (content) => [content.slice(1, -1)],
  },
  {
    finds: (content) => /^(file_path|path):/.test(content),
    cause: "takes the parameter's name as part of the path",
    mend: (content) => [content.replace(/^\w+:\s*/, '')],
  },
  {
    finds: (content) => content.endsWith(':*'),
    cause: 'knows :* only in commands, and looks for a colon in the name',
    mend: (content) => [content.slice(0, -':*'.length).replace(/\/$/, '/**')],
  },
  {
    finds: (content) => HOME.test(content) || PROJECT.test(content),
    cause: 'expands no variables in a path',
    mend: (content, { file }) => [content.replace(HOME, '~').replace(PROJECT, file.scope === 'user' ? '.' : '')],
  },
  {
    finds: (content) => /\$\{\w+\}|(^|\/)\$[A-Z][A-Z_]+(\/|$)|%[A-Z_]{3,}%/.test(content),
    cause: 'expands no variables in a path',
    mend: () => undefined,
    advice: "write the path out, from / for the project, ~/ for home or // for the disk's root",
  },
  {
    finds: (content) => SEPARATOR.test(content),
    cause: 'reads a backslash as an escape and not as a separator',
    mend: (content) => [content.replace(/\\(?![[\]])/g, '/')],
  },
  {
    finds: (content) => ALTERNATIVES.test(content),
    cause: 'takes alternatives in braces or parentheses as plain text',
    mend: expand,
    advice: 'write one rule for each alternative',
  },
  {
    finds: (content) => /!\([^()]+\)|[?*]\([^()]*\|[^()]*\)|\{\w+\.\.\w+\}/.test(content),
    cause: 'takes extended globs and ranges as plain text',
    mend: () => undefined,
    advice: 'write one rule for each path that is meant',
  },
  {
    finds: (content) => /, |,\.?\/|\|/.test(content),
    cause: 'takes a list as one path',
    mend: (content) => content.split(/\s*[,|]\s*/).filter(Boolean),
  },
  {
    finds: (content) => /(^|\/)\.\.(\/|$)|\/\.(\/|$)/.test(content),
    cause: 'does not resolve . or .. inside a pattern',
    mend: withoutDots,
    advice: "name a place outside the project from ~/ for home, or from // for the disk's root",
  },
];

type Fault = Pick<Finding, 'message' | 'help' | 'meant'>;

/** Mends one misreading after another, since a pattern may hold several. */
function mended(content: string, rule: PathRule, from = 0): string[] | undefined {
  const index = MISREADINGS.findIndex(({ finds }, at) => at >= from && finds(content));
  if (index < 0) return [content];
  const all = MISREADINGS[index]?.mend(content, rule)?.map((each) => mended(each, rule, index + 1));
  return all?.every((each) => each !== undefined) ? all.flat() : undefined;
}

function misread(rule: PathRule, subject: ClaudeSubject, paths: readonly string[]): Fault | undefined {
  const { cause, advice = 'write the path out' } = MISREADINGS.find(({ finds }) => finds(rule.content)) ?? {};
  // Some files really have such names.
  if (!cause || filesNamedBy(rule, subject, paths).length > 0) return undefined;
  const meant = mended(rule.content, rule)?.map((content) => respelt(rule, { content }));
  return {
    message: `Claude Code ${cause}, so ${rule.text} matches nothing`,
    help: meant ? `use ${quoted(meant)}` : advice,
    meant,
  };
}

/** The rules that a path rule was meant to be: itself, unless its pattern is misread in a way that can be mended. */
export function properForms(rule: ClaudeRule, subject: ClaudeSubject, paths: readonly string[]): readonly string[] {
  const fault = isPathRule(rule) ? (misread(rule, subject, paths) ?? misreadClass(rule, subject, paths)) : undefined;
  return fault?.meant ?? [rule.text];
}

function misreadClass(rule: PathRule, subject: ClaudeSubject, paths: readonly string[]): Fault | undefined {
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
    filesNamedBy(withText(rule, text), subject, paths).length > 0 ||
    (ROUTE.test(rule.content) && filesNamedBy(rule, subject, paths).length === 0);
  if (!isName) return undefined;
  return {
    message: `Claude Code reads ${brackets} as any one of those characters, so the rule misses the path of that name`,
    help: `use ${quoted([text])}`,
    meant: [text],
  };
}

function idleNegation(rule: PathRule, subject: ClaudeSubject): Fault | undefined {
  const isAnchored = /^(\/|~\/|\/\/)!/.test(rule.content);
  if (!isAnchored && !isNegation(rule)) return undefined;
  if (isAnchored) {
    return {
      message: `after an anchor ! is part of the name, so ${rule.text} spares nothing`,
      help: 'an anchored pattern can have no exception: list the paths that are meant',
    };
  }
  // Other lists may hide its effect, and it is not to blame for that.
  const list = subject.settings.rules.filter(({ verdict, tool }) => verdict === rule.verdict && tool === rule.tool);
  const before = { ...subject.settings, rules: list };
  const after = { ...before, rules: list.filter((each) => each !== rule) };
  const { glob } = patternOf(rule);
  if (glob) {
    // Most exceptions spare the very name that they spell, and that takes no search to see.
    const call = {
      kind: rule.tool === 'Read' ? 'read' : 'edit',
      target: joinPath(subject.folder, examplePath(glob)),
    } as const;
    const context = { ...withoutLinks(subject.context), mode: 'default' };
    const [held, freed] = [after, before].map((settings) => subject.agent.decide(settings, call, context).verdict);
    if (held !== freed) return undefined;
  }
  const isIdle = ['default', 'bypassPermissions'].every((mode) =>
    isSame(subject.agent.compare(before, after, { ...subject.context, mode })),
  );
  if (!isIdle || (rule.tool === 'Read' && rule.verdict === 'allow' && list[0] !== rule)) return undefined;
  return {
    message: `${rule.text} spares nothing: it excepts only from earlier unanchored patterns in the same list, and never from a folder that is matched whole`,
    help: 'put it after an unanchored pattern that matches the name, or narrow the other rule and remove this one',
    meant: [],
  };
}

async function claudeFindings(project: Project): Promise<Finding[]> {
  const paths = await pathsOf(project);
  return [...writtenRules(project)].flatMap(({ subject, rule }): Finding[] => {
    if (!isPathRule(rule) || isGenerated(project, rule)) return [];
    const fault = misread(rule, subject, paths) ?? misreadClass(rule, subject, paths) ?? idleNegation(rule, subject);
    if (!fault) return [];
    const meant = isNegation(rule) ? [] : (fault.meant ?? []);
    return [{ ...missedBy(subject, rule, meant, paths), ...fault, isRisky: fault.meant?.length === 0 }];
  });
}

export const unsupportedPattern: Check = {
  id: 'unsupported-pattern',
  stage: 'text',
  summary: 'path syntax that the agent reads in another way than a shell would',
  explanation:
    'Claude Code matches paths as gitignore does. Braces, extended globs, variables, `..`, backslashes, quotes and padding are plain text, `[id]` is a character class, `[!a]` does not negate, and `!name` excepts only from earlier unanchored patterns. An error in a deny or an ask; a warning in an allow or a negation. Codex expands no variables, knows no `!`, and reads braces only beside a wildcard; its globs hide files, and not what lies in a folder that they match.',
  example: claudeExample({ deny: ['Read(/keys/*.{pem,key})'] }, { 'keys/server.pem': '' }),
  run: async (project) => [...(await claudeFindings(project)), ...(await codexFindings(project))],
};
