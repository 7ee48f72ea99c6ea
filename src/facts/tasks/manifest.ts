import { PermsError } from '../../util/errors.ts';
import { itemsOf, type JsonNode, nodeAt, parseJson, propertiesOf } from '../../util/json-tree.ts';

/** A `package.json` or `composer.json`. */
export interface Manifest {
  readonly name: string | undefined;
  readonly scripts: ReadonlyMap<string, readonly string[]>;
}

function treeOf(text: string, path: string): JsonNode | undefined {
  const { tree, errors } = parseJson({ path, text }, 'jsonc');
  if (errors.length > 0) throw new PermsError(`${path} is not valid JSON`);
  return tree;
}

export function parseManifest(text: string, path: string): Manifest {
  const tree = treeOf(text, path);
  const name: unknown = nodeAt(tree, ['name'])?.value;
  const scripts = propertiesOf(nodeAt(tree, ['scripts'])).map(({ name: script, value }): [string, string[]] => [
    script,
    [value, ...itemsOf(value)].filter(({ type }) => type === 'string').map((node) => node.value),
  ]);
  return { name: typeof name === 'string' ? name : undefined, scripts: new Map(scripts) };
}

/** What each task of a `turbo.json` depends on, in whichever package. */
export function parseTurbo(text: string, path: string): Map<string, string[]> {
  const tree = treeOf(text, path);
  const bare = (task: string): string => task.replace(/^\^|^.*#/, '');
  const needs = new Map<string, string[]>();
  for (const { name, value } of propertiesOf(nodeAt(tree, ['tasks']) ?? nodeAt(tree, ['pipeline']))) {
    const own = itemsOf(nodeAt(value, ['dependsOn'])).map((node) => bare(String(node.value)));
    needs.set(bare(name), [...(needs.get(bare(name)) ?? []), ...own]);
  }
  return needs;
}
