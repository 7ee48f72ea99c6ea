import type { Context, Decision } from '../../core/agent.ts';
import type { Call } from '../../core/call.ts';
import { resolvePath } from '../../core/paths.ts';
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
  if (isClassified && decision.rule?.verdict !== 'ask') {
    const reason = `${decision.reason}, so in ${session.mode} mode a classifier may let it run`;
    return { ...decision, verdict: 'allow', certain: false, reason };
  }
  return decision;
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
