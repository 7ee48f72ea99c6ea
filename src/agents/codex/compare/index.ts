// Compares two sets of Codex's settings: paths, commands, the network and MCP tools.

import { type Comparison, type Context, withoutLinks } from '../../../model/agent.ts';
import { bash, type PathKind } from '../../../model/call.ts';
import { ComparisonBuilder } from '../../../model/comparison.ts';
import { valueAt } from '../../../util/collections.ts';
import { confinementOf, decide } from '../decide/index.ts';
import { sandboxOf } from '../decide/sandbox.ts';
import { namedTools } from '../decide/tools.ts';
import type { CodexSettings } from '../settings/index.ts';
import { type CommandSide, compareCommands } from './commands.ts';
import { comparePaths } from './paths.ts';

/** The settings that `decide` does not model. Any change in one is a doubt. */
function unanalysedOf(settings: CodexSettings): Record<string, unknown> {
  const { layers, selection } = settings;
  const at = (...keys: string[]): unknown[] => layers.flatMap(({ value }) => valueAt(value, keys) ?? []);
  const networks = selection.chain.flatMap((name) => at('permissions', name, 'network'));
  return {
    network: networks.flatMap((table) => Object.entries(table as object).filter(([key]) => key !== 'enabled')),
    // By default a person reviews.
    approvals_reviewer: at('approvals_reviewer').at(-1) ?? 'user',
  };
}

export function compare(before: CodexSettings, after: CodexSettings, realContext: Context): Comparison {
  // One example can stand for all paths of a region only if none of them is a link to somewhere else.
  const context = withoutLinks(realContext);
  const found = new ComparisonBuilder((call) => [decide(before, call, context), decide(after, call, context)]);
  if (before.refusal || after.refusal) {
    // Nothing runs on a side that does not start, and some command always runs on one that does.
    found.probe([bash('unlisted-program')]);
    return found.build();
  }
  comparePaths(found, sandboxOf(before, context), sandboxOf(after, context));
  const sideOf = (settings: CodexSettings): CommandSide => ({
    settings,
    confinement: confinementOf(settings, context),
  });
  compareCommands(found, sideOf(before), sideOf(after));
  found.probe([{ kind: 'fetch', target: 'https://example.com/' }]);
  for (const target of new Set([before, after].flatMap(namedTools))) found.probe([{ kind: 'tool', target }]);
  const [was, is] = [unanalysedOf(before), unanalysedOf(after)];
  for (const what of Object.keys(was)) {
    if (JSON.stringify(was[what]) !== JSON.stringify(is[what]))
      found.doubt({
        reason: `the settings of ${what} differ, and are not analysed`,
        setting: what,
        mayLoosen: is[what] !== 'user',
      });
  }
  return found.build();
}

/** Command rules bear on no path, so while each config.toml stays as it is, no file is decided differently. */
export function affected(before: CodexSettings, after: CodexSettings): () => readonly PathKind[] {
  const configOf = ({ layers, pathRules, refusal }: CodexSettings): string =>
    JSON.stringify([layers.map(({ path, text }) => [path, text]), pathRules.map(({ text }) => text), refusal?.message]);
  const kinds: PathKind[] = configOf(before) === configOf(after) ? [] : ['read', 'edit', 'script'];
  return () => kinds;
}
