import { decideLine, ownRules } from '../../agents/shared/linting.ts';
import { type Category, type RiskyCommand, riskyCommands, riskyCommandsOf } from '../../catalog/risky-commands.ts';
import { programOf } from '../../facts/tasks/classify.ts';
import { follow, listTasks, type TracedRisk } from '../../facts/tasks/index.ts';
import type { AllowedCommands, Finding } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Place, Rule } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { onlyClearsOutput } from '../../policy/commands/hazards.ts';
import { commandLine } from '../../shell/word.ts';
import { getOrCreate, uniqueBy } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import type { Check } from '../project.ts';

const GATED_CATEGORIES: readonly Category[] = ['deploy', 'publish', 'migrate'];

function examplesAmong(commands: readonly RiskyCommand[]): (readonly string[])[] {
  return commands
    .filter(({ category, optional }) => GATED_CATEGORIES.includes(category) && !optional)
    .map(({ example }) => example);
}

/** A command line that runs with no prompt, and the risky command that it leads to. */
interface Ungated {
  readonly line: string;
  readonly risk: TracedRisk;
}

/** The risky commands that start like `stem`: `npx prisma` gives `npx prisma migrate deploy` and its siblings. */
function completionsOf(stem: string): string[] {
  const written = stem.split(' ').map(programOf);
  const family = examplesAmong([...new Set(written)].flatMap(riskyCommandsOf));
  // A stem that is already complete, such as `gh release create`, is not extended to `gh release upload`.
  const chosen = family.find((words) => words.every((word) => written.includes(word))) ?? [];
  return family
    .filter((words) => chosen.every((word) => words.includes(word)))
    .map((words) => [stem, ...words.filter((word) => !written.includes(word))].join(' '));
}

/** The ungated command lines, by the rule or setting that allows them. */
async function findUngated(
  snapshot: Snapshot,
  session: Session,
  { stems, starts, setting }: AllowedCommands,
): Promise<Map<Place, Ungated[]>> {
  const ungated = new Map<Place, Ungated[]>();
  const own = new Set(ownRules(session));
  // A lesser risk counts only where a task hides it from a gate, as when the `test` script runs `git push`.
  const bypassesGate = (risk: TracedRisk): boolean =>
    risk.chain.length > 0 &&
    !onlyClearsOutput(risk) &&
    (decideLine(session, commandLine(risk.argv)).rule?.verdict ?? 'allow') !== 'allow';
  const riskOf = async (line: string): Promise<TracedRisk | undefined> => {
    const { risks } = await follow(snapshot, line, session.folder);
    return risks.find(({ category }) => GATED_CATEGORIES.includes(category)) ?? risks.find(bypassesGate);
  };
  async function consider(lines: readonly string[], fallbackCause?: Place): Promise<void> {
    const found = new Set<Place>();
    for (const line of lines) {
      const risk = await riskOf(line);
      if (!risk) continue;
      const { verdict, isConfined } = decideLine(session, line);
      if (verdict !== 'allow' || isConfined) continue;
      // In `cd web && make deploy`, a rule for the `cd` is not to blame.
      const { rule } = decideLine(session, line.replace(/^cd (\S+|'.*') && /, ''));
      const cause = rule ?? fallbackCause;
      if (!cause || (rule && !own.has(rule)) || found.has(cause)) continue;
      found.add(cause);
      getOrCreate(ungated, cause, () => []).push({ line, risk });
    }
  }
  for (const { invocations } of await listTasks(snapshot, session.folder)) {
    if (!invocations.some((line) => starts.some((start) => line.includes(start)))) continue;
    if (await riskOf(invocations[0] as string)) await consider(invocations, setting);
  }
  // A start with no whole word in it may be that of any program.
  const programs = [...new Set(starts.map((start) => /^\S+(?= )/.exec(start)?.[0]))];
  const candidates = programs.includes(undefined)
    ? riskyCommands()
    : programs.flatMap((each = '') => riskyCommandsOf(each));
  const known = examplesAmong(candidates)
    .map(commandLine)
    .filter((line) => starts.some((start) => line.startsWith(start)));
  for (const line of new Set([...stems, ...stems.flatMap(completionsOf), ...known])) {
    await consider([line]);
  }
  return ungated;
}

function findingOf(session: Session, place: Place, ungated: readonly Ungated[], askName: string): Finding {
  const rule = ownRules(session).find((each) => each === place);
  const askWithArticle = `${/^[aeiou]/.test(askName) ? 'an' : 'a'} ${askName}`;
  const gateOf = ({ risk }: Ungated): Rule | undefined => {
    const decision = decideLine(session, commandLine(risk.argv));
    return risk.chain.length > 0 && decision.verdict !== 'allow' ? decision.rule : undefined;
  };
  const shown = ungated.find(gateOf) ?? (ungated[0] as Ungated);
  const { line, risk } = shown;
  const gate = gateOf(shown);
  const links = risk.chain.map(({ name, file }) => (name === file ? file : `${name} (${file})`));
  const others = uniqueBy(ungated, (each) => each.line).filter((each) => each.line !== line);
  const lines = others.map((each) => `\`${each.line}\``);
  const also = others.length > 0 ? `; ${rule ? 'the rule' : 'this setting'} also allows ${sample(lines, 2)}` : '';
  return {
    severity: gate ? 'error' : 'warning',
    place,
    rule,
    message: `${session.agent.title} runs \`${line}\` with no prompt, which ${risk.command.does}${gate ? ` in spite of ${gate.text}` : ''}`,
    // Only the catalog's words are shown, since a script's arguments may contain a secret.
    label: links.length > 0 ? [...links, risk.command.words.join(' ')].join(' → ') : undefined,
    help: `add ${askWithArticle} rule for that command, or ${rule ? 'allow only the harmless ones' : 'keep commands in a sandbox with no network'}${also}`,
    witness: { kind: 'bash', target: line },
  };
}

export const ungatedCommand: Check = {
  id: 'ungated-command',
  stage: 'effect',
  summary: 'a deploy, publish or migration that runs with no prompt',
  explanation:
    'A rule sees only the command that the agent types, not what that command runs. This check follows package scripts, Make, just, Task, mise and Composer recipes, shell scripts, and literal commands in the exec calls of JavaScript and Python files, on every branch. An error where that gets round an ask or deny rule for the command that it reaches; otherwise a warning. A task that deletes, sends or installs counts only where it gets round such a rule.',
  async *run(session, { commands, verdictNames }, { snapshot }) {
    const allowed = commands?.allowed(session) ?? { stems: [], starts: [''] };
    if (commands && allowed.stems.length === 0 && !allowed.setting) return;
    for (const [place, ungated] of await findUngated(snapshot, session, allowed)) {
      yield findingOf(session, place, ungated, verdictNames?.ask ?? 'ask');
    }
  },
};
