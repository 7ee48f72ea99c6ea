import { about, amended, isGenerated, named, ownRules } from '../../agents/shared/linting.ts';
import { secretFiles } from '../../facts/secret-files.ts';
import { type Decision, withoutLinks } from '../../model/agent.ts';
import type { Call } from '../../model/call.ts';
import { affectedKinds } from '../../model/changes.ts';
import type { Finding } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import { cachedFor, getOrCreate, uniqueBy } from '../../util/collections.ts';
import { isInside } from '../../util/paths.ts';
import { count } from '../../util/words.ts';
import { type Check, isAboutRepository, type LoadedProject } from '../project.ts';

const VERBS: Partial<Record<Call['kind'], string>> = { edit: 'edit', read: 'read', bash: 'run' };

/** A call that one agent is denied, with the other agent's decision to allow it. */
interface Gap {
  readonly call: Call;
  readonly open: Decision;
}

/** The files that git ignores, and the commands that any agent's denies were written for. */
const targetsOf = cachedFor(async ({ snapshot, sessions, linters }: LoadedProject) => {
  const ignored = new Set([
    ...(await snapshot.ignored()).filter((path) => !path.endsWith('/')),
    ...(await secretFiles(snapshot)).flatMap(({ path, isIgnored }) => (isIgnored ? path : [])),
  ]);
  const denied = sessions.flatMap((session) => linters.get(session.agent)?.commands?.denied(session) ?? []);
  return { ignored, commands: uniqueBy(denied, ({ target }) => target) };
});

function gapsByRule(strict: Session, loose: Session, calls: readonly Call[]): Map<Rule, Gap[]> {
  const gaps = new Map<Rule, Gap[]>();
  const own = new Set(ownRules(strict).filter(({ verdict }) => verdict === 'deny'));
  if (own.size === 0) return gaps;
  const decide = ({ agent, settings, context }: Session, call: Call): Decision =>
    agent.decide(settings, call, withoutLinks(context));
  // Deciding every file is slow, so only those that the denies may affect are tried.
  const denies = strict.settings.rules.filter(({ verdict }) => verdict === 'deny');
  const withoutDenies = amended(strict, new Map(denies.map((rule) => [rule, []])));
  const kindsAt = affectedKinds(strict.agent, withoutDenies.settings, strict.settings, withoutLinks(strict.context));
  for (const call of calls) {
    if (call.kind !== 'bash' && !kindsAt(call.target).some((kind) => kind === call.kind)) continue;
    // A deny rule may give an ask, as when Codex patches a hidden path.
    const { rule, verdict } = decide(strict, call);
    if (verdict === 'allow' || !rule || !own.has(rule)) continue;
    const open = decide(loose, call);
    if (open.verdict === 'allow' && !open.isConfined) getOrCreate(gaps, rule, () => []).push({ call, open });
  }
  return gaps;
}

function findingOf(
  strict: Session,
  loose: Session,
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
    severity: 'warning',
    ...about(rule),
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
  needsRepository: true,
  summary: 'a path or command that one agent is denied and the other may use unasked',
  explanation:
    'Where a repository has settings for both agents, a deny for one protects nothing while the other is free.',
  closing: 'A warning.',
  async *run(strict, linter, project) {
    for (const loose of project.sessions) {
      if (loose === strict || loose.folder !== strict.folder || ![strict, loose].every(isAboutRepository)) continue;
      const { ignored, commands } = await targetsOf(project);
      const paths = [...project.snapshot.files, ...ignored].filter((path) => isInside(strict.folder, path));
      const pathCalls = (['edit', 'read'] as const).flatMap((kind) => paths.map((target) => ({ kind, target })));
      for (const [rule, gaps] of gapsByRule(strict, loose, [...pathCalls, ...commands])) {
        if (linter.hidesExtraFiles && gaps[0]?.call.kind === 'read' && isGenerated(project, rule)) continue;
        yield findingOf(strict, loose, rule, gaps, ignored);
      }
    }
  },
};
