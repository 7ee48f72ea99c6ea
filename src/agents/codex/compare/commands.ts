// Searches for a command that two sets of Codex's rules decide differently, or confine differently.
import type { Decision } from '../../../model/agent.ts';
import { bash, type Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { GAVE_UP } from '../../../patterns/regions.ts';
import { commandLine } from '../../../shell/word.ts';
import { type CommandSettings, type Confinement, decideCommand } from '../decide/commands.ts';
import { type CommandRule, commandsOf } from '../settings/command-rule.ts';

export interface CommandSide {
  readonly settings: CommandSettings;
  readonly confinement: Confinement;
}

/** One command of each kind that Codex treats differently where no rule matches. */
const ORDINARY_COMMANDS = ['make', 'unlisted-program', 'rm -f x'];
const MOST_SPELLINGS = 5000;

/**
 * The commands to try for a rule. A longer command matches more rules and so is never looser, which makes the bare
 * prefixes enough. There are two exceptions: `rm -f`, and a rule for `/bin/rm`, which overrides those for `rm`.
 */
function* callsFor(rule: CommandRule, all: readonly CommandRule[]): Generator<Call | typeof GAVE_UP> {
  let count = 0;
  const paths = (rule.pattern[0] ?? []).filter((program) => program.includes('/'));
  const overridden = paths.flatMap((path) =>
    all
      .filter(({ pattern }) => pattern[0]?.some((name) => path.endsWith(`/${name}`)))
      .map(({ pattern }) => [[path], ...pattern.slice(1)]),
  );
  for (const pattern of [rule.pattern, ...overridden]) {
    for (const words of commandsOf(pattern)) {
      if (++count > MOST_SPELLINGS) return yield GAVE_UP;
      const command = commandLine(words);
      yield bash(command);
      if (words.some((word) => /(^|\/)rm$/.test(word))) yield bash(`${command} -f x`);
      else if (/^(sudo|env)$/.test(words.at(-1) ?? '')) yield bash(`${command} rm -f x`);
    }
  }
}

/** A command's exposure, which no verdict shows: 0 in the sandbox, 1 in it with the network, 2 outside it. */
function exposureOf({ settings, confinement }: CommandSide, command: string): { decision: Decision; exposure: number } {
  const decision = decideCommand(settings, command, confinement);
  const isOutside = !confinement.isSandboxed || (decision.rule !== undefined && !confinement.hidesPaths);
  return { decision, exposure: isOutside ? 2 : confinement.hasNetwork ? 1 : 0 };
}

export function compareCommands(found: ComparisonBuilder, before: CommandSide, after: CommandSide): void {
  const all = [...before.settings.commandRules, ...after.settings.commandRules];
  const missingFrom = (side: CommandSide, other: CommandSide): CommandRule[] => {
    const texts = new Set(side.settings.commandRules.map(({ text }) => text));
    return other.settings.commandRules.filter(({ text }) => !texts.has(text));
  };
  const examine = (rule: CommandRule | undefined, calls: readonly (Call | typeof GAVE_UP)[]): void => {
    const moves = calls.flatMap((call) => {
      if (call === GAVE_UP) return [];
      const [from, to] = [exposureOf(before, call.target), exposureOf(after, call.target)];
      const runsInBoth = from.decision.verdict === 'allow' && to.decision.verdict === 'allow';
      return runsInBoth && from.exposure !== to.exposure ? [{ call, to, isLooser: to.exposure > from.exposure }] : [];
    });
    for (const direction of ['looser', 'stricter'] as const) {
      const move = moves.find(({ isLooser }) => isLooser === (direction === 'looser'));
      const gap = (): string | undefined =>
        move && `\`${move.call.target}\` still runs unasked, but now ${move.to.decision.reason}`;
      found.inquire({ direction, ...(rule && { rule }), calls, gap, suspect: move?.call });
    }
  };

  const keyOf = ({ settings, confinement }: CommandSide): string =>
    JSON.stringify([
      [confinement.isSandboxed, confinement.hasNetwork, confinement.approvalPolicy, confinement.hidesPaths],
      settings.ruleFiles.flatMap(({ executables }) => [...executables]),
    ]);
  const changed = [...missingFrom(before, after), ...missingFrom(after, before)];
  for (const rule of changed) examine(rule, [...callsFor(rule, all)]);
  if (keyOf(before) !== keyOf(after)) {
    const named = [before, after].flatMap(({ settings }) =>
      settings.ruleFiles.flatMap((file) => [...file.executables]),
    );
    const byPath = named.flatMap(([name, paths]) =>
      all
        .filter(({ pattern }) => pattern[0]?.includes(name))
        .map((rule) => ({ ...rule, pattern: [[...paths, `./${name}`], ...rule.pattern.slice(1)] })),
    );
    examine(undefined, [
      ...ORDINARY_COMMANDS.map(bash),
      ...[...all, ...byPath].flatMap((rule) => [...callsFor(rule, [])]),
    ]);
  }

  const unanalysedTexts = ({ settings }: CommandSide): string[] =>
    settings.ruleFiles.filter(({ unanalysed }) => unanalysed.length > 0).map(({ text }) => text);
  const [was, is] = [unanalysedTexts(before), unanalysedTexts(after)];
  if (was.join('\0') !== is.join('\0') || (is.length > 0 && changed.length > 0))
    found.doubt({ reason: 'a .rules file holds Starlark that is not analysed', mayLoosen: true });
}
