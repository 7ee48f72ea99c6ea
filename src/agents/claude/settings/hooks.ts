// The commands that Claude Code's settings make it run with no prompt: hooks, and helpers such as `apiKeyHelper`.
import type { Hook } from '../../../model/agent.ts';
import { compareText } from '../../../util/collections.ts';
import { itemsOf, type JsonNode, jsonValue, nodeAt, propertiesOf, rangeOf } from '../../../util/json-tree.ts';
import { type ClaudeSettings, loadedFiles, settingValue } from './index.ts';

const HELPERS = [
  ['statusLine', 'command'],
  ['fileSuggestion', 'command'],
  ['apiKeyHelper'],
  ['awsAuthRefresh'],
  ['awsCredentialExport'],
  ['otelHeadersHelper'],
];

/** These keys say what a hook runs, which is compared separately, or only what it displays. */
const NOT_OPTIONS = ['command', 'url', 'prompt', 'args', 'statusMessage'];

/** A hook's other options, such as the variables that an HTTP hook may send, as text to compare. */
function optionsTextOf(hook: JsonNode): string {
  const options = Object.entries(jsonValue(hook) as object).filter(
    ([key, value]) => value && !NOT_OPTIONS.includes(key),
  );
  return JSON.stringify(options.sort(([a], [b]) => compareText(a, b)));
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
          ).map((each) => ({ ...each, terms: optionsTextOf(hook) })),
        );
      }),
    );
    return [...events, ...HELPERS.flatMap((path) => hookAt(path[0] ?? '', nodeAt(file.tree, path)))];
  });
}
