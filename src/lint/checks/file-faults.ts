// Four checks, each of which reports one kind of fault that keeps a settings file from loading.

import { ownFiles } from '../../agents/shared/linting.ts';
import type { Finding, Linter } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Check } from '../project.ts';

const CHECK_OF_KIND = { syntax: 'invalid-syntax', value: 'invalid-setting' } as const;

function faultCheck(id: string, summary: string): Check {
  function* run(session: Session, linter: Linter): Generator<Finding> {
    for (const file of ownFiles(session)) {
      for (const fault of file.faults) {
        if (id !== (linter.checkOfFault ? linter.checkOfFault(file, fault) : CHECK_OF_KIND[fault.kind])) continue;
        const wording = linter.describeFault?.(session, file, fault) ?? {
          message: `${session.agent.title} does not load this file: ${fault.message}`,
          help: 'correct it: until then nothing in the file is in force',
        };
        yield { severity: 'error', place: { file, range: fault.range }, ...wording };
      }
    }
  }
  return { id, stage: 'text', summary, run };
}

export const invalidSyntax = faultCheck('invalid-syntax', 'a settings file that the agent cannot parse');
export const invalidSetting = faultCheck(
  'invalid-setting',
  'a value that makes the agent drop the whole file, or refuse to start',
);
export const duplicateKey = faultCheck(
  'duplicate-key',
  'a list or value that a later key of the same name silently replaces',
);
export const malformedRule = faultCheck('malformed-rule', 'a rule that the agent cannot read');
