// Compares what Claude Code's sandbox lets a script do. A difference in writing gets a witness. Other options, such as
// the network's, cannot be shown with a call, so a change in one is a doubt.
import type { Call } from '../../../model/call.ts';
import type { ComparisonBuilder } from '../../../model/comparison.ts';
import { pathAutomaton } from '../../../patterns/automaton.ts';
import { examplePath, type Glob, literalSteps, matchesGlob } from '../../../patterns/glob.ts';
import { regions } from '../../../patterns/regions.ts';
import { jsonValue, nodeAt } from '../../../util/json-tree.ts';
import { relativeInside } from '../../../util/paths.ts';
import { type Runtime, rulesFor } from '../decide/runtime.ts';
import { decideScript, sandboxEnforces, sandboxedPaths } from '../decide/sandbox.ts';
import { parseGitignore } from '../settings/gitignore.ts';
import { isSandboxOn, loadedFiles, settingValue } from '../settings/index.ts';
import { anchorOf } from '../settings/path-rule.ts';
import type { ClaudeRule } from '../settings/rule.ts';

/** The options whose whole effect a call can show. */
const MODELLED = /^(enabled|autoAllowBashIfSandboxed|filesystem\.(allow|deny)Write)$/;
const RESTRICTS = /(^|\.)(deny|denied|credentials|failIfUnavailable|allowManaged)/;
const PERMITS = /(^|\.)(allow(?!Managed)|excluded|enableWeaker|disabled)/;

export function compareSandboxes(found: ComparisonBuilder, runtimes: readonly [Runtime, Runtime]): void {
  const enabled = runtimes.filter(({ settings }) => isSandboxOn(settings));
  if (enabled.length > 0) found.probe(scriptCalls(runtimes));
  if (enabled.length < runtimes.length) return;
  const [before, after] = runtimes;
  for (const [own, other, isAdded] of [
    [before, after, false],
    [after, before, true],
  ] as const) {
    const direction = isAdded ? 'stricter' : 'looser';
    for (const rule of hiddenOnlyBy(own, other)) {
      if (found.has(rule, direction)) continue;
      const reason = `${rule.text} hides files from sandboxed programs that no other rule does`;
      found.doubt({ reason, rule, mayLoosen: !isAdded });
    }
    const shared = optionsOf(other);
    for (const [id, { key, value }] of optionsOf(own)) {
      if (shared.has(id)) continue;
      const [tightens, loosens] = value === false ? [PERMITS, RESTRICTS] : [RESTRICTS, PERMITS];
      const reason = `sandbox.${key} ${isAdded ? 'gains' : 'loses'} the value ${JSON.stringify(value)}`;
      found.doubt({ reason, setting: `sandbox.${key}`, mayLoosen: !(isAdded ? tightens : loosens).test(key) });
    }
  }
}

function scriptCalls(runtimes: readonly [Runtime, Runtime]): Call[] {
  const { root, cwd, home } = runtimes[0].context;
  const places = new Set([cwd, home, ...runtimes.flatMap(sandboxedPaths)]);
  const isBlocked = (runtime: Runtime, path: string): boolean => {
    const { verdict, rule, isDiscarded = false } = decideScript(runtime, path);
    return verdict === 'deny' || rule?.verdict === 'deny' || isDiscarded;
  };
  return [...places]
    .flatMap((place) => [`${place}/x`, place])
    .filter((path) => !runtimes.every((runtime) => isBlocked(runtime, path)))
    .map((path) => ({ kind: 'script', target: relativeInside(root, path) || path }));
}

/** What each Read deny hides from scripts. The sandbox anchors it at the top, is case-sensitive and ignores `!`. */
function hiddenBy(runtime: Runtime): { rule: ClaudeRule; key: string; glob: Glob | undefined }[] {
  return rulesFor(runtime, 'Read', 'deny')
    .filter(sandboxEnforces)
    .map((rule) => {
      const { base, pattern } = anchorOf(rule, runtime.context);
      const line = `/${pattern}`.replace(/^\/\//, '/').replace(/\/(\*\*\/?)?$/, '');
      const steps = line === '' ? [] : parseGitignore(line)?.steps;
      return { rule, key: `${base}\0${line}`, glob: steps && { steps: [...literalSteps(base), ...steps] } };
    });
}

function hiddenOnlyBy(own: Runtime, other: Runtime): ClaudeRule[] {
  const others = hiddenBy(other);
  const shared = new Set(others.map(({ key }) => key));
  const globs = others.flatMap(({ glob }) => glob ?? []);
  const avoid = globs.map((glob) => pathAutomaton(glob));
  const isCovered = (glob: Glob): boolean =>
    globs.some((each) => matchesGlob(each, examplePath(glob))) &&
    regions({ of: 'paths', within: [pathAutomaton(glob)], avoid, split: [] }).next().done === true;
  return hiddenBy(own).flatMap(({ rule, key, glob }) => (shared.has(key) || (glob && isCovered(glob)) ? [] : [rule]));
}

/** Every other value in force under `sandbox`, such as an allowed domain or an excluded command. */
function optionsOf({ settings }: Runtime): Map<string, { key: string; value: unknown }> {
  const options = new Map<string, { key: string; value: unknown }>();
  function collect(path: readonly string[], value: unknown, isUser: boolean): void {
    const key = path.join('.');
    if (MODELLED.test(key)) return;
    if (Array.isArray(value)) {
      // A relative path counts from another folder in user settings.
      for (const item of value) options.set(JSON.stringify([key, item, isUser]), { key, value: item });
    } else if (typeof value === 'object' && value !== null) {
      for (const [name, inner] of Object.entries(value)) collect([...path, name], inner, isUser);
    } else if (value === settingValue(settings, ['sandbox', ...path])) {
      options.set(JSON.stringify([key, value]), { key, value });
    }
  }
  for (const { tree, scope } of loadedFiles(settings)) {
    const node = nodeAt(tree, ['sandbox']);
    if (node) collect([], jsonValue(node), scope === 'user');
  }
  return options;
}
