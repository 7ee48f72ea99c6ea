import { nodeAt, propertiesOf } from '../../../util/json-tree.ts';
import { managedModel } from '../../live/settings.ts';
import type { ClaudeSettings } from '../settings.ts';

const ROUTING =
  /^(ANTHROPIC_(\w*BASE_URL|API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)|(HTTPS?|ALL|NO)_PROXY)$/i;

export function refuseManagedModel({ files }: ClaudeSettings): void {
  for (const { path, tree } of files.filter(({ scope }) => scope === 'managed')) {
    if (nodeAt(tree, ['apiKeyHelper'])) throw managedModel(path, 'apiKeyHelper');
    const variable = propertiesOf(nodeAt(tree, ['env'])).find(({ name }) => ROUTING.test(name));
    if (variable) throw managedModel(path, `env.${variable.name}`);
  }
}
