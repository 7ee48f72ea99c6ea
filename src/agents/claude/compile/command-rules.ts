// Bash rules: a few wildcards for each gate, in place of a rule for each spelling.
import { groupBy, uniqueBy } from '../../../core/collections.ts';
import type { RuleEntry } from '../../../core/entry.ts';
import { nameOf } from '../../../core/paths.ts';
import type { CommandEntry, CommandShape } from '../../../core/policy.ts';
import { isLooser } from '../../../core/verdict.ts';
import { exampleOf } from '../../../core/wildcard.ts';
import { type CommandPattern, commandPattern, matchesCommand } from '../commands/pattern.ts';

type Shape<Kind> = Extract<CommandShape, { kind: Kind }>;

interface Draft {
  readonly entry: CommandEntry;
  readonly content: string;
  readonly pattern: CommandPattern;
}

/** A shorter word begins too many others to stand before a star. */
const DISTINCT_LENGTH = 4;

const escaped = (text: string): string => text.replace(/[\\*]/g, '\\$&');

/** With a second star, a final ` *` no longer matches nothing, so a whole word takes two rules. */
function asWord(start: string): string[] {
  return [start, `${start} *`];
}

function toolPatterns(words: readonly string[], { isLaunched, hasOptions, endsInFlag }: Shape<'tool'>): string[] {
  const [program = '', ...rest] = endsInFlag ? words.slice(0, -1) : words;
  const subcommand = rest.join(' ');
  const plain = [program, ...rest].join(' ');
  // A star after the name takes in a version and options, but a short name is part of too many words.
  const launched = `*${program}${program.length > DISTINCT_LENGTH ? '*' : ''} ${subcommand}`;
  const starts =
    isLaunched && subcommand
      ? [launched, ...(hasOptions && program.length <= DISTINCT_LENGTH ? [`${program} -* ${subcommand}`] : [])]
      : [plain, ...(hasOptions ? [`${program} -* ${subcommand}`] : []), ...(isLaunched ? [`npx *${program}`] : [])];
  const flag = words.at(-1) ?? '';
  return starts.flatMap((start) => {
    if (endsInFlag) return flag.startsWith('--') ? `${start} *${flag}*` : [`${start} ${flag}*`, `${start} * ${flag}*`];
    if (start === plain) return `${start} *`;
    return (rest.at(-1) ?? program).length < DISTINCT_LENGTH - 1 ? asWord(start) : `${start}*`;
  });
}

function taskPatterns(name: string, { runners, neighbours }: Shape<'task'>, isDenied: boolean): string[] {
  const isDistinct = name.length > DISTINCT_LENGTH && !name.endsWith(':');
  // `*npm` is npm and pnpm at once.
  const starts = runners.flatMap((each) => (each === 'pnpm' ? [] : /^(npm|turbo)$/.test(each) ? `*${each}` : each));
  return starts.flatMap((start) => {
    if (isDistinct && neighbours.length === 0 && !isDenied) return `${start} *${name}*`;
    if (isDistinct && !neighbours.some((other) => other.endsWith(name))) return asWord(`${start} *${name}`);
    return [
      ...(start.startsWith('*') ? asWord(`${start} ${name}`) : [`${start} ${name} *`]),
      ...asWord(`${start} * ${name}`),
    ];
  });
}

/** An ask or a deny also tries a program's bare name, so that one rule holds for every path to it. */
function filePatterns(path: string, { interpreters, isNameShared }: Shape<'file'>): string[] {
  const way = path.replace(/^\.\//, '');
  const name = nameOf(way).includes('.') && !isNameShared ? nameOf(way) : way;
  const starts =
    interpreters.length > 0 ? interpreters.map((each) => (each === 'tsx' ? '*tsx' : each)) : ['sh', 'bash'];
  return [`${name} *`, ...starts.map((start) => `${start} *${name}*`)];
}

function patternsOf({ words: given, shape, verdict, isExact }: CommandEntry): string[] {
  const words = given.map(escaped);
  const last = words.at(-1) ?? '';
  if (shape?.kind === 'tool') return toolPatterns(words, shape);
  if (shape?.kind === 'task') return taskPatterns(last, shape, verdict === 'deny');
  if (shape?.kind === 'file') return filePatterns(last, shape);
  return [isExact ? words.join(' ') : `${words.join(' ')} *`];
}

function draftsOf(entry: CommandEntry): Draft[] {
  return patternsOf(entry).map((content) => ({ entry, content, pattern: commandPattern(content) }));
}

/** No rule holds this character, so only a star can match it, and a star would match any other text too. */
const ANY_TEXT = '\0';

function isWithin(draft: Draft, other: Draft): boolean {
  return (
    !isLooser(other.entry.verdict, draft.entry.verdict) &&
    draft.pattern.forms.every((form) => matchesCommand(other.pattern, exampleOf(form, ANY_TEXT)))
  );
}

function holds({ entry, pattern }: Draft, { words, verdict }: CommandEntry): boolean {
  const [program = '', ...rest] = words;
  return (
    !isLooser(entry.verdict, verdict) &&
    [program, nameOf(program)].some((name) =>
      [rest, [...rest, ANY_TEXT]].every((args) => matchesCommand(pattern, [name, ...args].join(' '))),
    )
  );
}

export function commandRules(commands: readonly CommandEntry[], file: string): RuleEntry[] {
  const shaped = commands.filter(({ shape }) => shape).flatMap(draftsOf);
  const byCause = groupBy(shaped, ({ entry }) => entry.reason.evidence);
  const spelt = commands
    .filter((entry) => !entry.shape && !byCause.get(entry.reason.evidence)?.some((draft) => holds(draft, entry)))
    .flatMap(draftsOf);
  const drafts = uniqueBy([...shaped, ...spelt], ({ entry, content }) => `${entry.verdict} ${content}`);
  return drafts
    .filter((draft) => !drafts.some((other) => other !== draft && isWithin(draft, other)))
    .map(({ entry: { verdict, reason }, content }) => ({
      kind: 'rule',
      file,
      at: `permissions.${verdict}`,
      text: `Bash(${content.replace(/[\\()]/g, '\\$&')})`,
      ...reason,
    }));
}
