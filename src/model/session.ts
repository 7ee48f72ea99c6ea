// Checks, diffs and replays get their verdicts from a session, so they need not know which agent it is.

import { relativeInside } from '../util/paths.ts';
import { type Agent, type Context, type Decision, withoutLinks } from './agent.ts';
import type { Call } from './call.ts';
import type { Scope, Settings } from './settings.ts';
import type { Snapshot } from './snapshot.ts';

/** By path, the decision on editing each file. */
export type EditDecisions = ReadonlyMap<string, Pick<Decision, 'verdict' | 'rule' | 'reason'>>;

/** One agent, started in one folder, with the settings that it loads there. */
export class Session<Loaded extends Settings = Settings> {
  readonly agent: Agent<Loaded>;
  readonly settings: Loaded;
  readonly context: Context;

  constructor(agent: Agent<Loaded>, settings: Loaded, context: Context) {
    this.agent = agent;
    this.settings = settings;
    this.context = context;
  }

  static async open<Loaded extends Settings>(
    agent: Agent<Loaded>,
    snapshot: Snapshot,
    context: Context,
    scopes: readonly Scope[],
  ): Promise<Session<Loaded>> {
    return new Session(agent, await agent.read(snapshot, context, scopes), context);
  }

  /** Where the agent starts, from the repository's root. */
  get folder(): string {
    return relativeInside(this.context.root, this.context.cwd) ?? '';
  }

  decide(call: Call): Decision {
    return this.agent.decide(this.settings, call, this.context);
  }

  /** Judges each path as it is written, and follows no link. */
  decideEdits(files: readonly string[]): EditDecisions {
    const context = withoutLinks(this.context);
    const decisions = new Map<string, Pick<Decision, 'verdict' | 'rule' | 'reason'>>();
    // Neighbours are mostly decided alike, and share one object to save memory.
    let last: ReturnType<EditDecisions['get']>;
    for (const target of files) {
      const { verdict, rule, reason } = this.agent.decide(this.settings, { kind: 'edit', target }, context);
      if (last?.verdict !== verdict || last.rule !== rule || last.reason !== reason) last = { verdict, rule, reason };
      decisions.set(target, last);
    }
    return decisions;
  }

  /** With `decisions`, only what bears on those. */
  caveats(decisions?: readonly Decision[]): string[] {
    return this.agent.caveats?.(this.settings, this.context, decisions) ?? [];
  }

  /** The same agent and folder with other settings, such as those after a fix. */
  withSettings(settings: Loaded): Session<Loaded> {
    return settings === this.settings ? this : new Session(this.agent, settings, this.context);
  }

  /** The same settings in another context, such as another mode. */
  withContext(context: Context): Session<Loaded> {
    return new Session(this.agent, this.settings, context);
  }
}
