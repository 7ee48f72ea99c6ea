import { DECISIONS, type RulesFault, type RulesFile } from '../../agents/codex/settings/command-rule.ts';
import { bash } from '../../model/call.ts';
import { isLooser } from '../../model/verdict.ts';
import { uniqueBy } from '../../util/collections.ts';
import { count } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { decideLine } from '../command-rules.ts';
import type { Project } from '../project.ts';
import { firstLineOf, rulesFilesIn } from './command-rules.ts';
import type { CodexSubject } from './config-files.ts';

const SHAPE = `prefix_rule(pattern=["git", "push"], decision="${DECISIONS.ask}")`;
const WITNESS_TRIES = 20;

function faultFinding(subject: CodexSubject, file: RulesFile, { kind, range, message, mend }: RulesFault): Finding {
  const gates = subject.settings.ruleFiles.flatMap(({ rules }) => rules).filter(({ verdict }) => verdict !== 'allow');
  const lost = gates
    .slice(0, WITNESS_TRIES)
    .map(({ pattern, verdict }) => ({ line: firstLineOf(pattern), verdict }))
    .find(({ line, verdict }) => !line.includes("'") && isLooser(decideLine(subject, line).verdict, verdict));
  const meant = mend?.[0]?.text;
  const repair = meant === '' ? 'remove it' : meant?.trim() ? `use ${meant}` : 'use spaces';
  return {
    agent: 'codex',
    severity: 'error',
    place: { file, range },
    message: `Codex drops every rule of every .rules file${kind === 'syntax' ? ', because of' : ', because'} ${message}`,
    label:
      lost &&
      `${count(gates.length, 'forbidden or prompt rule')} lost: \`${lost.line}\` is no longer ${lost.verdict === 'deny' ? 'refused' : 'asked about'}`,
    help: mend ? repair : `correct it; a rule reads ${SHAPE}`,
    witness: lost && bash(lost.line),
    edits: mend,
  };
}

function* faultsOfKind({ codex }: Project, kind: RulesFault['kind']): Generator<Finding> {
  for (const subject of codex) {
    for (const file of rulesFilesIn(subject)) {
      for (const fault of uniqueBy(file.faults, ({ range }) => range.offset))
        if (fault.kind === kind) yield faultFinding(subject, file, fault);
    }
  }
}

export function starlarkSyntaxFindings(project: Project): Iterable<Finding> {
  return faultsOfKind(project, 'syntax');
}

export function* malformedCodexRules(project: Project): Generator<Finding> {
  yield* faultsOfKind(project, 'value');
  for (const file of project.codex.flatMap(rulesFilesIn)) {
    const [first] = file.unanalysed;
    if (!first) continue;
    yield {
      agent: 'codex',
      severity: 'info',
      place: { file, range: first.range },
      message: `${first.message}, so the rules that it makes are not checked, and no verdict on a command is certain`,
      label: file.unanalysed.length > 1 ? `the first of ${file.unanalysed.length} such places` : undefined,
      help: 'write the rules with literals, variables, loops and comprehensions, or try them with `codex execpolicy check`',
    };
  }
}
