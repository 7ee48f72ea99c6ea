// The ways in which Claude Code reads a `Bash(…)` pattern differently from how people expect.

import { scriptRunBy } from '../../../catalog/spellings.ts';
import type { AgentCheck, Misreading, Project } from '../../../model/lint.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { splitShell } from '../../../shell/split.ts';
import { cachedFor } from '../../../util/collections.ts';
import { nodeAt, parseJson } from '../../../util/json-tree.ts';
import { joinPath } from '../../../util/paths.ts';
import { sample } from '../../../util/words.ts';
import { outsideQuotes } from '../decide/shell/line.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { commandPattern } from '../settings/rule.ts';
import type { BashRule } from './commands.ts';
import type { ClaudeSession } from './faults.ts';
import { exampleWith, quoted, respelt } from './rewrite.ts';

interface Mistake extends Pick<Misreading, 'commands' | 'isPartial'> {
  readonly cause: string;
  /** The patterns that would match the commands, or else advice. */
  readonly fix: readonly string[] | string;
  readonly isRisky?: boolean;
}

/** A short command that a pattern seems to be written for: `git push` for `git push *`. */
export function commandFor(content: string): string {
  return content
    .replace(/(?<![<>|&;] ?)[: ]\*$/, '')
    .replace(/\*+/g, '*')
    .replace(/^\*(?=\w)|(?<=\w)\*(?= |$)|(?<= )\*(?=-)/g, '')
    .replace(/(?<=\w)\*(?=-)/g, ' ')
    .replaceAll('*', 'x')
    .trim();
}

/** `:*` in the middle of a pattern, after a word that cannot contain a colon. A script, a URL or a tag can. */
const STRAY_COLON =
  /^([\w./-]+|(?:git|gh|docker|kubectl|helm|terraform|aws|gcloud|npm|pip|cargo|go) [a-z-]+|.* --?[a-zA-Z][\w-]*):\*+(?=[^*])/;

/** Tasks such as `rails db:drop`, which no package.json lists. */
const FRAMEWORK_TASKS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/\b(rails|rake) db$/, ['migrate', 'drop']],
  [/\bartisan db$/, ['seed', 'wipe']],
];

/** The patterns for `start` with any arguments. In a pattern with two stars, a final ` *` no longer matches the bare command. */
function withAnyArguments(start: string): string[] {
  if (start.endsWith('*')) return [start];
  return start.includes('*') ? [start, `${start} *`] : [`${start} *`];
}

function rewritten(cause: string, fix: readonly string[], isRisky = false): Mistake {
  return { cause, fix, commands: fix.map(commandFor), isRisky };
}

function severalInOne({ content }: BashRule): Mistake | undefined {
  const listed = content.split(/(?<=[: ]\*), ?/);
  if (listed.length > 1) return rewritten('a comma does not separate patterns', listed);
  const [, start = '', braced, grouped, end = ''] =
    /^([^'"$({]*)(?:\{([\w-]+(?:,[\w-]+)+)\}|\(([\w-]+(?:\|[\w-]+)+)\))(.*)$/s.exec(content) ?? [];
  const options = content.includes('*') ? (braced ?? grouped)?.split(/[,|]/) : undefined;
  return (
    options &&
    rewritten(
      'a pattern has no alternatives',
      options.map((option) => start + option + end),
    )
  );
}

function misplacedStar({ content, verdict }: BashRule): Mistake | undefined {
  if (content.startsWith('^')) {
    const plain = content.slice(1).replace(/\$$/, '').replaceAll('.*', '*');
    return rewritten('a pattern is not a regular expression', [plain], true);
  }
  const isPrefix = commandPattern(content).kind === 'prefix';
  const text = isPrefix ? content.slice(0, -2) : content;
  if (STRAY_COLON.test(text)) {
    const spaced = text.replace(STRAY_COLON, '$1 *');
    // `cat:**/.env` was meant to cover the current folder too.
    const forms = text.includes(':**/') ? [text.replace(':**/', ' '), spaced] : [spaced];
    return rewritten('`:*` counts only at the end of a pattern', isPrefix ? forms.flatMap(withAnyArguments) : forms);
  }
  if (!isPrefix) return undefined;
  // A saved approval such as `ls src/*.ts:*` means its star literally.
  const isWildcard = (word: string): boolean => word.includes('*') && (verdict !== 'allow' || !/[./]/.test(word));
  if (outsideQuotes(text).split(' ').some(isWildcard)) {
    return rewritten('before a final `:*`, a star stands for itself', withAnyArguments(text));
  }
  if (text.endsWith(' ')) {
    const start = text.trimEnd();
    return { cause: 'the space before `:*` is taken literally', commands: [`${start} x`], fix: [`${start} *`] };
  }
  if (/=$|^\S+\/$|:\/\/$/.test(text)) {
    return { cause: '`:*` matches only after a whole word', commands: [`${text}x`], fix: [`${text}*`] };
  }
  return undefined;
}

function shellSyntax({ content, verdict }: BashRule): Mistake | undefined {
  if (!/[|&;<>]/.test(outsideQuotes(content))) return undefined;
  const { kind } = commandPattern(content);
  // Before `:*`, the text still matches a whole line that has no more arguments.
  const command = commandFor(content) + (kind === 'prefix' ? ' x' : '');
  const { commands, pipelines, constructs, error } = splitShell(command);
  if (error || constructs.size > 0) return undefined;
  if (kind === 'exact' && (verdict !== 'allow' || pipelines.length === 0)) return undefined;
  const cause = 'Claude Code matches each command of a line on its own, without its redirects';
  if (commands.length === 1) {
    const fix = 'leave the redirect out, and cover the file with an Edit(…) or Read(…) rule';
    return { cause, commands: [command], fix };
  }
  if (verdict !== 'allow' && pipelines[0]?.length === commands.length && !/[<>]/.test(content)) {
    const fix = [content.replace(/ ?\| ?/g, ' | ')];
    return { cause: 'a pipeline is matched with a space on each side of `|`', commands: [command], fix };
  }
  return { cause, commands: [command], fix: 'write one rule for each command' };
}

/** `npm run db:*`, written for scripts such as `db:reset`. */
function scriptFamily({ content, verdict }: BashRule, scripts: ReadonlySet<string>): Mistake | undefined {
  if (!content.endsWith(':*')) return undefined;
  const start = content.slice(0, -2);
  const script = scriptRunBy(start.split(' '));
  const name = script?.rest.length === 0 ? script.name : undefined;
  // Beside a script `test`, an allow for `test:*` is just the usual way to permit arguments.
  const isPartial = name !== undefined && scripts.has(name);
  if (isPartial && verdict === 'allow') return undefined;
  const members =
    name === undefined
      ? (FRAMEWORK_TASKS.find(([pattern]) => pattern.test(start))?.[1] ?? [])
      : [...scripts].filter((each) => each.startsWith(`${name}:`)).map((each) => each.slice(name.length + 1));
  const commands = members.map((member) => `${start}:${member}`);
  const cause = '`:*` stands for a space and arguments, not for the rest of a name';
  return { cause, commands, fix: [`${start}*`], isPartial, isRisky: isPartial };
}

const scriptNames = cachedFor((snapshot: Snapshot) =>
  cachedFor(async ({ folder }: ClaudeSession): Promise<Set<string>> => {
    const path = joinPath(folder, 'package.json');
    const { tree } = parseJson({ path, text: (await snapshot.read(path)) ?? '{}' }, 'jsonc');
    const scripts = nodeAt(tree, ['scripts']);
    return new Set(
      scripts?.type === 'object' ? scripts.children?.map((each) => String(each.children?.[0]?.value)) : [],
    );
  }),
);

export async function misreading(
  session: ClaudeSession,
  rule: BashRule,
  { snapshot }: Project,
): Promise<Misreading | undefined> {
  const scripts = await scriptNames(snapshot)(session);
  const mistake = severalInOne(rule) ?? misplacedStar(rule) ?? shellSyntax(rule) ?? scriptFamily(rule, scripts);
  if (!mistake) return undefined;
  const { cause, commands, fix, isRisky, isPartial } = mistake;
  const replacement = typeof fix === 'string' ? undefined : fix.map((content) => respelt(rule, { content }));
  return {
    commands,
    isPartial,
    isCovered: ({ verdict, rule: winner }) =>
      rule.verdict === 'allow' ? verdict === 'allow' : winner?.verdict === 'deny' || winner?.verdict === rule.verdict,
    describe: (shown) => ({
      message: `${cause}, so this rule misses ${sample(shown.map((command) => `\`${command}\``))}`,
      help: replacement ? `use ${quoted(replacement)}` : String(fix),
      replacement,
      isRisky,
    }),
  };
}

export const deadCommand: AgentCheck<ClaudeSettings> = {
  id: 'dead-command',
  explanation:
    '`:*` counts only at the end, only as the sole star, and only after a whole word, so `npm run db:*` misses `npm run db:reset`. A pattern with a star never matches across `&&` or a redirect, and across `|` only in a deny or ask rule. A deny or ask is an error, an allow a warning, and one that other rules make up for is only untidy.',
  example: exampleWith(
    { deny: ['Bash(npm run db:*)'] },
    { 'package.json': { scripts: { 'db:reset': 'node reset.js' } } },
  ),
};
