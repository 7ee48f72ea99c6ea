import type { Context, Decision } from '../../model/agent.ts';
import type { Call } from '../../model/call.ts';
import { resolvePath } from '../../util/paths.ts';
import { isDroppedInAuto } from './auto-mode.ts';
import { decideCommand } from './commands/decide.ts';
import { decideFetch } from './decide-fetch.ts';
import { decideTool } from './decide-tool.ts';
import { decideEdit, decideRead } from './paths/decide.ts';
import { decideScript } from './sandbox.ts';
import { type Session, sessionOf } from './session.ts';
import type { ClaudeSettings } from './settings.ts';

export function decide(settings: ClaudeSettings, call: Call, context: Context): Decision {
  const session = sessionOf(settings, context);
  const decision = decideByKind(session, call);
  if (decision.verdict !== 'ask') return decision;
  if (session.mode === 'dontAsk') {
    return { ...decision, verdict: 'deny', reason: `${decision.reason}, and dontAsk mode refuses instead of asking` };
  }
  const isClassified = session.mode === 'auto' || (session.mode === 'plan' && call.kind === 'bash');
  return isClassified && decision.rule?.verdict !== 'ask' ? leftToClassifier(session, call, decision) : decision;
}

function leftToClassifier(session: Session, call: Call, decision: Decision): Decision {
  // acceptEdits is auto mode with every allow rule in force.
  const { rule } = session.mode === 'auto' ? decideByKind({ ...session, mode: 'acceptEdits' }, call) : decision;
  const dropped = session.settings.rules.find((each) => each === rule && isDroppedInAuto(each));
  const cause = dropped ? `${dropped.text} is dropped as too wide` : decision.reason;
  return {
    ...decision,
    verdict: 'allow',
    certain: false,
    isClassified: true,
    reason: `${cause}, so in ${session.mode} mode a classifier runs or blocks it, with no prompt`,
    beaten: [...(decision.beaten ?? []), ...(dropped ? [dropped] : [])],
  };
}

function decideByKind(session: Session, { kind, target }: Call): Decision {
  const { root } = session.context;
  switch (kind) {
    case 'edit':
      return decideEdit(session, 'Edit', resolvePath(root, target));
    case 'write':
      return decideEdit(session, 'Write', resolvePath(root, target));
    case 'read':
      return decideRead(session, resolvePath(root, target));
    case 'script':
      return decideScript(session, resolvePath(root, target));
    case 'bash':
      return decideCommand(session, target);
    case 'fetch':
      return decideFetch(session, target);
    case 'tool':
      return decideTool(session, target);
  }
}
