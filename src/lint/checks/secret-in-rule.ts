import { isCommandRule } from '../../agents/codex/settings/command-rule.ts';
import { titleOf } from '../../agents/index.ts';
import { findCredentials } from '../../catalog/credentials.ts';
import type { AgentId, Rule } from '../../model/settings.ts';
import { hasFile } from '../../repo/listing.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { writtenRules } from '../claude-rules.ts';
import type { Project } from '../project.ts';

function* findingsIn(project: Project, agent: AgentId, rules: readonly Rule[]): Generator<Finding> {
  for (const rule of rules) {
    const [credential] = findCredentials(rule.text);
    if (!credential) continue;
    const isShared = hasFile(project.snapshot.files, rule.file.path);
    yield {
      agent,
      severity: 'warning',
      place: rule,
      rule,
      message: `this rule holds ${credential.what} in plain text, ${isShared ? 'in a file that git shares with every clone' : `where any program that ${titleOf(agent)} runs can read it`}`,
      help: `${isShared ? 'replace the credential if it is real, and ' : ''}pass it through the environment, not in the rule`,
      meant: rule.verdict === 'allow' ? [] : undefined,
      // The rule may hold the only copy.
      isRisky: true,
    };
  }
}

function* findings(project: Project): Generator<Finding> {
  yield* findingsIn(
    project,
    'claude',
    [...writtenRules(project)].map(({ rule }) => rule),
  );
  for (const subject of project.codex)
    yield* findingsIn(project, 'codex', subject.asMeant(new Map()).rules.filter(isCommandRule));
}

export const secretInRule: Check = {
  id: 'secret-in-rule',
  stage: 'text',
  summary: 'a credential saved in a rule',
  explanation:
    'Approving a command for good saves its whole text, with any password or token in it. The credential is masked in every output format. A warning.',
  example: claudeExample({ allow: ['Bash(PGPASSWORD=correct-horse-42 psql -l)'] }),
  run: findings,
};
