import { sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { InitResult } from '../types.ts';

/** A server with no gate is named too, since it may only be one that the catalog does not know. */
export function serversSection({ servers = [] }: InitResult): string[] {
  const sentence = (lead: string, gate: string | undefined): string | false => {
    const names = [...new Set(servers.filter((server) => server.gate === gate).map(({ name }) => name))];
    return names.length > 0 && `${lead}: ${sample(names, 4)}.`;
  };
  const sentences = [sentence('Set to ask', 'ask'), sentence('Denied', 'deny'), sentence('Not gated', undefined)];
  return section('MCP', [sentences.filter(Boolean).join(' ')]);
}
