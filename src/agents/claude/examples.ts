// Example calls for each rule, such as an edit of `src/new-file.txt` for `Edit(/src/**)`.
import type { Context } from '../../model/agent.ts';
import { bash, type Call, NEW_FILE, type PathKind, type RuleExamples } from '../../model/call.ts';
import { examplePath } from '../../patterns/glob.ts';
import { exampleOf, starPattern, type Wildcard } from '../../patterns/wildcard.ts';
import { resolvePath } from '../../util/paths.ts';
import { toolPatterns } from './decide/runtime.ts';
import { hostGlob, hostOfPath } from './decide/tools.ts';
import type { ClaudeSettings } from './settings/index.ts';
import { anchorOf, patternOf } from './settings/path-rule.ts';
import { type ClaudeRule, commandPattern } from './settings/rule.ts';

/** The kind of call that each tool's rules are meant for. Claude Code ignores a path in all but `Edit` and `Read`. */
const PATH_TOOLS: ReadonlyMap<string, PathKind> = new Map([
  ['Edit', 'edit'],
  ['MultiEdit', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Write', 'write'],
  ['Read', 'read'],
]);

function pathsOf(rule: ClaudeRule, context: Context): string[] {
  if (rule.content === undefined) return [`${context.root}/${NEW_FILE}`];
  const { glob } = patternOf(rule);
  if (!glob) return [];
  const path = resolvePath(anchorOf(rule, context).base, `./${examplePath(glob)}`);
  const isFolder = rule.content.endsWith('/**') || context.disk.kindOf(path) === 'folder';
  return [isFolder ? resolvePath(path, NEW_FILE) : path];
}

function callsOf(rule: ClaudeRule, context: Context): Call[] {
  const { tool, content } = rule;
  const kind = PATH_TOOLS.get(tool);
  if (kind) return pathsOf(rule, context).map((target) => ({ kind, target }));
  if (tool === 'Bash') return commandPattern(content ?? '*').forms.map((form) => bash(exampleOf(form)));
  if (tool === 'WebFetch') {
    const glob = hostGlob(rule);
    const host = content === undefined ? 'example.com' : glob && hostOfPath(examplePath(glob));
    return host ? [{ kind: 'fetch', target: `https://${host}/` }] : [];
  }
  if (content !== undefined) return [];
  return toolPatterns(rule)
    .toReversed()
    .map((name) => ({ kind: 'tool', target: exampleOf(starPattern(name)) }));
}

export function ruleExamples(settings: ClaudeSettings, context: Context): RuleExamples[] {
  return settings.rules.map((rule) => ({
    rule,
    calls: callsOf(rule, context),
    isException: /^\w+\(!/.test(rule.text),
    commandForms: () => (rule.tool === 'Bash' ? commandPattern(rule.content ?? '*').forms : []),
  }));
}

/**
 * A command that a person would recognise: `*helm* -* install*` gives `helm -x install`. A star that stands for a word
 * or an option's name becomes `x`, and any other is left out.
 */
export function plainCommand(form: Wildcard): string {
  return exampleOf(form, '\0')
    .replace(/(?<=^| | -)\0(?= |$)/g, 'x')
    .replaceAll('\0', '');
}

export function sampleCalls(settings: ClaudeSettings, context: Context): Call[] {
  return settings.rules.flatMap((rule) => {
    if (rule.tool !== 'Bash') return callsOf(rule, context);
    const commands = commandPattern(rule.content ?? '*').forms.map(plainCommand);
    return commands.flatMap((command) => (command.endsWith(' x') ? command : [command, `${command} x`])).map(bash);
  });
}
