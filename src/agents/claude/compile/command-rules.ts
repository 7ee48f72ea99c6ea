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
  /** For each form of the pattern, a command that only a pattern as wide can match. */
  readonly examples: readonly string[];
}

/** A shorter word begins too many others to stand before a star. */
const DISTINCT_LENGTH = 4;
/** No rule holds this character, so only a star can match it, and a star would match any other text too. */
const ANY_TEXT = '\0';

/** A star stands in for an operator or odd spacing in a task's name, which would read as the rule's own. */
const escaped = (word: string): string =>
  word.replace(/[\\*]/g, '\\$&').replace(/ ?[|&;<>\p{Cc}][|&;<>\p{Cc} ]*|^ | $/gu, '*');

/** With a second star, a final ` *` no longer matches nothing, so a whole word takes two rules. */
function asWord(start: string): string[] {
  return [start, `${start} *`];
}

function toolPatterns(
  words: readonly string[],
  { isLaunched, hasOptions, endsInFlag, isDefault }: Shape<'tool'>,
): string[] {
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
  // Two words in a row are distinct enough for one rule to take in the options as well.
  const merged = hasOptions && !isLaunched && rest.length > 1 ? [`${program} *${subcommand}`] : starts;
  const bare = isDefault ? [program, ...(isLaunched ? [`npx ${program}`] : [])] : [];
  const patterns = merged.flatMap((start) => {
    if (endsInFlag) return flag.startsWith('--') ? `${start} *${flag}*` : [`${start} ${flag}*`, `${start} * ${flag}*`];
    if (start === plain) return `${start} *`;
    return (rest.at(-1) ?? program).length < DISTINCT_LENGTH - 1 && rest.length < 2 ? asWord(start) : `${start}*`;
  });
  return [...patterns, ...bare];
}

function taskPatterns(name: string, { runners, neighbours }: Shape<'task'>, isDenied: boolean): string[] {
  const isDistinct = name.length > DISTINCT_LENGTH && !name.endsWith(':');
  // `*npm` is npm and pnpm at once.
  const starts = runners.flatMap((each) => (each === 'pnpm' ? [] : /^(npm|turbo)$/.test(each) ? `*${each}` : each));
  return starts.flatMap((start) => {
    if (isDistinct && neighbours.length === 0 && !isDenied) return `${start} *${name}*`;
    if (isDistinct && !neighbours.some((other) => escaped(other).endsWith(name))) return asWord(`${start} *${name}`);
    return [
      ...(start.startsWith('*') ? asWord(`${start} ${name}`) : [`${start} ${name} *`]),
      ...asWord(`${start} * ${name}`),
    ];
  });
}

/** An ask or a deny also tries a program's bare name, so that one rule on a telling name holds for every path to it. */
function filePatterns(path: string, { interpreters, isNameShared }: Shape<'file'>): string[] {
  const way = path.replace(/^\.\//, '');
  const name = nameOf(way).includes('.') && !isNameShared ? nameOf(way) : way;
  const starts =
    interpreters.length > 0 ? interpreters.map((each) => (each === 'tsx' ? '*tsx' : each)) : ['sh', 'bash'];
  const direct = name.includes('/') ? [name, `./${name}`] : [name];
  return [...direct.map((each) => `${each} *`), ...starts.map((start) => `${start} *${name}*`)];
}

function patternsOf({ words: given, shape, verdict, isExact }: CommandEntry): string[] {
  const words = given.map(escaped);
  const last = words.at(-1) ?? '';
  if (shape?.kind === 'tool') return toolPatterns(words, shape);
  if (shape?.kind === 'bundle') return [`${words.slice(0, -1).join(' ')} *-*${shape.ending}*`];
  if (shape?.kind === 'task') return taskPatterns(last, shape, verdict === 'deny');
  if (shape?.kind === 'file') return filePatterns(last, shape);
  return [isExact ? words.join(' ') : `${words.join(' ')} *`];
}

function draftsOf(entry: CommandEntry): Draft[] {
  const needsBareForm = (content: string): boolean =>
    entry.shape?.kind !== 'bundle' && content.endsWith(' *') && commandPattern(content).forms.length === 1;
  return patternsOf(entry)
    .flatMap((content) => (needsBareForm(content) ? asWord(content.slice(0, -2)) : content))
    .map((content) => {
      const pattern = commandPattern(content);
      return { entry, content, pattern, examples: pattern.forms.map((form) => exampleOf(form, ANY_TEXT)) };
    });
}

function isWithin(draft: Draft, other: Draft): boolean {
  return (
    !isLooser(other.entry.verdict, draft.entry.verdict) &&
    draft.examples.every((example) => matchesCommand(other.pattern, example))
  );
}

function isHeld({ words, verdict }: CommandEntry, drafts: readonly Draft[]): boolean {
  const [program = '', ...rest] = words;
  const strict = drafts.filter(({ entry }) => !isLooser(entry.verdict, verdict));
  return [rest, [...rest, ANY_TEXT]].every((args) =>
    [program, nameOf(program)].some((name) =>
      strict.some(({ pattern }) => matchesCommand(pattern, [name, ...args].join(' '))),
    ),
  );
}

export function commandRules(commands: readonly CommandEntry[], file: string): RuleEntry[] {
  const shaped = commands.filter(({ shape }) => shape).flatMap(draftsOf);
  const byCause = groupBy(shaped, ({ entry }) => entry.reason.evidence);
  const spelt = commands
    .filter((entry) => !entry.shape && !isHeld(entry, byCause.get(entry.reason.evidence) ?? []))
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
