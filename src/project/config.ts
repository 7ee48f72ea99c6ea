// The config: what the team has chosen. schemas/config.schema.json describes each key.

import validate from '../../schemas/config.schema.json?validator';
import type { CallJson } from '../model/call.ts';
import type { AgentInfo } from '../model/manifest.ts';
import type { Budget } from '../model/policy.ts';
import type { AgentId, SourceFile } from '../model/settings.ts';
import { type Severity, VERDICTS, type Verdict } from '../model/verdict.ts';
import { nodeAt, parseJson } from '../util/json-tree.ts';
import { refuseLargeSettings } from '../util/limits.ts';
import { errorAt, parseStoredFile } from './stored-file.ts';

export const CONFIG_FILE = '.perms/config.jsonc';
export const LOCAL_FOLDER = '.perms/local';
export const LOCAL_CONFIG_FILE = `${LOCAL_FOLDER}/config.jsonc`;

export const DEFAULTS = { allowAt: 80, denyBelow: 50, allowProse: true, maxRules: 60 } as const;

export interface CoverageConfig {
  readonly reports?: readonly string[];
  readonly allowAt?: number;
  readonly denyBelow?: number;
  readonly allowProse?: boolean;
}

/** Suppresses a check's findings. `file` and `rule` narrow it to one file or rule. */
export interface LintException {
  readonly check: string;
  readonly file?: string;
  readonly rule?: string;
  readonly reason: string;
}

export interface LintConfig {
  readonly severity?: Readonly<Record<string, Severity | 'off'>>;
  readonly exceptions?: readonly LintException[];
}

/** In the config, a plain list is short for `{ "globs": [...] }`. */
export interface FeatureConfig {
  readonly globs?: readonly string[];
  readonly aliases?: readonly string[];
  readonly related?: readonly string[];
}

/** A boundary test: one call, and the verdicts that it may get. */
export interface TestConfig extends CallJson {
  readonly expect: Verdict | readonly Verdict[];
  readonly mode?: string;
  readonly agent?: AgentId;
  readonly reason?: string;
}

/** The team's own commands, each as a pattern such as `acme prod *`. */
export interface CommandsConfig extends Readonly<Partial<Record<Verdict, readonly string[]>>> {
  /** Programs that run the command after them, such as `rtk`. */
  readonly wrappers?: readonly string[];
}

export interface Config {
  readonly $schema?: string;
  readonly version: 1;
  /** Shared policies: each a package, or a path from this file. */
  readonly extends?: readonly string[];
  /** Globs for the folders below the root in which people start an agent. */
  readonly startFolders?: readonly string[];
  readonly agents?: readonly AgentId[];
  readonly byCoverage?: CoverageConfig;
  readonly byFeature?: { readonly names: readonly string[]; readonly withRelated?: boolean };
  readonly byCommits?: { readonly paths: readonly string[] };
  readonly features?: Readonly<Record<string, FeatureConfig | readonly string[]>>;
  readonly unattended?: boolean;
  readonly enforce?: boolean;
  readonly budget?: Budget;
  readonly sandbox?: boolean;
  readonly openGit?: boolean;
  /** The repository uses `perms cap`. */
  readonly cap?: boolean;
  /** Where its jobs are kept, from `~/`. */
  readonly capFolder?: string;
  /** By category, such as `deploy`. */
  readonly gates?: Readonly<Partial<Record<string, 'ask' | 'deny' | 'off'>>>;
  readonly commands?: CommandsConfig;
  readonly maxRules?: number;
  readonly pins?: Readonly<Record<string, Verdict>>;
  readonly readPins?: Readonly<Record<string, Verdict>>;
  readonly tests?: readonly TestConfig[];
  readonly lint?: LintConfig;
}

export const NEW_CONFIG = `// What the team lets its coding agents do. After a change here, run \`perms init\`.
// To decide a path yourself, pin it: "pins": { "CHANGELOG.md": "allow", "billing/**": "deny" }
{
  "version": 1
}
`;

/** `agents` are all that perms knows. */
export function parseConfig(file: SourceFile, agents: readonly AgentInfo[]): Config {
  refuseLargeSettings(file);
  const ids = agents.map(({ id }) => id);
  const config = parseStoredFile(file, validate, undefined, { 'agents.*': ids, 'tests.*.agent': ids }) as Config;
  for (const key of ['allowAt', 'denyBelow'] as const) {
    const fault = fractionError(config.byCoverage?.[key]);
    if (!fault) continue;
    const offset = nodeAt(parseJson(file, 'jsonc').tree, ['byCoverage', key])?.offset ?? 0;
    throw errorAt(file, offset, `"byCoverage.${key}" ${fault}`);
  }
  for (const [list, texts] of Object.entries(config.commands ?? {}) as [string, string[]][]) {
    for (const [index, text] of texts.entries()) {
      const fault = commandError(text, list === 'wrappers', agents);
      if (!fault) continue;
      const offset = nodeAt(parseJson(file, 'jsonc').tree, ['commands', list])?.children?.[index]?.offset ?? 0;
      throw errorAt(file, offset, `an entry of "commands.${list}" ${fault}`);
    }
  }
  return config;
}

/** Each of these would give a rule that never matches, or one that matches every program. */
function commandError(text: string, isWrapper: boolean, agents: readonly AgentInfo[]): string | undefined {
  if (text.trim() === '') return 'is blank';
  const owner = agents.find(({ manifest }) => manifest.ruleSyntax?.test(text));
  if (owner) return `is a rule of ${owner.title}; give only the command inside its brackets`;
  if (/(?!\t)\p{Cc}/u.test(text)) return 'has a line break or another control character; give one command on one line';
  if (/[|&;<>`]|\$\(/.test(text)) return 'has a shell operator; give one command, with no pipe, list or redirect';
  if (/["'\\]/.test(text)) return 'has a quote or a backslash; put a * in place of that argument';
  if (/^\s*\*/.test(text)) return 'has to start with a program, not with *';
  return isWrapper && text.includes('*') ? 'takes no *; give only the words that stand before the command' : undefined;
}

/** Someone who writes 0.8 means 80%. Read as 0.8%, it would let nearly every file pass. */
export function fractionError(threshold: number | undefined): string | undefined {
  if (threshold === undefined || threshold <= 0 || threshold >= 1) return undefined;
  const percent = Number((threshold * 100).toPrecision(10));
  return `is a percentage; for ${percent}% give ${percent}`;
}

/** The config text that pins a path or pattern. */
export function pinLine(access: 'edit' | 'read', globs: readonly string[], verdict: Verdict): string {
  const pins = globs.map((glob) => `${JSON.stringify(glob)}: "${verdict}"`).join(', ');
  return `"${access === 'edit' ? 'pins' : 'readPins'}": { ${pins} }`;
}

/** The config's features, with each plain list expanded to `{ globs }`. */
export function configuredFeatures({ features = {} }: Config): [string, FeatureConfig][] {
  return Object.entries(features).map(([name, entry]) => [
    name,
    Array.isArray(entry) ? { globs: entry } : (entry as FeatureConfig),
  ]);
}

/** One person's config over the team's. The feature scope is their own, while the team's pins and gates win. */
export function mergeConfigs(team: Config, own: Config): Config {
  return {
    ...team,
    ...own,
    byFeature: own.byFeature,
    byCommits: own.byCommits,
    byCoverage: (own.byCoverage ?? team.byCoverage) && { ...team.byCoverage, ...own.byCoverage },
    features: { ...team.features, ...own.features },
    gates: { ...own.gates, ...team.gates },
    // The team's hook would otherwise go on answering from the team's scope.
    enforce: team.enforce || own.enforce,
    budget: (own.budget ?? team.budget) && { ...own.budget, ...team.budget },
    commands: Object.fromEntries(
      [...VERDICTS, 'wrappers' as const].map((list) => [
        list,
        [...(team.commands?.[list] ?? []), ...(own.commands?.[list] ?? [])],
      ]),
    ),
    pins: { ...own.pins, ...team.pins },
    readPins: { ...own.readPins, ...team.readPins },
  };
}
