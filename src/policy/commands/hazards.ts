// What a command line does that needs a person's yes, and the gate that follows from it.

import { BUILD_OUTPUT } from '../../catalog/daily-commands.ts';
import { CATEGORIES, type Category } from '../../catalog/risky-commands.ts';
import { classify, launchedBy, programOf } from '../../facts/tasks/classify.ts';
import { follow, type Link, type Trace, type TracedRisk } from '../../facts/tasks/index.ts';
import type { CommandEntry } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { Config } from '../../project/config.ts';
import { splitShell } from '../../shell/split.ts';

export type GateSettings = NonNullable<Config['gates']>;
export type Gate = Pick<CommandEntry, 'verdict' | 'category' | 'reason'>;

/** The category of the commands that rewrite the rules, which no config turns off. */
export const OWN_CATEGORY = 'permissions';
export const OWN_EFFECT = 'rewrites the permission rules';

export interface Hazard {
  /** Absent for a command that the team has named, which has its own `verdict`. */
  readonly category?: Category | typeof OWN_CATEGORY;
  readonly verdict?: 'ask' | 'deny';
  readonly does: string;
  /** Only the catalog's words, since a script's arguments may contain a secret. */
  readonly words: readonly string[];
  readonly chain: readonly Link[];
}

/** A task's `rm -r dist` or `find . -name '*.pyc' -delete` loses nothing. */
export function onlyClearsOutput({ command, argv: typed, chain }: TracedRisk): boolean {
  // `xargs rm` gets its files from its input, so no wrapper but `npx` is looked through.
  const argv = typed[0] === 'npx' ? typed.slice(1) : typed;
  if (chain.length === 0 || argv[0] !== command.words[0]) return false;
  const isOutput = (path: string): boolean =>
    !/^[/~]|[$`{]|\.\./.test(path) && path.split('/').some((step) => BUILD_OUTPUT.test(step));
  if (argv[0] === 'rm' || argv[0] === 'rimraf')
    return argv.slice(1).every((word) => word.startsWith('-') || isOutput(word));
  const names = argv.filter((_, index) => argv[index - 1] === '-name');
  return (
    argv[0] === 'find' && names.length > 0 && names.every(isOutput) && !argv.some((word) => /^(!|-not)$/.test(word))
  );
}

function rewritesRules(argv: readonly string[]): boolean {
  return launchedBy(argv).some(
    ([program, ...args]) =>
      /^(agent-)?perms$/.test(programOf(program)) && args.some((word) => /^(init|--fix|--unsafe-fixes)/.test(word)),
  );
}

export function hazardsOf({ risks, commands }: Trace): Hazard[] {
  const hazards: Hazard[] = risks
    .filter((risk) => !onlyClearsOutput(risk))
    .map(({ category, command: { does, words }, chain }) => ({ category, does, words, chain }));
  if (commands.some(rewritesRules))
    hazards.push({ category: OWN_CATEGORY, does: OWN_EFFECT, words: ['perms'], chain: [] });
  return hazards;
}

export function settingOf(
  { category, verdict }: Pick<Hazard, 'category' | 'verdict'>,
  settings: GateSettings,
): 'ask' | 'deny' | 'off' {
  if (category === undefined || category === OWN_CATEGORY) return verdict ?? 'ask';
  return settings[category] ?? 'ask';
}

/** The strictest gate that these call for, named after the gravest of them. `typed` is the command that is typed. */
export function gateFor(hazards: readonly Hazard[], settings: GateSettings, typed = ''): Gate | undefined {
  const rank = ({ category = '' }: { category?: string }): number =>
    (CATEGORIES as readonly string[]).indexOf(category);
  for (const verdict of ['deny', 'ask'] as const) {
    const [hazard] = hazards.filter((each) => settingOf(each, settings) === verdict).sort((a, b) => rank(a) - rank(b));
    if (!hazard) continue;
    const reached = hazard.words.join(' ');
    const evidence = reached === typed ? hazard.does : `runs ${reached}, which ${hazard.does}`;
    return { verdict, category: hazard.category, reason: { origin: hazard.category ? 'gate' : 'team', evidence } };
  }
  return undefined;
}

/** The categories of all that a command line reaches. */
export async function categoriesOf(snapshot: Snapshot, line: string, folder: string): Promise<string[]> {
  const trace = await follow(snapshot, line, folder);
  const typed = splitShell(line).commands.map(({ words }) => classify(words.map(({ value }) => value)));
  return [...new Set([...hazardsOf(trace), ...typed].flatMap((each) => each?.category ?? []))];
}
