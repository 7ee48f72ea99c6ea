// With autoAllowBashIfSandboxed, any program runs unasked. That is safe only where the sandbox can keep it from every
// file that asks or is denied, including the files that do not exist yet.

import type { Target } from '../../../model/agent.ts';
import type { PathEntry, Policy } from '../../../model/policy.ts';
import { literalPath } from '../../../patterns/path-pattern.ts';
import { editEntryFinder, isInHome } from '../../../policy/lookup.ts';
import { uniqueBy } from '../../../util/collections.ts';
import { foldersAbove } from '../../../util/paths.ts';
import { digits } from '../../../util/words.ts';
import { isLinked } from '../../shared/compile.ts';
import { sandboxEnforces } from '../decide/sandbox.ts';
import { type ClaudeSettings, settingValue } from '../settings/index.ts';
import { splitAnchor } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { isUnder, MOST_PATHS, ownSettings, type SandboxPath, UNMOUNTABLE } from './sandbox-paths.ts';

export const AUTO_ALLOW = 'autoAllowBashIfSandboxed';

export interface AutoAllow {
  /** What would go wrong with it on. Undefined where it is safe. */
  readonly risk?: string;
  /** The paths that ask, which have to be read-only for scripts while it is on. */
  readonly readOnly: readonly SandboxPath[];
}

/** `closedCount` is how many denied paths are already listed for the sandbox. */
export function planAutoAllow(
  policy: Policy,
  file: string,
  closedCount: number,
  { tree, kept, isLocal }: Target<ClaudeSettings>,
): AutoAllow {
  const off = (risk: string): AutoAllow => ({ risk, readOnly: [] });
  if (policy.isScoped || policy.isUnattended) return off('any command could write files outside the scope');
  // Personal settings must not turn on what the team's settings turn off.
  const handWritten = isLocal ? kept : ownSettings(kept, file);
  if (settingValue(handWritten, ['sandbox', AUTO_ALLOW]) === false)
    return off('it would overrule your settings, which turn it off');

  const entries = policy.paths.filter(({ verdict }) => verdict !== 'allow');
  const rules = handWritten.rules.filter(({ verdict }) => verdict !== 'allow');
  const isUnreadable = editEntryFinder(entries.filter(({ access }) => access === 'read'));
  const bypassedRule = rules.find((rule) => !survivesAutoAllow(rule, (path) => isUnreadable(path) !== undefined));
  const risk =
    entries.map(riskOf).find(Boolean) ?? (bypassedRule && `any command could get past the rule ${bypassedRule.text}`);
  if (risk) return off(risk);

  const places = [
    ...entries
      .filter((entry) => entry.access === 'edit' && !isInHome(entry))
      .map(({ pattern, verdict, reason }) => ({
        path: literalPath(pattern)?.path ?? pattern,
        verdict,
        evidence: reason.evidence,
      })),
    ...rules.flatMap((rule) => {
      const path = rule.tool === 'Edit' ? projectPathOf(rule) : undefined;
      return path === undefined ? [] : { path, verdict: rule.verdict, evidence: `named by ${rule.text}` };
    }),
  ];
  const paths = new Set(places.map(({ path }) => path));
  const denied = new Set(places.filter(({ verdict }) => verdict === 'deny').map(({ path }) => path));
  const outermost = places.filter(({ path }) => !foldersAbove(path).some((folder) => paths.has(folder)));
  // The sandbox protects a link's target, and not the link itself.
  const link = outermost.find(({ path }) => isLinked(tree, path));
  if (link) return off(`any command could replace the link ${link.path}`);
  const readOnly = uniqueBy(outermost, ({ path }) => path).filter(({ path }) => !isUnder(denied, path));
  if (closedCount + readOnly.length >= MOST_PATHS)
    return off(`the sandbox would need a list of ${digits(MOST_PATHS)} paths or more`);
  return { readOnly: readOnly.map(({ path, evidence }) => ({ path, evidence: `an edit asks (${evidence})` })) };
}

function riskOf(entry: PathEntry): string | undefined {
  const { access, verdict, pattern, isOutput } = entry;
  if (access === 'read') return verdict === 'ask' ? `any command could read ${pattern}` : undefined;
  if (isInHome(entry)) return undefined;
  if (isOutput) return `any command could write ${pattern}, which has to stay open for the tests`;
  const path = literalPath(pattern)?.path;
  return path && !UNMOUNTABLE.test(path) ? undefined : `any command could create a file that matches ${pattern}`;
}

/** The one file or folder of the project that a path rule names. */
function projectPathOf({ content = '' }: ClaudeRule): string | undefined {
  const { kind, pattern } = splitAnchor(content);
  return kind === 'source' ? /^\/([^*?[\\]+?)(\/|\/\*\*)?$/.exec(pattern)?.[1] : undefined;
}

/** Whether a person's ask or deny rule still has its effect once any command runs unasked. */
function survivesAutoAllow(rule: ClaudeRule, isUnreadable: (path: string) => boolean): boolean {
  const { tool, content, verdict } = rule;
  if (content === undefined) return !['Bash', 'Edit', 'Write', 'Read'].includes(tool);
  if (content.startsWith('!') || (tool !== 'Edit' && tool !== 'Read')) return true;
  const { kind, pattern } = splitAnchor(content);
  if (tool === 'Edit')
    return kind === 'home' || projectPathOf(rule) !== undefined || (kind === 'disk' && sandboxEnforces(rule));
  if (verdict === 'ask' || !sandboxEnforces(rule)) return false;
  // `Read(name)` denies at every depth, and hides only at the top level.
  const isBareName = kind === 'current' && !pattern.replace(/\/(\*\*)?$/, '').includes('/');
  return !isBareName || isUnreadable(`folder/${pattern.replace(/\*+/g, 'x')}`);
}
