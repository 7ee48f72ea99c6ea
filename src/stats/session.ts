// Judges the calls in logs quickly and in bounded memory.

import type { Decision } from '../model/agent.ts';
import type { Call, CallKind } from '../model/call.ts';
import { Session } from '../model/session.ts';
import { PermsError } from '../util/errors.ts';

const MOST_ENTRIES = 2000;
const LONGEST_KEY = 1000;

/** A cache of bounded size. Logs repeat a few commands often, and contain any number of others. */
export function memoize<Value>(compute: (key: string) => Value): (key: string) => Value {
  const cache = new Map<string, Value>();
  return (key) => {
    if (cache.has(key)) return cache.get(key) as Value;
    const value = compute(key);
    if (cache.size >= MOST_ENTRIES) cache.clear();
    if (key.length <= LONGEST_KEY) cache.set(key, value);
    return value;
  };
}

/** A session for judging logged calls under today's rules. It caches its decisions, and survives a bad call. */
export class LogSession extends Session {
  private readonly decisions = memoize((key): Decision => {
    const space = key.indexOf(' ');
    try {
      return super.decide({ kind: key.slice(0, space) as CallKind, target: key.slice(space + 1) });
    } catch (error) {
      // One call that is too long to judge must not lose the whole count.
      if (error instanceof PermsError) return { verdict: 'allow', certain: false, reason: error.message };
      throw error;
    }
  });

  override decide({ kind, target }: Call): Decision {
    return this.decisions(`${kind} ${target}`);
  }
}
