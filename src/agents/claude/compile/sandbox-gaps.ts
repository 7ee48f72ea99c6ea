// What the sandbox leaves open: settings that people wrote, which `init` never changes, and rules that it drops.
import type { Entry } from '../../../model/entry.ts';
import { locationOf } from '../../../model/settings.ts';
import { itemsOf, type JsonNode, nodeAt } from '../../../util/json-tree.ts';
import { sample } from '../../../util/words.ts';
import { sandboxEnforces } from '../decide/sandbox.ts';
import type { ClaudeFile } from '../settings/file.ts';
import { type ClaudeSettings, loadedFiles } from '../settings/index.ts';
import { SANDBOX_SWITCHES } from './sandbox.ts';
import { AUTO_ALLOW } from './sandbox-auto-allow.ts';

const SOCKETS = "a script can use a service that runs outside the sandbox, such as Docker's";

interface Switch {
  readonly key: string;
  readonly value: boolean;
  readonly otherwise: string;
  readonly isPersonal?: true;
}

const NO_AUTO_ALLOW: Switch = {
  key: AUTO_ALLOW,
  value: false,
  otherwise: 'any command runs unasked, and can write the files that should ask',
};

const SWITCHES: readonly Switch[] = [
  ...SANDBOX_SWITCHES,
  { key: 'network.allowAllUnixSockets', value: false, otherwise: SOCKETS },
  { key: 'filesystem.disabled', value: false, otherwise: 'no path rule binds a script', isPersonal: true },
  { key: 'allowNestedUserNamespaces', value: false, otherwise: 'a script may get round it', isPersonal: true },
];

const LISTS = [
  { key: 'excludedCommands', effect: 'those commands run outside the sandbox, with all that they start' },
  { key: 'network.allowUnixSockets', effect: SOCKETS },
  { key: 'filesystem.allowRead', effect: 'a script can read what it names, even where a rule denies that' },
];

/** `generated` are the rules and list items that `init` wrote itself. `wanted` is all that the policy calls for. */
export function sandboxGaps(
  settings: ClaudeSettings,
  generated: ReadonlySet<string>,
  wanted: readonly Entry[],
): string[] {
  const mayAutoAllow = wanted.some(
    (entry) => entry.kind === 'key' && entry.at === `sandbox.${AUTO_ALLOW}` && entry.value,
  );
  const found = (key: string): { file: ClaudeFile; node: JsonNode }[] =>
    loadedFiles(settings).flatMap((file) => {
      const node = nodeAt(file.tree, ['sandbox', ...key.split('.')]);
      return node ? [{ file, node }] : [];
    });
  const switches = [...SWITCHES, ...(mayAutoAllow ? [] : [NO_AUTO_ALLOW])].flatMap(
    ({ key, value, otherwise, isPersonal }) => {
      // A repository's own files cannot set the personal ones.
      const last = found(key).findLast(({ file }) => !isPersonal || file.scope === 'user');
      if (!last || last.node.value === value) return [];
      const place = locationOf({ file: last.file, range: last.node });
      return `sandbox.${key} is ${!value} in ${place}, so ${otherwise}. Remove it, and run this again.`;
    },
  );
  const lists = LISTS.flatMap(({ key, effect }) =>
    found(key).flatMap(({ file, node }) => {
      const items = itemsOf(node).flatMap(({ value }) => (generated.has(value) ? [] : JSON.stringify(value)));
      if (items.length === 0) return [];
      return `sandbox.${key} in ${locationOf({ file, range: node })} has ${sample(items)}, so ${effect}.`;
    }),
  );
  const reads = dropped(settings, 'Read').filter((text) => !generated.has(text));
  const readable = `The sandbox drops ${sample(reads)} for the escape in it, so a script can read there. Deny the path in "readPins" instead.`;
  return [...switches, ...lists, ...(reads.length > 0 ? [readable] : [])];
}

function dropped({ rules }: ClaudeSettings, tool: 'Edit' | 'Read'): string[] {
  const denies = rules.filter(
    (rule) => rule.verdict === 'deny' && rule.tool === tool && /^[^!]/.test(rule.content ?? ''),
  );
  return [...new Set(denies.filter((rule) => !sandboxEnforces(rule)).map(({ text }) => text))];
}

/** The Edit denies with a glob. The sandbox protects the files that match them today, but not a new one. */
export function openToNewFiles(settings: ClaudeSettings): string[] {
  return dropped(settings, 'Edit').filter((text) => /(?<!\\)[*?[]/.test(text.replace(/\/\*\*\)$/, '')));
}
