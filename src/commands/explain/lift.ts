// How to lift a generated rule on a path. `explain` and the report page give the same advice.
import { AGENTS } from '../../agents/index.ts';
import type { Decision } from '../../model/agent.ts';
import type { Explanation } from '../../model/api.d.ts';
import { type Call, isPathKind } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import { patternMatcher } from '../../patterns/path-pattern.ts';
import { alwaysDenied } from '../../policy/guards.ts';
import { pinLine } from '../../project/config.ts';
import { isAbsolute } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';

const ALWAYS_DENIED = alwaysDenied(AGENTS).map(({ pattern }) => pattern);
const ALWAYS_DENIED_MATCHERS = ALWAYS_DENIED.map((pattern) => patternMatcher(pattern));

/** The config text that would lift a generated rule, or `permanent` where no config can. */
export type Lift = Pick<Explanation, 'lift' | 'permanent'>;

export function pathLift(
  entry: Entry | undefined,
  { kind, target }: Call,
  { verdict, isByHook }: Pick<Decision, 'verdict' | 'isByHook'>,
): Lift {
  if (isByHook && verdict !== 'allow' && (kind === 'edit' || kind === 'write') && !isAbsolute(target))
    return ALWAYS_DENIED_MATCHERS.some((matches) => matches(target))
      ? { permanent: true }
      : { lift: pinLine('edit', [target], 'allow') };
  if (entry?.kind !== 'rule' || verdict === 'allow' || !isPathKind(kind)) return {};
  const pattern = entry.edit ?? entry.read;
  const isPermanent =
    ALWAYS_DENIED.some((each) => each === pattern) ||
    (kind !== 'read' && ALWAYS_DENIED_MATCHERS.some((matches) => matches(target)));
  if (isPermanent) return { permanent: true };
  if (pattern === undefined || entry.origin === 'pin') return {};
  return { lift: pinLine(entry.read ? 'read' : 'edit', [isAbsolute(target) ? pattern : target], 'allow') };
}

export function liftLine({ lift, permanent, beaten }: Lift & Pick<Explanation, 'beaten'>): string | undefined {
  if (permanent) return 'no pin lifts this rule; a person must make the change';
  if (lift === undefined) return undefined;
  const remaining = beaten.filter(({ verdict, origin }) => verdict !== 'allow' && !origin).map(({ text }) => text);
  const rest = remaining.length > 0 ? `; ${listed(remaining)}, which it did not write, would still hold` : '';
  return `put ${lift} in .perms/config.jsonc, and run \`perms init\`${rest}`;
}
