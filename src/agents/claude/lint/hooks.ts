// Hooks that look like guards and stop nothing.

import { statSync } from 'node:fs';
import { textOrEmpty } from '../../../facts/file-kind.ts';
import { filesRunBy, scriptsNamedBy } from '../../../facts/hook-scripts.ts';
import type { Hook } from '../../../model/agent.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { nameOf, resolvePath } from '../../../util/paths.ts';
import { ownFiles } from '../../shared/linting.ts';
import { hooks } from '../settings/hooks.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { PROJECT_FILE } from '../settings/locations.ts';
import { guessTool, TOOL_ALIASES, TOOLS } from '../settings/tools.ts';
import type { ClaudeSession } from './faults.ts';

type Fault = Pick<Finding, 'message' | 'help'>;

const TOOL_EVENT = /^(?:PreToolUse|PermissionRequest|PostToolUse)\((.*)\)$/s;
const GUARD_EVENT = /^(PreToolUse|PermissionRequest)\b/;
/** People expect these, but the call comes as JSON on standard input. */
const UNSET_VARIABLE = /\$\{?(CLAUDE_(?:TOOL_\w+|FILE_PATHS?|BASH_COMMAND|COMMAND))\b/;
/** The ways to refuse that work, and an exit code that the text does not show. */
const REFUSAL =
  /\bexit\W{1,3}(2\b|\$|[a-z_]\w*\))|return 2\b|permissionDecision|["']?(decision|behavior|continue)\\?["']?\s*:/i;

function matcherFault({ event }: Hook): Fault | undefined {
  const matcher = TOOL_EVENT.exec(event)?.[1];
  const names = matcher?.split(/[|,]/).map((name) => name.trim()) ?? [];
  const isRule = (name: string): boolean => TOOLS.includes(/^(\w+)\([^?)]/.exec(name)?.[1] ?? '');
  const isUnknown = (name: string): boolean =>
    /^\w+$/.test(name) && !name.startsWith('mcp__') && !TOOLS.includes(name) && !TOOL_ALIASES.has(name);
  const [first] = names;
  if (
    !first ||
    !(/^\w+\([^()]*\)$/.test(matcher ?? '') ? isRule(first) : names.every((name) => isRule(name) || isUnknown(name)))
  )
    return undefined;
  const tool = guessTool(first.replace(/\(.*/s, ''))?.tool ?? 'Bash';
  return {
    message: `the matcher "${matcher}" matches no tool's name, so this hook never runs`,
    help: `a matcher sees only the name, in its exact case: use "${tool}", and test the call in the hook`,
  };
}

/** Windows has no run bit. */
function lacksRunBit(location: string): boolean {
  const mode = process.platform === 'win32' ? undefined : statSync(location, { throwIfNoEntry: false })?.mode;
  return mode !== undefined && (mode & 0o111) === 0;
}

async function scriptFault(
  hook: Hook,
  { agent, folder }: ClaudeSession,
  snapshot: Snapshot,
): Promise<Fault | undefined> {
  const ignored = await snapshot.ignored();
  // A command with `||` or a test may expect its script to be absent, and a build may make it.
  const missing = /\|\||\[ |\btest |\bcd /.test(hook.command)
    ? undefined
    : scriptsNamedBy(hook.command, snapshot, [agent], folder).find(
        (path) =>
          !snapshot.kindOf(resolvePath(snapshot.root, path)) &&
          !/[$*~]|(^|\/)(node_modules|dist|build|target|vendor|\.?venv)\//.test(path) &&
          !ignored.some((each) => path.startsWith(each)),
      );
  if (missing)
    return {
      message: `this hook runs ${missing}, which is not in the repository, and a hook that fails stops nothing`,
      help: 'add the script, or correct its path',
    };
  const paths = await filesRunBy(hook.command, snapshot, [agent], folder);
  const [script] = paths;
  const isRunDirectly = script && hook.command.split(' ')[0]?.replaceAll('"', '').endsWith(nameOf(script));
  if (isRunDirectly && lacksRunBit(resolvePath(snapshot.root, script)))
    return {
      message: `${script} is not executable, and a hook that fails stops nothing`,
      help: `run \`chmod +x\` on it, and commit that`,
    };
  const text = [hook.command, ...(await Promise.all(paths.map((path) => textOrEmpty(snapshot, path))))]
    .join('\n')
    .replace(/^[ \t]*#.*/gm, '');
  const variable = UNSET_VARIABLE.exec(text)?.[1];
  const readsInput = /\bjq\b|stdin|\$\(cat\)/.test(text);
  if (variable && !readsInput && !text.includes(`${variable}=`))
    return {
      message: `Claude Code never sets $${variable}, so this hook does not see the call`,
      help: 'read the call as JSON from standard input, as in `jq -r .tool_input.command`',
    };
  const meansToRefuse = /\b(block(ed|ing)?|den(y|ied)|refus\w+|forbidden|not allowed)\b/i.test(text);
  if (
    GUARD_EVENT.test(hook.event) &&
    meansToRefuse &&
    /\bexit\W{1,2}1\b/.test(text) &&
    !REFUSAL.test(text) &&
    !hook.terms?.includes('onFailure')
  )
    return { message: 'this hook refuses with exit code 1, and Claude Code then runs the call', help: 'exit with 2' };
  return undefined;
}

export const deadHook: AgentCheck<ClaudeSettings> = {
  id: 'dead-hook',
  stage: 'text',
  needsRepository: true,
  summary: 'a hook that never runs, cannot see the call, or cannot refuse it',
  explanation:
    "A matcher is compared with the tool's name alone, the call arrives on standard input and in no variable, and only exit code 2 refuses. A script that is missing or not executable counts as no objection. An error for a hook that runs before a call, otherwise a warning.",
  example: {
    [PROJECT_FILE]: {
      hooks: { PreToolUse: [{ matcher: 'Bash(git push *)', hooks: [{ type: 'command', command: 'exit 2' }] }] },
    },
  },
  async *run(session, { snapshot }) {
    const own = new Set(ownFiles(session).map(({ path }) => path));
    for (const hook of hooks(session.settings).filter(({ file }) => own.has(file.path))) {
      // A user's hook runs in every project, so this one's files say nothing about it.
      const isCommand = hook.terms?.includes('["type","command"]') && !hook.file.path.startsWith('/');
      const fault = matcherFault(hook) ?? (isCommand ? await scriptFault(hook, session, snapshot) : undefined);
      if (fault) yield { ...fault, severity: GUARD_EVENT.test(hook.event) ? 'error' : 'warning', place: hook };
    }
  },
};
