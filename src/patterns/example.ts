import type { Call } from '../model/call.ts';
import type { Rule } from '../model/settings.ts';

/** The name given to a file that does not exist yet. */
export const NEW_FILE = 'new-file.txt';

/** Calls that a rule is written about, whether or not it holds. The most natural comes first. */
export interface RuleExamples {
  readonly rule: Rule;
  /** Empty where no call can be made from the rule. */
  readonly calls: readonly Call[];
}
