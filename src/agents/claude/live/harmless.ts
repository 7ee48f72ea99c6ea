// Copies of the settings that are safe to load in a live test: they keep what decides a verdict, and drop what could
// run a program, such as hooks.
import type { SourceFile } from '../../../model/settings.ts';
import { VERDICTS } from '../../../model/verdict.ts';
import { words } from '../../../patterns/names.ts';
import { mapStrings } from '../../../util/collections.ts';
import { type JsonNode, jsonValue, nodeAt } from '../../../util/json-tree.ts';
import type { Relocate } from '../../shared/live/stage.ts';
import { type ClaudeFile, parseSettingsFile } from '../settings/file.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { PERMISSION_KEYS } from '../settings/validate.ts';

type Kept = Record<string, unknown>;

const TOP_KEYS = words('disableAutoMode allowManagedPermissionRulesOnly');
/** Left out: the keys that name a program, a proxy, a socket or a variable. */
const SANDBOX_KEYS = words(`
  allowNestedUserNamespaces allowNewRepositories allowUnsandboxedCommands autoAllowBashIfSandboxed
  enableWeakerNestedSandbox enabled excludedCommands failIfUnavailable`);

function pick(node: JsonNode | undefined, keys: readonly string[]): Kept {
  return Object.fromEntries(
    keys.flatMap((key) => {
      const value = nodeAt(node, [key]);
      return value ? [[key, jsonValue(value)]] : [];
    }),
  );
}

/** A pattern that starts with a wildcard matches in the stage as it is. */
function relocateRule(rule: string, relocate: Relocate): string {
  return rule.replace(/^((?:Edit|Read)\(\/)(\/(?!\*\*).*)\)$/s, (_, start, path) => `${start}${relocate(path)})`);
}

function keptOf({ tree }: ClaudeFile, relocate: Relocate): Kept {
  const moved = (value: unknown): unknown =>
    mapStrings(value, (path) => (/^\/+[^/*]/.test(path) ? relocate(path.replace(/^\/+/, '/')) : path));
  const permissions = pick(nodeAt(tree, ['permissions']), PERMISSION_KEYS);
  for (const [key, value] of Object.entries(permissions)) {
    const isRules = (VERDICTS as readonly string[]).includes(key);
    // Anything but a string in a list of rules is dropped by the agent too.
    permissions[key] = isRules ? mapStrings(value, (rule) => relocateRule(rule, relocate)) : moved(value);
  }
  const box = nodeAt(tree, ['sandbox']);
  const sandbox = box && {
    ...pick(box, SANDBOX_KEYS),
    ...(moved(pick(box, ['filesystem'])) as Kept),
    network: pick(nodeAt(box, ['network']), ['allowedDomains', 'deniedDomains']),
    ...(nodeAt(box, ['credentials']) && {
      credentials: moved(pick(nodeAt(box, ['credentials']), ['preset', 'files'])),
    }),
  };
  return { ...pick(tree, TOP_KEYS), permissions, sandbox };
}

/** A file that does not load must not load as a copy either. If its fault was in a dropped key, a new one is added. */
function harmlessText(file: ClaudeFile, relocate: Relocate): string {
  const kept = keptOf(file, relocate);
  const text = JSON.stringify(kept, null, 2);
  const [fault] = file.faults;
  if (fault?.kind === 'syntax') return `${text.slice(0, -2)},\n}\n`;
  const isFaultLost = fault && parseSettingsFile({ path: file.path, text }, file.scope).faults.length === 0;
  return `${isFaultLost ? JSON.stringify({ ...kept, model: false }, null, 2) : text}\n`;
}

export function harmlessFiles({ files }: ClaudeSettings, relocate: Relocate): SourceFile[] {
  return files
    .filter(({ scope }) => scope !== 'managed')
    .map((file) => ({ path: file.path, text: harmlessText(file, relocate) }));
}
