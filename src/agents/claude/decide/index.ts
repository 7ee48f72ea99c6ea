// Predicts what Claude Code does with a call. The rules decide first, and then the mode may replace a prompt: `dontAsk`
// with a refusal, and `auto` with a classifier.
import type { Context, Decision } from '../../../model/agent.ts';
import type { Call } from '../../../model/call.ts';
import { cachedFor } from '../../../util/collections.ts';
import { nodeAt } from '../../../util/json-tree.ts';
import { resolvePath } from '../../../util/paths.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';
import { isDroppedInAuto } from '../settings/mode.ts';
import { decideCommand } from './commands.ts';
import { decideEdit, decideRead } from './paths.ts';
import { type Runtime, runtimeOf } from './runtime.ts';
import { decideScript } from './sandbox.ts';
import { decideFetch, decideTool } from './tools.ts';

export function decide(settings: ClaudeSettings, call: Call, context: Context): Decision {
  const runtime = runtimeOf(settings, context);
  const decision = decideByKind(runtime, call);
  if (decision.verdict !== 'ask') return decision;
  if (runtime.mode === 'dontAsk') {
    return { ...decision, verdict: 'deny', reason: `${decision.reason}, and dontAsk mode refuses instead of asking` };
  }
  if (refusesPrompts(settings)) {
    return {
      ...decision,
      verdict: 'deny',
      reason: `${decision.reason}, and denyInsteadOfPrompting refuses instead of asking`,
    };
  }
  const isClassified = runtime.mode === 'auto' || (runtime.mode === 'plan' && call.kind === 'bash');
  return isClassified && decision.rule?.verdict !== 'ask' ? leftToClassifier(runtime, call, decision) : decision;
}

/** A project's file cannot set this. */
const refusesPrompts = cachedFor((settings: ClaudeSettings) =>
  loadedFiles(settings).some(
    ({ scope, tree }) => scope === 'user' && nodeAt(tree, ['permissions', 'denyInsteadOfPrompting'])?.value === true,
  ),
);

/** A hook's `allow` does for one edit what acceptEdits does: it opens no protected path, and beats no ask rule. */
export function isGrantable(settings: ClaudeSettings, call: Call, context: Context): boolean {
  const runtime = runtimeOf(settings, context);
  const mode = runtime.mode === 'plan' || runtime.mode === 'bypassPermissions' ? runtime.mode : 'acceptEdits';
  return decideByKind({ ...runtime, mode, workingFolders: [context.root] }, call).verdict === 'allow';
}

function leftToClassifier(runtime: Runtime, call: Call, decision: Decision): Decision {
  // To name the allow rule that auto mode dropped, decide again in acceptEdits, which is the same with no rule dropped.
  const { rule } = runtime.mode === 'auto' ? decideByKind({ ...runtime, mode: 'acceptEdits' }, call) : decision;
  const dropped = runtime.settings.rules.find((each) => each === rule && isDroppedInAuto(each));
  const cause = dropped ? `${dropped.text} is dropped as too wide` : decision.reason;
  return {
    ...decision,
    verdict: 'allow',
    certain: false,
    isClassified: true,
    reason: `${cause}, so in ${runtime.mode} mode a classifier runs or blocks it, with no prompt`,
    beaten: [...(decision.beaten ?? []), ...(dropped ? [dropped] : [])],
  };
}

function decideByKind(runtime: Runtime, { kind, target }: Call): Decision {
  const { root } = runtime.context;
  switch (kind) {
    case 'edit':
    case 'write':
      return decideEdit(runtime, kind === 'edit' ? 'Edit' : 'Write', resolvePath(root, target));
    case 'read':
      return decideRead(runtime, resolvePath(root, target));
    case 'script':
      return decideScript(runtime, resolvePath(root, target));
    case 'bash':
      return decideCommand(runtime, target);
    case 'fetch':
      return decideFetch(runtime, target);
    case 'tool':
      return decideTool(runtime, target);
  }
}
