// `perms report`: works out every verdict that the page shows.
import { AGENTS, type AgentChoice, chooseAgents } from '../../agents/index.ts';
import { withoutSecrets } from '../../catalog/credentials.ts';
import { riskyCommands } from '../../catalog/risky-commands.ts';
import { fileKinds } from '../../facts/file-kind.ts';
import { follow, listTasks } from '../../facts/tasks/index.ts';
import type { CommonOptions, DiffResult, RuleJson } from '../../model/api.d.ts';
import type { Call } from '../../model/call.ts';
import { ruleJson } from '../../model/entry.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { VERDICTS } from '../../model/verdict.ts';
import { exampleOf } from '../../patterns/wildcard.ts';
import { ownCommands } from '../../policy/commands/own.ts';
import { diskSize } from '../../repo/disk.ts';
import { hasFolder } from '../../repo/listing.ts';
import { withoutIgnored, workingTree } from '../../repo/working-tree.ts';
import type {
  Access,
  CommandRules,
  ReportCommand,
  ReportData,
  ReportReview,
  Ruling,
  Rulings,
} from '../../review/report/types.ts';
import { configOf, entryOf, type Side, sessionsOf, sideOf } from '../../review/side.ts';
import { examplesOf } from '../../review/tests/probes.ts';
import { commandLine } from '../../shell/word.ts';
import { cachedFor, getOrCreate, uniqueBy } from '../../util/collections.ts';
import { nameOf, resolvePath } from '../../util/paths.ts';
import { percent } from '../../util/words.ts';
import { diffOfSides, openSides } from '../diff/index.ts';
import { type Lift, liftLine, pathLift } from '../explain/lift.ts';
import { refusalText } from '../shared/decisions.ts';
import { openWorkspace, userPath } from '../shared/workspace.ts';
import { stepsFor } from './steps.ts';

interface ReportOptions extends CommonOptions {
  /** Also show what changed since the merge base with this ref. */
  readonly base?: string | undefined;
  readonly agent?: AgentChoice | undefined;
  /** Where the report will go. An earlier one there is left out of it. */
  readonly output?: string | undefined;
}

/** The path is cut out, so that the files under one rule still share a ruling. */
function liftOf({ lift, permanent }: Lift, beaten: RuleJson[], { target }: Call): Ruling['lift'] {
  const line = liftLine({ lift, permanent, beaten });
  if (line === undefined || lift === undefined) return line === undefined ? undefined : { before: line, after: '' };
  const start = line.indexOf(lift);
  return {
    before: line.slice(0, start),
    pin: lift.split(JSON.stringify(target)),
    after: line.slice(start + lift.length),
  };
}

/** Keeps each distinct ruling once. A decider gives each session's ruling on a call, as an index into `rulings`. */
class RulingTable {
  readonly rulings: Ruling[] = [];
  private readonly indexes = new Map<string, number>();

  deciderFor(sessions: readonly Session[], side: Side): (call: Call) => Rulings {
    const describe = cachedFor((rule: Rule) => ruleJson(rule, side.lock?.entries ?? []));
    return (call) =>
      sessions.map((session) => {
        const decision = session.decide(call);
        const { verdict, certain, reason, isConfined, rule, beaten = [] } = decision;
        const lift = liftOf(pathLift(entryOf(side, rule), call, decision), beaten.map(describe), call);
        return this.indexOf({ verdict, certain, reason, isConfined, rule: rule && describe(rule), lift });
      });
  }

  indexOf(ruling: Ruling): number {
    return getOrCreate(this.indexes, JSON.stringify(ruling), () => this.rulings.push(ruling) - 1);
  }
}

function accessTo(target: string, ask: (call: Call) => Rulings): Record<Access, Rulings> {
  return {
    edit: ask({ kind: 'edit', target }),
    read: ask({ kind: 'read', target }),
    script: ask({ kind: 'script', target }),
  };
}

function caveatsOf(session: Session): string[] {
  const { agent } = session;
  const { refusal, files } = session.settings;
  if (refusal) return [refusalText(agent, refusal)];
  if (files.length > 0) return session.caveats();
  return [`${agent.title} has no settings here, so these are its defaults. \`perms init\` writes some.`];
}

/** A command for each rule. Generated gates are left out, since the catalog has better examples of them. */
function exampleCommands(session: Session, side: Side): string[] {
  return examplesOf(session)
    .filter(({ rule }) => entryOf(side, rule)?.origin !== 'gate')
    .flatMap(({ calls: [call] }) => (call?.kind === 'bash' ? call.target : []));
}

function commandRulesOf(session: Session, side: Side, table: RulingTable): CommandRules {
  const rules = examplesOf(session)
    .filter(({ rule, calls }) => calls[0]?.kind === 'bash' && session.settings.rules.includes(rule))
    .sort((a, b) => VERDICTS.indexOf(b.rule.verdict) - VERDICTS.indexOf(a.rule.verdict))
    .map(({ rule, calls, commandForms }) => {
      // A setting can change what a rule does, as when prompts are refused.
      const decided = session.decide(calls[0] as Call);
      const { verdict, isConfined } = decided.rule === rule ? decided : { verdict: rule.verdict, isConfined: false };
      const ruling = { verdict, isConfined, certain: true, reason: 'the strictest rule that matches' };
      return {
        forms: (commandForms?.() ?? []).map((form) => exampleOf(form, '\0').split('\0')),
        ruling: table.indexOf({ ...ruling, rule: ruleJson(rule, side.lock?.entries ?? []) }),
      };
    });
  return { rules, otherwise: table.deciderFor([session], side)({ kind: 'bash', target: 'other-command' })[0] ?? 0 };
}

type Listed = Omit<ReportCommand, 'rulings'>;

/** The repository's tasks, the risky commands that a rule decides, and `examples` of the other rules. */
async function commandsToShow(
  snapshot: Snapshot,
  examples: readonly string[],
  hasRule: (line: string) => boolean,
): Promise<Listed[]> {
  const described = async (line: string, group: Listed['group']): Promise<Listed> => {
    const effects = new Set((await follow(snapshot, line)).risks.map(({ command }) => command.does));
    return { line, group, does: [...effects].join('; ') || undefined };
  };
  const commands: Listed[] = [];
  for (const [line] of (await listTasks(snapshot)).map(({ invocations }) => invocations)) {
    if (line) commands.push(await described(line, 'task'));
  }
  for (const { example, does } of riskyCommands()) {
    const line = commandLine(example);
    if (hasRule(line)) commands.push({ line, group: 'risky', does });
  }
  for (const { words, reason } of ownCommands([]).filter(({ verdict }) => verdict !== 'allow')) {
    const line = commandLine(words);
    if (hasRule(line)) commands.push({ line, group: 'risky', does: reason.evidence });
  }
  for (const line of examples) commands.push(await described(line, 'rule'));
  return uniqueBy(commands, ({ line }) => line);
}

function reviewOf(diff: DiffResult, own: string | undefined): ReportReview {
  const { base, changes, outOfScope, unmeasured, deletedTests } = diff;
  const pathsOf = (files: readonly { path: string }[]): string[] =>
    files.map(({ path }) => path).filter((path) => path !== own);
  const concerns = [
    { title: 'Changed outside the scope that the base allowed', paths: pathsOf(outOfScope) },
    { title: 'New, unmeasured, and allowed on the coverage of others', paths: pathsOf(unmeasured) },
    { title: 'Deleted tests', paths: deletedTests },
  ];
  return { ...base, changes, concerns: concerns.filter(({ paths }) => paths.length > 0) };
}

export async function report(options: ReportOptions = {}): Promise<ReportData> {
  const sides = options.base === undefined ? undefined : await openSides({ cwd: options.cwd, base: options.base });
  const workspace =
    sides?.workspace ?? (await openWorkspace(options, async (...where) => withoutIgnored(await workingTree(...where))));
  const { snapshot } = workspace;
  const head = sides?.head ?? (await sideOf(snapshot, workspace.context));
  // An agent whose settings the change deletes is still shown.
  const chosen = [snapshot, sides?.base.snapshot ?? snapshot].flatMap((each) => chooseAgents(options.agent, each));
  const agents = AGENTS.filter((agent) => chosen.includes(agent));
  const sessions = await sessionsOf(agents, head);
  const table = new RulingTable();
  const ask = table.deciderFor(sessions, head);
  const askBase = sides && table.deciderFor(await sessionsOf(agents, sides.base), sides.base);

  const own = options.output && userPath(workspace, options.output);
  const kindOf = await fileKinds(snapshot);
  // Git still lists a file that a folder has replaced.
  const paths = snapshot.files.filter((path) => path !== own && !hasFolder(snapshot.files, path));
  const files = paths.map((path, index) => {
    if (index % 1000 === 0) options.onProgress?.(`Judging files: ${percent(index, paths.length)}%`);
    return {
      path,
      bytes: diskSize(resolvePath(snapshot.root, path)),
      kind: kindOf(path),
      coverage: head.lock?.coverage?.get(path),
      ...accessTo(path, ask),
      before: askBase && accessTo(path, askBase),
    };
  });
  const hasRule = (target: string): boolean =>
    sessions.some((session) => session.decide({ kind: 'bash', target }).rule);
  const examples = sessions.flatMap((session) => exampleCommands(session, head));
  const commands = (await commandsToShow(snapshot, examples, hasRule)).map((command) => ({
    ...command,
    rulings: ask({ kind: 'bash', target: command.line }),
  }));
  const diff = sides && (await diffOfSides(sides));
  const review = diff && reviewOf(diff, own);
  const { thresholds, fault } = await configOf(head);
  const steps = fault ? undefined : await stepsFor(workspace, head, options);
  const notes = [
    ...(sides?.base.notes ?? []),
    ...head.notes,
    ...sessions.flatMap(caveatsOf),
    ...(diff?.notes ?? []),
    ...(steps?.notes ?? []),
    ...(fault ? [`${fault}. Coverage is shown against the default thresholds.`] : []),
  ];
  const isChosen = (id: string | undefined): boolean => !id || agents.some((agent) => agent.id === id);
  return withoutSecrets({
    name: nameOf(snapshot.root),
    agents: agents.map(({ id, title }) => ({ id, title, dropped: steps?.dropped.get(id) })),
    thresholds,
    files,
    toTest: steps?.toTest ?? [],
    commands,
    commandRules: sessions.map((session) => commandRulesOf(session, head, table)),
    rulings: table.rulings,
    review: review && { ...review, changes: review.changes.filter(({ agent }) => isChosen(agent)) },
    notes: [...new Set(notes)],
  });
}
