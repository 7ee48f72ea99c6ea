// The commands and wrappers that a team names under `commands` in the config.

import { launchedBy, programOf } from '../../facts/tasks/classify.ts';
import { follow, type Trace } from '../../facts/tasks/index.ts';
import type { CommandEntry, CommandPattern } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { VERDICTS, type Verdict } from '../../model/verdict.ts';
import { splitWords } from '../../patterns/names.ts';
import type { CommandsConfig } from '../../project/config.ts';
import { commandLine } from '../../shell/word.ts';
import { decideCommand, matchesAny } from '../decide.ts';
import { type Hazard, hazardsOf, OWN_CATEGORY } from './hazards.ts';
import { wholeWord } from './patterns.ts';

const EVIDENCE = 'is listed under "commands" in the config';

/** What a command line reaches when it is typed in a folder, the team's own commands and wrappers included. */
export type Follow = (
  line: string,
  folder?: string,
) => Promise<Pick<Trace, 'commands' | 'unread'> & { hazards: Hazard[] }>;

function entryOf(verdict: Verdict, written: string): CommandEntry {
  // `acme:*` is Claude Code's older spelling of `acme *`, which people copy.
  const text = splitWords(written.replace(/(?<=^[^*]+):\*\s*$/, ' *')).join(' ');
  const start = text.replace(/ \*$/, '');
  const isPlain = !start.includes('*');
  const isFamily = verdict !== 'allow' && /:\*\s*$/.test(written);
  // Nobody who gates `acme wipe` means to leave `acme wipe --all` open.
  const isExact = verdict === 'allow' && start === text;
  const withArguments = isPlain ? [`${start} *`] : start === text && text.endsWith('*') ? [text] : wholeWord(start);
  return {
    verdict,
    words: start.replaceAll('*', 'x').split(' '),
    // Whoever gates `pnpm db:*` may well mean `pnpm db:reset`, so a gate takes both readings.
    patterns: isExact ? [text] : [...withArguments, ...(isFamily ? [splitWords(written).join(' ')] : [])],
    prefixes: isPlain ? [start.split(' ')] : [],
    reason: { origin: 'team', evidence: EVIDENCE },
  };
}

export function teamCommands(config: CommandsConfig): CommandEntry[] {
  return VERDICTS.flatMap((verdict) => (config[verdict] ?? []).map((written) => entryOf(verdict, written)));
}

export function follower(snapshot: Snapshot, config: CommandsConfig): Follow {
  const gates = teamCommands(config).filter(({ verdict }) => verdict !== 'allow');
  const wrappers = (config.wrappers ?? []).map(splitWords);
  return async (typed, folder = '') => {
    const traces: Trace[] = [];
    // A Set also visits what is added to it on the way, and each line only once.
    const lines = new Set([typed]);
    for (const line of lines) {
      const trace = await follow(snapshot, line, folder);
      traces.push(trace);
      for (const wrapper of wrappers) {
        const wrapped = trace.commands.filter((argv) => wrapper.every((word, index) => argv[index] === word));
        for (const argv of wrapped) lines.add(commandLine(argv.slice(wrapper.length)));
      }
    }
    const commands = traces.flatMap((trace) => trace.commands);
    const ran = (gates.length > 0 ? commands : [])
      .flatMap(launchedBy)
      .flatMap(([program, ...args]) => [program, programOf(program)].map((name) => [name, ...args].join(' ')));
    const named = gates
      .filter(({ patterns }) => matchesAny(patterns, ran))
      .map(({ verdict, words }): Hazard => ({ verdict: verdict as 'ask' | 'deny', does: EVIDENCE, words, chain: [] }));
    return {
      commands,
      unread: traces.flatMap(({ unread }) => unread),
      hazards: [...traces.flatMap(hazardsOf), ...named],
    };
  };
}

/** The same entries, which also apply behind each wrapper, as `rtk git push` is still a push. */
export function behindWrappers(entries: readonly CommandEntry[], { wrappers = [] }: CommandsConfig): CommandEntry[] {
  const starts = [[], ...wrappers.map(splitWords)];
  const wrapped = (patterns: readonly CommandPattern[]): CommandPattern[] =>
    starts.flatMap((start) => patterns.map((pattern) => [...start, pattern].join(' ')));
  return entries.map((entry) => ({
    ...entry,
    patterns: wrapped(entry.patterns),
    prefixes: starts.flatMap((start) => entry.prefixes.map((prefix) => [...start, ...prefix])),
    except: entry.except && wrapped(entry.except),
  }));
}

/** A gate beats an allow, so a team that allows a gated command has to hear why it still asks. */
export function overruledAllowWarnings(entries: readonly CommandEntry[]): string[] {
  return entries
    .filter(({ verdict, reason }) => verdict === 'allow' && reason.origin === 'team')
    .flatMap(({ words }) => {
      const line = words.join(' ');
      const gate = decideCommand({ commands: entries }, commandLine(words));
      if (!gate || gate.verdict === 'allow') return [];
      const remedy =
        gate.category && gate.category !== OWN_CATEGORY
          ? ` To lift that, set "gates": { "${gate.category}": "off" }.`
          : '';
      return `"commands" allows \`${line}\`, but a gate beats an allow: it ${gate.reason.evidence}.${remedy}`;
    });
}
