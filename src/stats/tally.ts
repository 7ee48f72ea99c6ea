import { loggedPath } from '../agents/shared/log-fields.ts';
import type { Task } from '../facts/tasks/runner.ts';
import { type Call, isPathKind } from '../model/call.ts';
import type { LogEvent } from '../model/log.ts';
import type { Rule } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { getOrCreate } from '../util/collections.ts';
import { relativeInside } from '../util/paths.ts';
import { checkoutOf } from './checkouts.ts';
import { partsOf } from './command-names.ts';
import { noOutcomes } from './counts.ts';
import type { Judge } from './judge.ts';
import { Places } from './places.ts';
import { remember } from './remember.ts';
import { Replayer } from './replay.ts';
import type { Run } from './runs.ts';

// Counts events as they stream by. It keeps a few numbers for each run and place, and nothing for a call.

export type RunEvent = Exclude<LogEvent, { kind: 'broken-line' }>;

export interface Setting {
  readonly snapshot: Snapshot;
  readonly tasks: readonly Task[];
  /** The allow rules whose use is watched. */
  readonly allows: readonly Rule[];
  readonly isReplayed: boolean;
}

export class Tally {
  readonly runs = new Map<string, Run>();
  readonly places: Places;
  readonly replayer: Replayer | undefined;
  readonly unused: Set<Rule>;
  private readonly root: string;
  private readonly textsOf = remember((line) => partsOf(line).map(({ text }) => text));

  constructor({ snapshot, tasks, allows, isReplayed }: Setting) {
    this.root = snapshot.root;
    this.places = new Places(snapshot, tasks);
    this.replayer = isReplayed ? new Replayer() : undefined;
    this.unused = new Set(allows);
  }

  /** `checkout` is where the repository lay when the log was written. */
  add(event: RunEvent, checkout: string, judge: Judge): void {
    const agent = judge.agent.id;
    const run = getOrCreate(this.runs, `${agent} ${event.run}`, () => ({
      agent,
      start: event.time,
      outcomes: noOutcomes(),
      interruptions: 0,
      followUps: 0,
    }));
    run.start = Math.min(run.start, event.time);
    if (event.kind === 'interruption') run.interruptions++;
    if (event.kind === 'follow-up') run.followUps++;
    if (event.kind !== 'call') return;
    run.outcomes[event.outcome]++;
    const calls = event.calls.map((call) => this.movedHere(call, checkout));
    this.places.add(calls, event.outcome, judge);
    this.replayer?.add(event.outcome, calls.map(judge.decide));
    if (this.unused.size > 0) for (const call of calls) this.markUsed(call, judge);
  }

  private movedHere({ kind, target }: Call, checkout: string): Call {
    if (isPathKind(kind)) {
      const path = loggedPath(target);
      return { kind, target: relativeInside(checkoutOf([checkout], path) ?? checkout, path) ?? path };
    }
    if (kind !== 'bash' || checkout === this.root || checkout === '/') return { kind, target };
    const move = (word: string): string =>
      relativeInside(checkout, word) === undefined ? word : this.root + word.slice(checkout.length);
    return { kind, target: target.replace(/[^\s"'=;&|<>()]+/g, move) };
  }

  /** A decision names one rule, while each part of a command line may need its own. */
  private markUsed(call: Call, judge: Judge): void {
    const parts = call.kind === 'bash' ? this.textsOf(call.target) : [];
    // The parts leave out the redirects, which a path rule may allow.
    const needsWhole = parts.length === 0 || /[<>]/.test(call.target);
    for (const target of needsWhole ? [call.target, ...parts] : parts) {
      const { rule, beaten = [] } = judge.decide({ kind: call.kind, target });
      for (const used of rule ? [rule, ...beaten] : beaten) this.unused.delete(used);
    }
  }
}
