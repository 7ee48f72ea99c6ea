import type { Decision } from '../../../model/agent.ts';

/** A part of a command as reasons show it. */
export function shown(text: string): string {
  const [line = ''] = text.slice(0, 81).split('\n', 1);
  return `\`${line.slice(0, 80)}${line.length > 80 || line !== text ? '…' : ''}\``;
}

export function asks(reason: string): Decision {
  return { verdict: 'ask', certain: true, reason };
}

export function allows(reason: string, rule?: Decision['rule']): Decision {
  return { verdict: 'allow', certain: true, reason, rule };
}
