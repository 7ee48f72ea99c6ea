// Counts log events as they stream by. It keeps a few numbers for each run and place, and nothing for each call.

import { loggedPath } from '../agents/shared/log-fields.ts';
import type { Task } from '../facts/tasks/runner.ts';
import { type Call, isPathKind } from '../model/call.ts';
import type { LogEvent } from '../model/log.ts';
import type { Session } from '../model/session.ts';
import type { Rule } from '../model/settings.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { getOrCreate } from '../util/collections.ts';
import { relativeInside } from '../util/paths.ts';
import { checkoutOf } from './checkouts.ts';
import { noOutcomes, Replayer, type Run } from './counts.ts';
import { Places, partsOf } from './places.ts';
import { memoize } from './session.ts';

type RunEvent = Exclude<LogEvent, { kind: 'broken-line' }>;

interface TallyOptions {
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
  readonly allows: ReadonlySet<Rule>;
  readonly unused: Set<Rule>;
  private readonly root: string;
  private readonly textsOf = memoize((line) => partsOf(line).map(({ text }) => text));

  constructor({ snapshot, tasks, allows, isReplayed }: TallyOptions) {
    this.root = snapshot.root;
    this.places = new Places(snapshot, tasks);
    this.replayer = isReplayed ? new Replayer() : undefined;
    this.allows = new Set(allows);
    this.unused = new Set(allows);
  }

  /** `checkout` is where the repository was when the log was written. */
  add(event: RunEvent, checkout: string, session: Session): void {
    const agent = session.agent.id;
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
    const calls = event.calls.map((call) => this.inThisCheckout(call, checkout));
    this.places.add(calls, event.outcome, session);
    this.replayer?.add(
      event.outcome,
      calls.map((call) => session.decide(call)),
    );
    if (this.unused.size > 0) for (const call of calls) this.markUsed(call, session);
  }

  /** The call as it would be in this checkout. A path inside the repository becomes relative. */
  private inThisCheckout({ kind, target }: Call, checkout: string): Call {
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
  private markUsed(call: Call, session: Session): void {
    const parts = call.kind === 'bash' ? this.textsOf(call.target) : [];
    // The parts leave out the redirects, which a path rule may allow.
    const needsWhole = parts.length === 0 || /[<>]/.test(call.target);
    for (const target of needsWhole ? [call.target, ...parts] : parts) {
      const { rule, beaten = [] } = session.decide({ kind: call.kind, target });
      for (const used of rule ? [rule, ...beaten] : beaten) this.unused.delete(used);
    }
  }
}
