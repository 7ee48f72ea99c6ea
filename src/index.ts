// The library. lib/index.js loads its bundle, and lib/index.d.ts declares it.
import { withoutSecrets } from './catalog/credentials.ts';
import type { DiffOptions, DiffResult, ExplainOptions, ExplainResult, LintOptions, LintResult } from './model/api.d.ts';
import { PermsError } from './util/errors.ts';

/** Gives what the command line would print: the result as JSON has it, or an error with no credential in it. */
async function published<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return JSON.parse(JSON.stringify(await work));
  } catch (error) {
    if (error instanceof PermsError) throw new PermsError(withoutSecrets(error.message), withoutSecrets(error.help));
    throw error instanceof Error
      ? Object.assign(error, withoutSecrets({ message: error.message, stack: error.stack }))
      : error;
  }
}

export async function lint(options?: LintOptions): Promise<LintResult> {
  return published((await import('./commands/lint/index.ts')).lint(options));
}

export async function explain(options: ExplainOptions): Promise<ExplainResult> {
  if (!Array.isArray(options?.calls))
    throw new PermsError('explain needs a list of calls', "give { calls: [{ edit: 'src/a.ts' }] }");
  return published((await import('./commands/explain/index.ts')).explain(options));
}

export async function diff(options?: DiffOptions): Promise<DiffResult> {
  return published((await import('./commands/diff/index.ts')).diff(options));
}
