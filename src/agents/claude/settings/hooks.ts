// The commands that Claude Code's settings make it run with no prompt: hooks, and helpers such as `apiKeyHelper`.
import type { Hook, HookSwitch } from '../../../model/agent.ts';
import { compareText } from '../../../util/collections.ts';
import { itemsOf, type JsonNode, jsonValue, nodeAt, propertiesOf, rangeOf } from '../../../util/json-tree.ts';
import type { SourceFile } from '../../../util/source-file.ts';
import { type ClaudeSettings, loadedFiles } from './index.ts';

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

function hookAt(file: SourceFile, event: string, node: JsonNode | undefined, more: readonly JsonNode[] = []): Hook[] {
  if (typeof node?.value !== 'string') return [];
  return [{ file, range: rangeOf(node), event, command: [node, ...more].map(({ value }) => value).join(' ') }];
}

/** The hooks under `hooks` in a settings file or a plugin's file. One of an unknown type goes by the name of its type. */
export function eventHooks(file: SourceFile, tree: JsonNode | undefined): Hook[] {
  return propertiesOf(nodeAt(tree, ['hooks'])).flatMap(({ name, value }) =>
    itemsOf(value).flatMap((group) => {
      const matcher: unknown = nodeAt(group, ['matcher'])?.value;
      return itemsOf(nodeAt(group, ['hooks'])).flatMap((hook) =>
        hookAt(
          file,
          matcher ? `${name}(${matcher})` : name,
          ['command', 'url', 'prompt', 'tool', 'type'].map((key) => nodeAt(hook, [key])).find(Boolean),
          itemsOf(nodeAt(hook, ['args'])),
        ).map((each) => ({ ...each, terms: optionsTextOf(hook) })),
      );
    }),
  );
}

/** A `false` in the local file undoes a `true` below it. One in the project's file does not. */
export function hooksOffBy(settings: ClaudeSettings): HookSwitch | undefined {
  const key = 'disableAllHooks';
  for (const file of loadedFiles(settings).toReversed()) {
    const node = nodeAt(file.tree, [key]);
    if (node?.value === true) return { file, range: rangeOf(node), key };
    if (node && file.scope === 'local') break;
  }
  return undefined;
}

export function hooks(settings: ClaudeSettings): Hook[] {
  const areOff = hooksOffBy(settings);
  return loadedFiles(settings).flatMap((file) => [
    ...(areOff ? [] : eventHooks(file, file.tree)),
    ...HELPERS.flatMap((path) => hookAt(file, path[0] ?? '', nodeAt(file.tree, path))),
  ]);
}
