import { type CommandRule, commandsOf } from '../../agents/codex/settings/command-rule.ts';
import { secretFiles } from '../../facts/secret-files.ts';
import { type Decision, withoutLinks } from '../../model/agent.ts';
import type { Call } from '../../model/call.ts';
import { affectedKinds } from '../../model/changes.ts';
import type { Rule } from '../../model/settings.ts';
import { commandLine } from '../../shell/word.ts';
import { getOrCreate, uniqueBy } from '../../util/collections.ts';
import { isInside } from '../../util/paths.ts';
import { count } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { isGenerated } from '../fix.ts';
import { callsFor, named } from '../overlap.ts';
import type { Project } from '../project.ts';
import type { Subject } from '../subject.ts';

const VERBS: Partial<Record<Call['kind'], string>> = { edit: 'edit', read: 'read', bash: 'run' };

interface Gap {
  readonly call: Call;
  readonly open: Decision;
}

const MOST_CHOICES = 50;

function commandCalls({ pattern }: CommandRule): Call[] {
  const calls: Call[] = [];
  for (const words of commandsOf(pattern)) {
    if (calls.push({ kind: 'bash', target: commandLine(words) }) === MOST_CHOICES) break;
  }
  return calls;
}

/** The commands that either agent's denies were written for. */
function deniedCommands({ claude, codex }: Project): Call[] {
  const calls = [
    ...claude.flatMap((subject) =>
      subject.rules
        .filter(({ tool, verdict }) => tool === 'Bash' && verdict === 'deny')
        .flatMap((rule) => callsFor(subject, rule).slice(0, 1)),
    ),
    ...codex.flatMap((subject) =>
      subject.settings.commandRules.filter(({ verdict }) => verdict === 'deny').flatMap(commandCalls),
    ),
  ];
  return uniqueBy(calls, ({ target }) => target);
}

function gapsByRule(strict: Subject, loose: Subject, calls: readonly Call[]): Map<Rule, Gap[]> {
  const gaps = new Map<Rule, Gap[]>();
  const own = new Set(strict.rules.filter(({ verdict }) => verdict === 'deny'));
  if (own.size === 0) return gaps;
  const decide = ({ agent, settings, context }: Subject, call: Call): Decision =>
    agent.decide(settings, call, withoutLinks(context));
  const denies = strict.settings.rules.filter(({ verdict }) => verdict === 'deny');
  const undenied = strict.agent.amend(strict.settings, new Map(denies.map((rule) => [rule, []])));
  const kindsAt = affectedKinds(strict.agent, undenied, strict.settings, withoutLinks(strict.context));
  for (const call of calls) {
    if (call.kind !== 'bash' && !kindsAt(call.target).some((kind) => kind === call.kind)) continue;
    // Codex asks about a patch to a hidden path, but its rule is a deny all the same.
    const { rule, verdict } = decide(strict, call);
    if (verdict === 'allow' || !rule || !own.has(rule)) continue;
    const open = decide(loose, call);
    if (open.verdict === 'allow' && !open.isConfined) getOrCreate(gaps, rule, () => []).push({ call, open });
  }
  return gaps;
}

function findingOf(
  strict: Subject,
  loose: Subject,
  rule: Rule,
  gaps: readonly Gap[],
  ignored: ReadonlySet<string>,
): Finding {
  const [{ call, open }] = gaps as [Gap];
  const others = new Set(gaps.map((gap) => gap.call.target)).size - 1;
  const shown = call.kind === 'bash' ? `\`${call.target}\`` : call.target;
  const more = others > 0 ? ` and ${count(others, call.kind === 'bash' ? 'more command' : 'more file')}` : '';
  const key = { edit: 'pins', read: 'readPins' }[call.kind as string];
  return {
    agent: strict.agent.id,
    severity: 'warning',
    place: rule,
    rule,
    message: `${strict.agent.title} is denied ${shown}${more}, which ${loose.agent.title} may ${VERBS[call.kind]} unasked`,
    label: open.rule ? `allowed there by ${named(open.rule)}` : `there, ${open.reason}`,
    help: `deny it to ${loose.agent.title} too${key ? `; "${key}" in .perms/config.jsonc and \`perms init --agent all\` do that for both` : ''}`,
    witness: call,
    isLocal: rule.file.scope === 'local' || gaps.every((gap) => ignored.has(gap.call.target)),
  };
}

export const agentMismatch: Check = {
  id: 'agent-mismatch',
  stage: 'effect',
  summary: 'a path or command that one agent is denied and the other may use unasked',
  explanation:
    'Where a repository has settings for both agents, a deny for one protects nothing while the other is free. A command that stays inside a sandbox with no network does not count, and nor does a file that `perms init` had to hide from Codex for want of exceptions. A warning.',
  example: claudeExample(
    { deny: ['Edit(/billing/**)'] },
    { '.codex/config.toml': 'sandbox_mode = "workspace-write"\n', 'billing/charge.ts': '' },
  ),
  async run(project): Promise<Finding[]> {
    if (project.claude.length === 0 || project.codex.length === 0) return [];
    const { snapshot } = project;
    const ignored = new Set([
      ...(await snapshot.ignored()).filter((path) => !path.endsWith('/')),
      ...(await secretFiles(snapshot)).flatMap(({ path, isIgnored }) => (isIgnored ? path : [])),
    ]);
    const commands = deniedCommands(project);
    return project.claude.flatMap((claude) => {
      const codex = project.codex.find(({ folder }) => folder === claude.folder);
      if (!codex?.isOfRepository || !claude.isOfRepository) return [];
      const paths = [...snapshot.files, ...ignored].filter((path) => isInside(claude.folder, path));
      const calls = [
        ...(['edit', 'read'] as const).flatMap((kind) => paths.map((target) => ({ kind, target }))),
        ...commands,
      ];
      const pairs: [Subject, Subject][] = [
        [claude, codex],
        [codex, claude],
      ];
      return pairs.flatMap(([strict, loose]) =>
        [...gapsByRule(strict, loose, calls)]
          .filter(([rule, gaps]) => strict === claude || !isGenerated(project, rule) || gaps[0]?.call.kind !== 'read')
          .map(([rule, gaps]) => findingOf(strict, loose, rule, gaps, ignored)),
      );
    });
  },
};
