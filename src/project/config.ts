import validate from '../../schemas/config.schema.json?validator';
import { refuseLargeSettings } from '../core/limits.ts';
import type { SourceFile } from '../core/settings.ts';
import type { Verdict } from '../core/verdict.ts';
import { parseStoredFile } from './stored-file.ts';

export const CONFIG_FILE = '.perms/config.jsonc';

export const DEFAULTS = { allowAt: 80, denyBelow: 50, maxRules: 60 } as const;

export interface CoverageConfig {
  readonly reports?: readonly string[];
  readonly allowAt?: number;
  readonly denyBelow?: number;
}

export interface Config {
  readonly version: 1;
  readonly byCoverage?: CoverageConfig;
  readonly maxRules?: number;
  readonly pins?: Readonly<Record<string, Verdict>>;
  readonly readPins?: Readonly<Record<string, Verdict>>;
}

export const NEW_CONFIG = `// What the team lets its coding agents do. After a change here, run \`perms init\`.
// To decide a path yourself, pin it: "pins": { "CHANGELOG.md": "allow", "billing/**": "deny" }
{
  "version": 1
}
`;

export function parseConfig(file: SourceFile): Config {
  refuseLargeSettings(file);
  return parseStoredFile(file, validate) as Config;
}
