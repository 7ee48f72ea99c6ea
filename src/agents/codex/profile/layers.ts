import type { Place } from '../../../model/settings.ts';
import type { ConfigFile } from '../config/file.ts';
import { valueAt } from '../config/table.ts';

/** A value, where it is written. */
export interface Setting extends Place {
  readonly file: ConfigFile;
  readonly value: unknown;
}

/** The value from the nearest layer that has one. `layers` run from the lowest precedence to the highest. */
export function settingAt(layers: readonly ConfigFile[], keys: readonly string[]): Setting | undefined {
  const file = layers.findLast(({ value }) => valueAt(value, keys) !== undefined);
  const range = file?.placeOf(keys)?.value;
  return file && range && { file, range, value: valueAt(file.value, keys) };
}

/** The table of environment variables that Codex gives each command. */
export const VARIABLES_TABLE: readonly string[] = ['shell_environment_policy', 'set'];
