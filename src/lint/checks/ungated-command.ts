import { commandPattern, commandStart } from '../../agents/claude/settings/rule.ts';
import { type Category, RISKY_COMMANDS } from '../../catalog/risky-commands.ts';
import { programOf } from '../../facts/tasks/classify.ts';
import { follow, listTasks, type TracedRisk } from '../../facts/tasks/index.ts';
import type { Place, Rule } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { exampleOf } from '../../patterns/wildcard.ts';
import { onlyClearsOutput } from '../../policy/commands/hazards.ts';
import { commandLine } from '../../shell/word.ts';
import { getOrCreate, uniqueBy } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { allowedStems, networkSetting } from '../codex/ungated-command.ts';
import type { Project } from '../project.ts';
import type { Subject } from '../subject.ts';

const GATED: readonly Category[] = ['deploy', 'publish', 'migrate'];
const KNOWN = RISKY_COMMANDS.filter(({ category, optional }) => GATED.includes(category) && !optional).map(
  ({ example }) => example,
);

interface Opening {
  readonly line: string;
  readonly risk: TracedRisk;
}

interface Allowance {
  readonly subject: Subject;
  /** The command lines that its allow rules spell out, their wildcards left empty. */
  readonly stems: readonly string[];
  /** Every command that they allow starts with one of these. */
  readonly starts: readonly string[];
  /** The setting that lets a command out with no rule. */
  readonly setting?: Place | undefined;
}

function allowancesOf({ claude, codex }: Project): Allowance[] {
  return [
    ...claude.map((subject) => {
      const patterns = subject.rules
        .filter(({ tool, verdict }) => tool === 'Bash' && verdict === 'allow')
        .map(({ content }) => commandPattern(content ?? '*'));
      const stems = patterns.flatMap(({ forms }) => forms.map((form) => exampleOf(form, '').trim()));
      return { subject, stems, starts: patterns.map(commandStart) };
    }),
    ...codex.map((subject) => ({
      subject,
      stems: allowedStems(subject),
      starts: [''],
      setting: networkSetting(subject),
    })),
  ];
}

/** `npx prisma migrate deploy` and its siblings, for `npx prisma` or `npx prisma migrate`. */
function completionsOf(stem: string): string[] {
  const written = stem.split(' ').map(programOf);
  const family = KNOWN.filter(([program]) => written.includes(program as string));
  // `gh release create` can no longer become `gh release upload`.
  const chosen = family.find((words) => words.every((word) => written.includes(word))) ?? [];
  return family
    .filter((words) => chosen.every((word) => words.includes(word)))
    .map((words) => [stem, ...words.filter((word) => !written.includes(word))].join(' '));
}

async function openingsOf(
  snapshot: Snapshot,
  { subject, stems, starts, setting }: Allowance,
): Promise<Map<Place, Opening[]>> {
  const openings = new Map<Place, Opening[]>();
  const own = new Set(subject.rules);
  // A lesser risk counts only where a task takes it past a rule, as when `test` comes to run `git push`.
  const passesRule = (risk: TracedRisk): boolean =>
    risk.chain.length > 0 &&
    !onlyClearsOutput(risk) &&
    (subject.decide({ kind: 'bash', target: commandLine(risk.argv) }).rule?.verdict ?? 'allow') !== 'allow';
  const riskOf = async (line: string): Promise<TracedRisk | undefined> => {
    const { risks } = await follow(snapshot, line, subject.folder);
    return risks.find(({ category }) => GATED.includes(category)) ?? risks.find(passesRule);
  };
  async function consider(lines: readonly string[], otherwise?: Place): Promise<void> {
    const found = new Set<Place>();
    for (const line of lines) {
      const risk = await riskOf(line);
      if (!risk) continue;
      const { verdict, isConfined } = subject.decide({ kind: 'bash', target: line });
      if (verdict !== 'allow' || isConfined) continue;
      // In `cd web && make deploy`, a rule for the `cd` is not to blame.
      const { rule } = subject.decide({ kind: 'bash', target: line.replace(/^cd (\S+|'.*') && /, '') });
      const cause = rule ?? otherwise;
      if (!cause || (rule && !own.has(rule)) || found.has(cause)) continue;
      found.add(cause);
      getOrCreate(openings, cause, () => []).push({ line, risk });
    }
  }
  for (const { invocations } of await listTasks(snapshot, subject.folder)) {
    if (!invocations.some((line) => starts.some((start) => line.includes(start)))) continue;
    if (await riskOf(invocations[0] as string)) await consider(invocations, setting);
  }
  const known = KNOWN.map(commandLine).filter((line) => starts.some((start) => line.startsWith(start)));
  for (const line of new Set([...stems, ...stems.flatMap(completionsOf), ...known])) {
    await consider([line]);
  }
  return openings;
}

function findingOf(subject: Subject, place: Place, openings: readonly Opening[]): Finding {
  const rule = subject.rules.find((each) => each === place);
  const gating = subject.agent.id === 'codex' ? 'a prompt' : 'an ask';
  const gateOf = ({ risk }: Opening): Rule | undefined => {
    const decision = subject.decide({ kind: 'bash', target: commandLine(risk.argv) });
    return risk.chain.length > 0 && decision.verdict !== 'allow' ? decision.rule : undefined;
  };
  const opening = openings.find(gateOf) ?? (openings[0] as Opening);
  const { line, risk } = opening;
  const gate = gateOf(opening);
  const links = risk.chain.map(({ name, file }) => (name === file ? file : `${name} (${file})`));
  const others = uniqueBy(openings, (each) => each.line).filter((each) => each.line !== line);
  const also =
    others.length > 0
      ? `; ${rule ? 'the rule' : 'this setting'} also allows ${sample(
          others.map((each) => `\`${each.line}\``),
          2,
        )}`
      : '';
  return {
    agent: subject.agent.id,
    severity: gate ? 'error' : 'warning',
    place,
    rule,
    message: `${subject.agent.title} runs \`${line}\` with no prompt, which ${risk.command.does}${gate ? ` in spite of ${gate.text}` : ''}`,
    // Only the catalog's words are shown, since a script's arguments may hold a secret.
    label: links.length > 0 ? [...links, risk.command.words.join(' ')].join(' → ') : undefined,
    help: `add ${gating} rule for that command, or ${rule ? 'allow only the harmless ones' : 'keep commands in a sandbox with no network'}${also}`,
    witness: { kind: 'bash', target: line },
  };
}

export const ungatedCommand: Check = {
  id: 'ungated-command',
  stage: 'effect',
  summary: 'a deploy, publish or migration that runs with no prompt',
  explanation:
    'A rule sees only the command that the agent types, not what that command runs. This check follows package scripts, Make, just, Task, mise and Composer recipes, shell scripts, and literal commands in the exec calls of JavaScript and Python files, on every branch. An error where that gets round an ask or deny rule for the command that it reaches; otherwise a warning. A task that deletes, sends or installs counts only where it gets round such a rule. In Codex the cause may also be a setting that gives commands the network; a command that stays in a sandbox with no network is no finding.',
  example: claudeExample(
    { allow: ['Bash(npm run check)'] },
    { 'package.json': { scripts: { check: 'tsc && npm run db', db: 'prisma migrate deploy' } } },
  ),
  async run(project): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const allowance of allowancesOf(project)) {
      if (allowance.stems.length === 0 && !allowance.setting) continue;
      for (const [place, openings] of await openingsOf(project.snapshot, allowance)) {
        findings.push(findingOf(allowance.subject, place, openings));
      }
    }
    return findings;
  },
};
