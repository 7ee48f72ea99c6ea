import type { Hook } from '../../core/agent.ts';
import { itemsOf, type JsonNode, nodeAt, propertiesOf, rangeOf } from '../../core/json-tree.ts';
import { type ClaudeSettings, loadedFiles, settingValue } from './settings.ts';

const HELPERS = [
  ['statusLine', 'command'],
  ['fileSuggestion', 'command'],
  ['apiKeyHelper'],
  ['awsAuthRefresh'],
  ['awsCredentialExport'],
  ['otelHeadersHelper'],
];

function termsOf(hook: JsonNode): string | undefined {
  const terms = ['if', 'async', 'asyncRewake', 'once', 'timeout', 'shell'].flatMap((key) => {
    const value: unknown = nodeAt(hook, [key])?.value;
    return value ? [`${key}=${value}`] : [];
  });
  return terms.join(' ') || undefined;
}

export function hooks(settings: ClaudeSettings): Hook[] {
  const areOff = settingValue(settings, ['disableAllHooks']) === true;
  return loadedFiles(settings).flatMap((file) => {
    const hookAt = (event: string, node: JsonNode | undefined, more: readonly JsonNode[] = []): Hook[] =>
      typeof node?.value === 'string'
        ? [{ file, range: rangeOf(node), event, command: [node, ...more].map(({ value }) => value).join(' ') }]
        : [];
    const events = propertiesOf(areOff ? undefined : nodeAt(file.tree, ['hooks'])).flatMap(({ name, value }) =>
      itemsOf(value).flatMap((group) => {
        const matcher: unknown = nodeAt(group, ['matcher'])?.value;
        return itemsOf(nodeAt(group, ['hooks'])).flatMap((hook) =>
          hookAt(
            matcher ? `${name}(${matcher})` : name,
            nodeAt(hook, ['command']) ?? nodeAt(hook, ['url']) ?? nodeAt(hook, ['prompt']),
            itemsOf(nodeAt(hook, ['args'])),
          ).map((each) => ({ ...each, terms: termsOf(hook) })),
        );
      }),
    );
    return [...events, ...HELPERS.flatMap((path) => hookAt(path[0] ?? '', nodeAt(file.tree, path)))];
  });
}
