// Finds where a config is looser than a shared policy that it extends. That is allowed, but never in silence.

import type { Snapshot } from '../model/snapshot.ts';
import { isLooser } from '../model/verdict.ts';
import { type Layer, layerWith } from '../project/extends.ts';
import { valueAt } from '../util/collections.ts';
import { codeSpan } from '../util/words.ts';
import { globLifts } from './pins.ts';

export interface Override {
  readonly layer: Layer;
  /** The place in that layer. */
  readonly keys: readonly string[];
  /** One sentence that names both files, without a full stop. */
  readonly summary: string;
}

type Test = (value: unknown, inherited: unknown) => boolean;

const isEarlierIn =
  (...order: unknown[]): Test =>
  (value, inherited) =>
    order.indexOf(value) < order.indexOf(inherited);
const isLower: Test = (value, inherited) => Number(value) < Number(inherited);

/** For each table of the config, or its top level: when a value is looser than the inherited one. */
const TABLES: readonly { at: readonly string[]; names?: readonly string[]; isLooser: Test }[] = [
  { at: ['gates'], isLooser: isEarlierIn('off', 'ask', 'deny') },
  { at: ['lint', 'severity'], isLooser: isEarlierIn('off', 'info', 'warning', 'error') },
  { at: ['budget'], isLooser: (value, inherited) => isLower(inherited, value) },
  { at: ['byCoverage'], names: ['allowAt', 'denyBelow'], isLooser: isLower },
  { at: ['byCoverage'], names: ['allowProse'], isLooser: isEarlierIn(true, false) },
  { at: [], names: ['unattended', 'enforce', 'sandbox'], isLooser: isEarlierIn(false, true) },
];

function* overridesIn(layer: Layer, earlier: readonly Layer[], { files }: Snapshot): Generator<Override> {
  const override = (shared: Layer, keys: string[], what: string): Override => ({
    layer,
    keys,
    summary: `${codeSpan(layer.path)} loosens ${codeSpan(shared.path)}: ${what}`,
  });
  for (const { at, names, isLooser } of TABLES) {
    for (const name of names ?? Object.keys(valueAt(layer.config, at) ?? {})) {
      const keys = [...at, name];
      const [value, shared] = [valueAt(layer.config, keys), layerWith(earlier, keys)];
      const inherited = shared && valueAt(shared.config, keys);
      if (shared && value !== undefined && isLooser(value, inherited))
        yield override(shared, keys, `${codeSpan(keys.join('.'))} is ${value} instead of ${inherited}`);
    }
  }
  for (const shared of earlier) {
    for (const table of ['pins', 'readPins'] as const) {
      const inherited = Object.entries(shared.config[table] ?? {}).filter(
        ([glob]) => layerWith(earlier, [table, glob]) === shared,
      );
      for (const [glob, verdict] of Object.entries(layer.config[table] ?? {})) {
        const lifted = inherited.find(([outer, was]) => isLooser(verdict, was) && globLifts(glob, outer, files));
        const pin = `${table === 'pins' ? 'editing' : 'reading'} ${codeSpan(glob)} is pinned to ${verdict}`;
        if (lifted) yield override(shared, [table, glob], `${pin}, against the ${lifted[1]} on ${codeSpan(lifted[0])}`);
      }
    }
    for (const [check, severity] of Object.entries(shared.config.lint?.severity ?? {})) {
      const index = layer.config.lint?.exceptions?.findIndex((each) => each.check === check) ?? -1;
      if (index >= 0 && severity === 'error')
        yield override(shared, ['lint', 'exceptions', `${index}`], `it accepts findings of ${codeSpan(check)}`);
    }
  }
}

export function overridesOf(layers: readonly Layer[], snapshot: Snapshot): Override[] {
  return layers.flatMap((layer, index) => (index > 0 ? [...overridesIn(layer, layers.slice(0, index), snapshot)] : []));
}
