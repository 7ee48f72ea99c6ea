// Example calls for each rule, such as `git push` for `prefix_rule(pattern=["git", "push"])`.

import type { Context } from '../../model/agent.ts';
import { bash, type Call, NEW_FILE, type RuleExamples } from '../../model/call.ts';
import { examplePath } from '../../patterns/glob.ts';
import { literal, STAR } from '../../patterns/wildcard.ts';
import { commandLine } from '../../shell/word.ts';
import { resolvePath } from '../../util/paths.ts';
import { anchorsOf, hidingGlobs, workspaceRoots } from './decide/sandbox.ts';
import { type CommandRule, commandsOf, isCommandRule } from './settings/command-rule.ts';
import type { CodexSettings } from './settings/index.ts';
import { isGlob, type PathRule } from './settings/path-rule.ts';

/** The alternatives in a command rule multiply. */
const MOST_SAMPLES = 200;

function pathCalls(rule: PathRule, roots: readonly string[], context: Context): Call[] {
  const kind = rule.access === 'deny' ? 'read' : 'edit';
  return anchorsOf(rule, roots, context).flatMap(([folder, written]): Call[] => {
    if (isGlob(written))
      return hidingGlobs(rule, folder, written, 0).map(({ glob }) => ({ kind, target: `/${examplePath(glob)}` }));
    const path = resolvePath(folder || '/', `./${written}`);
    const isFolder = context.disk.kindOf(path) === 'folder' || (rule.access === 'write' && !context.disk.kindOf(path));
    return [{ kind, target: isFolder ? resolvePath(path, NEW_FILE) : path }];
  });
}

function commandCalls({ pattern }: CommandRule, most: number): Call[] {
  const calls: Call[] = [];
  for (const words of commandsOf(pattern)) if (calls.push(bash(commandLine(words))) === most) break;
  return calls;
}

export function ruleExamples(settings: CodexSettings, context: Context): RuleExamples[] {
  const roots = workspaceRoots(settings, context);
  return settings.rules.map((rule) => ({
    rule,
    calls: isCommandRule(rule) ? commandCalls(rule, 1) : pathCalls(rule, roots, context),
    commandForms: () =>
      (isCommandRule(rule) ? commandCalls(rule, MOST_SAMPLES) : []).flatMap(({ target }) => [
        literal(target),
        [...literal(`${target} `), STAR],
      ]),
  }));
}

export function sampleCalls(settings: CodexSettings, context: Context): Call[] {
  const roots = workspaceRoots(settings, context);
  return settings.rules.flatMap((rule) =>
    isCommandRule(rule) ? commandCalls(rule, MOST_SAMPLES) : pathCalls(rule, roots, context),
  );
}
