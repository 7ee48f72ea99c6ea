import type { Scope, SourceFile } from '../../../model/settings.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { parsePlainCalls } from './plain-calls.ts';
import type { RulesFile } from './rule.ts';
import { runRules } from './run.ts';

export async function readRulesFile(source: SourceFile, scope: Scope): Promise<RulesFile> {
  refuseLargeSettings(source);
  // The grammar is slow to load.
  return runRules(source, scope, parsePlainCalls(source.text) ?? (await import('./syntax.ts')).parseStarlark(source));
}
