import {
  type Advice,
  type Agent,
  type Comparison,
  type Context,
  type Decision,
  withoutPrompts,
} from '../model/agent.ts';
import type { Call } from '../model/call.ts';
import type { PathEntry, PathPattern } from '../model/policy.ts';
import type { Rule, Settings } from '../model/settings.ts';
import { relativeInside } from '../util/paths.ts';

/** One agent, started in one folder of the repository. */
export class Subject<Loaded extends Settings = Settings> {
  readonly agent: Agent<Loaded>;
  readonly context: Context;
  readonly settings: Loaded;
  /** The team's settings alone. */
  readonly shared: Loaded;
  #rules: readonly Loaded['rules'][number][] | undefined;

  constructor(agent: Agent<Loaded>, context: Context, settings: Loaded, shared: Loaded) {
    this.agent = agent;
    this.context = context;
    this.settings = settings;
    this.shared = shared;
  }

  /** Where the agent starts, from the root. */
  get folder(): string {
    return relativeInside(this.context.root, this.context.cwd) ?? '';
  }

  /** The files to report on. A file that also loads in a subfolder is reported on once, at the root. */
  get files(): Loaded['files'][number][] {
    return this.settings.files.filter(({ path }) => this.folder === '' || path.startsWith(`${this.folder}/`));
  }

  /** The rules in force that stand in those files. */
  get rules(): readonly Loaded['rules'][number][] {
    if (this.#rules) return this.#rules;
    const paths = this.files.map(({ path }) => path);
    this.#rules = this.settings.rules.filter((rule) => paths.includes(rule.file.path));
    return this.#rules;
  }

  /** False where the only settings are the user's, which are not about this repository. */
  get isOfRepository(): boolean {
    return this.files.length === 0 || this.files.some(({ scope }) => scope !== 'user');
  }

  adviseDeny(access: PathEntry['access'], patterns: readonly PathPattern[], settings: Loaded = this.settings): Advice {
    return this.agent.adviseDeny(settings, access, patterns, this.context);
  }

  decide(call: Call, settings: Loaded = this.settings): Decision {
    return this.agent.decide(settings, call, this.context);
  }

  /** The settings with one rule replaced by others, or by none. */
  replacing(rule: Rule, texts: readonly string[]): Loaded {
    return this.agent.amend(this.settings, new Map([[rule, texts]]));
  }

  /** A person can change the mode at any time, so an ask rule counts even where nothing else would allow. */
  compareInEveryMode(settings: Loaded): Comparison[] {
    return [this.context, withoutPrompts(this.context)].map((context) =>
      this.agent.compare(this.settings, settings, context),
    );
  }

  /** As a teammate with no settings of their own has it. */
  sharedAlone(): Subject<Loaded> {
    return new Subject(this.agent, this.context, this.shared, this.shared);
  }

  /** As if every file loaded, and these rules were what they were meant to be. */
  asMeant(meant: ReadonlyMap<Rule, readonly string[]>): Subject<Loaded> {
    const settings = this.agent.amend(this.settings, meant);
    const shared = this.shared === this.settings ? settings : this.agent.amend(this.shared, meant);
    const isSame = settings === this.settings && shared === this.shared;
    return isSame ? this : new Subject(this.agent, this.context, settings, shared);
  }
}
