import { about, asIfLoaded, ownRules } from '../../agents/shared/linting.ts';
import { findCredentials } from '../../catalog/credentials.ts';
import { hasFile } from '../../repo/listing.ts';
import type { Check } from '../project.ts';

export const secretInRule: Check = {
  id: 'secret-in-rule',
  stage: 'text',
  summary: 'a credential saved in a rule',
  explanation:
    'Approving a command for good saves its whole text, with any password or token in it. The credential is masked in every output format. A warning.',
  *run(written, linter, { snapshot }) {
    const session = asIfLoaded(written);
    for (const rule of linter.rulesToScan?.(session) ?? ownRules(session)) {
      const [credential] = findCredentials(rule.text);
      if (!credential) continue;
      const isShared = hasFile(snapshot.files, rule.file.path);
      yield {
        ...about(rule),
        severity: 'warning',
        message: `this rule holds ${credential.what} in plain text, ${isShared ? 'in a file that git shares with every clone' : `where any program that ${session.agent.title} runs can read it`}`,
        help: `${isShared ? 'replace the credential if it is real, and ' : ''}pass it through the environment, not in the rule`,
        replacement: rule.verdict === 'allow' ? [] : undefined,
        // The rule may be the only copy of the credential.
        isRisky: true,
      };
    }
  },
};
