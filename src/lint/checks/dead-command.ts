import { outsideQuotes } from '../../agents/claude/decide/shell/line.ts';
import { commandPattern } from '../../agents/claude/settings/rule.ts';
import { scriptRunBy } from '../../catalog/spellings.ts';
import { bash } from '../../model/call.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { splitShell } from '../../shell/split.ts';
import { nodeAt, parseJson } from '../../util/json-tree.ts';
import { joinPath } from '../../util/paths.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { type ClaudeSubject, quoted, respelt } from '../claude-rules.ts';
import { deadCodexCommands } from '../codex/dead-command.ts';
import { type CommandRule, commandFor, decideLine, isCommandRule, matchingRules } from '../command-rules.ts';

interface Suspicion {
  readonly cause: string;
  /** Commands that the rule was written for. It is dead only if `decide` finds that it misses one. */
  readonly commands: readonly string[];
  /** The patterns that would match them, or else advice. */
  readonly mend: readonly string[] | string;
  readonly isRisky?: boolean;
  /** The rule does match something else that it may have been written for. */
  readonly isPartial?: boolean;
}

/** A colon is no part of a program, an option, or a subcommand of these. It may be part of a script, a URL or a tag. */
const STRAY_COLON =
  /^([\w./-]+|(?:git|gh|docker|kubectl|helm|terraform|aws|gcloud|npm|pip|cargo|go) [a-z-]+|.* --?[a-zA-Z][\w-]*):\*+(?=[^*])/;

const FRAMEWORK_TASKS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/\b(rails|rake) db$/, ['migrate', 'drop']],
  [/\bartisan db$/, ['seed', 'wipe']],
];

/** With two stars, a final ` *` no longer matches the bare command. */
function withAnyArguments(start: string): string[] {
  if (start.endsWith('*')) return [start];
  return start.includes('*') ? [start, `${start} *`] : [`${start} *`];
}

function rewritten(cause: string, mend: readonly string[], isRisky = false): Suspicion {
  return { cause, mend, commands: mend.map(commandFor), isRisky };
}

function severalInOne({ content }: CommandRule): Suspicion | undefined {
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

function misplacedStar({ content, verdict }: CommandRule): Suspicion | undefined {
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
    return { cause: 'the space before `:*` is taken literally', commands: [`${start} x`], mend: [`${start} *`] };
  }
  if (/=$|^\S+\/$|:\/\/$/.test(text)) {
    return { cause: '`:*` matches only after a whole word', commands: [`${text}x`], mend: [`${text}*`] };
  }
  return undefined;
}

function shellSyntax({ content, verdict }: CommandRule): Suspicion | undefined {
  if (!/[|&;<>]/.test(outsideQuotes(content))) return undefined;
  const { kind } = commandPattern(content);
  // Before `:*`, the text still matches a whole line that has no more arguments.
  const command = commandFor(content) + (kind === 'prefix' ? ' x' : '');
  const { commands, pipelines, constructs, error } = splitShell(command);
  if (error || constructs.size > 0) return undefined;
  if (kind === 'exact' && (verdict !== 'allow' || pipelines.length === 0)) return undefined;
  const cause = 'Claude Code matches each command of a line on its own, without its redirects';
  if (commands.length === 1) {
    const mend = 'leave the redirect out, and cover the file with an Edit(…) or Read(…) rule';
    return { cause, commands: [command], mend };
  }
  if (verdict !== 'allow' && pipelines[0]?.length === commands.length && !/[<>]/.test(content)) {
    const mend = [content.replace(/ ?\| ?/g, ' | ')];
    return { cause: 'a pipeline is matched with a space on each side of `|`', commands: [command], mend };
  }
  return { cause, commands: [command], mend: 'write one rule for each command' };
}

function scriptFamily({ content, verdict }: CommandRule, scripts: ReadonlySet<string>): Suspicion | undefined {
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
  return { cause, commands, mend: [`${start}*`], isPartial, isRisky: isPartial };
}

async function scriptNames(snapshot: Snapshot, folder: string): Promise<Set<string>> {
  const path = joinPath(folder, 'package.json');
  const { tree } = parseJson({ path, text: (await snapshot.read(path)) ?? '{}' }, 'jsonc');
  const scripts = nodeAt(tree, ['scripts']);
  return new Set(scripts?.type === 'object' ? scripts.children?.map((each) => String(each.children?.[0]?.value)) : []);
}

function findingOf(subject: ClaudeSubject, rule: CommandRule, suspicion: Suspicion): Finding | undefined {
  const { cause, commands, mend, isRisky, isPartial } = suspicion;
  const missed = commands.filter((command) => !matchingRules(decideLine(subject, command)).includes(rule));
  const isAllow = rule.verdict === 'allow';
  const open = missed.filter((command) => {
    const { verdict, rule: winner } = decideLine(subject, command);
    return isAllow ? verdict !== 'allow' : winner?.verdict !== 'deny' && winner?.verdict !== rule.verdict;
  });
  const shown = open.length > 0 ? open : missed;
  if (shown[0] === undefined || (isPartial && open.length === 0)) return undefined;
  const meant = typeof mend === 'string' ? undefined : mend.map((content) => respelt(rule, { content }));
  const outcome = { allow: 'runs with no prompt', ask: 'gets a prompt', deny: 'is refused' }[
    decideLine(subject, shown[0]).verdict
  ];
  return {
    agent: 'claude',
    severity: open.length === 0 ? 'info' : isAllow || isPartial ? 'warning' : 'error',
    place: rule,
    rule,
    message: `${cause}, so this rule misses ${sample(shown.map((command) => `\`${command}\``))}`,
    label: `\`${shown[0]}\` ${outcome}${open.length === 0 ? ' anyway' : ''}`,
    help: meant ? `use ${quoted(meant)}` : String(mend),
    witness: bash(shown[0]),
    meant,
    isRisky,
  };
}

export const deadCommand: Check = {
  id: 'dead-command',
  stage: 'text',
  summary: 'a command pattern that cannot match what it was written for',
  explanation:
    '`:*` counts only at the end, only as the sole star, and only after a whole word, so `npm run db:*` misses `npm run db:reset`. A pattern with a star never matches across `&&` or a redirect, and across `|` only in a deny or ask rule. A deny or ask is an error, an allow a warning, and one that other rules make up for is only untidy. Codex compares whole words, so `"*"`, `"git push"`, `"a|b"` and `"&&"` in a pattern match only themselves.',
  example: claudeExample(
    { deny: ['Bash(npm run db:*)'] },
    { 'package.json': { scripts: { 'db:reset': 'node reset.js' } } },
  ),
  async run(project): Promise<Finding[]> {
    const { claude, snapshot } = project;
    const findings = deadCodexCommands(project);
    for (const subject of claude.map((each) => each.asMeant(new Map()))) {
      const rules = subject.rules.filter(isCommandRule);
      const scripts = rules.length > 0 ? await scriptNames(snapshot, subject.folder) : new Set<string>();
      for (const rule of rules) {
        const suspicion = severalInOne(rule) ?? misplacedStar(rule) ?? shellSyntax(rule) ?? scriptFamily(rule, scripts);
        const finding = suspicion && findingOf(subject, rule, suspicion);
        if (finding) findings.push(finding);
      }
    }
    return findings;
  },
};
