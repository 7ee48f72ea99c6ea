import { AGENTS, type AgentChoice, chooseAgents, isSettingsPath } from '../../agents/index.ts';
import { fileKinds } from '../../facts/file-kind.ts';
import type { CommonOptions } from '../../model/api.d.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { type Thresholds, thresholdsOf } from '../../policy/grades.ts';
import { CONFIG_FILE, parseConfig } from '../../project/config.ts';
import { diskSize } from '../../repo/disk.ts';
import { hasFolder } from '../../repo/listing.ts';
import { withoutIgnored, workingTree } from '../../repo/working-tree.ts';
import { type Judge, judgesOf } from '../../review/judge.ts';
import { commandsToShow } from '../../review/report/commands.ts';
import type { Access, ReportData, ReportReview, Rulings } from '../../review/report/types.ts';
import { PermsError } from '../../util/errors.ts';
import { nameOf, resolvePath } from '../../util/paths.ts';
import { percent } from '../../util/words.ts';
import { diffOfSides } from '../diff/index.ts';
import { refusalText } from '../shared/decisions.ts';
import { withoutSecrets } from '../shared/mask.ts';
import { openSides, type Sides, sideOf } from '../shared/sides.ts';
import { openWorkspace, userPath } from '../shared/workspace.ts';
import { examplesOf } from '../test/rule-probes.ts';
import { rulingTable } from './rulings.ts';

export interface ReportOptions extends CommonOptions {
  /** Also show what changed since the working tree left this ref. */
  readonly base?: string | undefined;
  readonly agent?: AgentChoice | undefined;
  /** Where the report will go. An earlier one there is left out of it. */
  readonly output?: string | undefined;
}

async function thresholdsIn(snapshot: Snapshot, notes: string[]): Promise<Thresholds> {
  try {
    const text = await snapshot.read(CONFIG_FILE);
    return thresholdsOf((text !== undefined && parseConfig({ path: CONFIG_FILE, text }, AGENTS).byCoverage) || {});
  } catch (error) {
    if (!(error instanceof PermsError)) throw error;
    notes.push(`${error.message}. Coverage is shown against the default thresholds.`);
    return thresholdsOf({});
  }
}

function caveatsOf({ agent, settings, context }: Judge): string[] {
  const { refusal, files } = settings;
  if (refusal) return [refusalText(agent, refusal)];
  if (files.length > 0) return agent.caveats?.(settings, context) ?? [];
  return [`${agent.title} has no settings here, so these are its defaults. \`perms init\` writes some.`];
}

/** The catalog spells a generated gate better than its wildcards do. */
function exampleCommands(judge: Judge): string[] {
  return examplesOf(judge)
    .filter(({ rule }) => judge.entryOf(rule)?.origin !== 'gate')
    .flatMap(({ calls: [call] }) => (call?.kind === 'bash' ? call.target : []));
}

async function reviewOf(sides: Sides, own: string | undefined, notes: string[]): Promise<ReportReview> {
  const { base, changes, outOfScope, unmeasured, deletedTests } = await diffOfSides(sides, notes);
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
  const notes: string[] = [];
  const sides =
    options.base === undefined ? undefined : await openSides({ cwd: options.cwd, base: options.base }, notes);
  const workspace =
    sides?.workspace ??
    (await openWorkspace(options, async (root) => withoutIgnored(await workingTree(root, isSettingsPath))));
  const { snapshot } = workspace;
  const head = sides?.head ?? (await sideOf(workspace, snapshot, notes));
  // An agent whose settings the change deletes has to stay in the picture.
  const chosen = [snapshot, sides?.base.snapshot ?? snapshot].flatMap((each) => chooseAgents(options.agent, each));
  const agents = AGENTS.filter((agent) => chosen.includes(agent));
  const judges = await judgesOf(agents, head);
  const earlier = sides && (await judgesOf(agents, sides.base));
  notes.push(...judges.flatMap(caveatsOf));

  const { rulings, ask } = rulingTable();
  const accessTo = (target: string, by: readonly Judge[]): Record<Access, Rulings> => ({
    edit: ask(by, { kind: 'edit', target }),
    read: ask(by, { kind: 'read', target }),
    script: ask(by, { kind: 'script', target }),
  });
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
      ...accessTo(path, judges),
      before: earlier && accessTo(path, earlier),
    };
  });
  const hasRule = (target: string): boolean => judges.some(({ decide }) => decide({ kind: 'bash', target }).rule);
  const commands = (await commandsToShow(snapshot, judges.flatMap(exampleCommands), hasRule)).map((command) => ({
    ...command,
    rulings: ask(judges, { kind: 'bash', target: command.line }),
  }));
  const review = sides && (await reviewOf(sides, own, notes));
  const isChosen = (id: string | undefined): boolean => !id || agents.some((agent) => agent.id === id);
  return withoutSecrets({
    name: nameOf(snapshot.root),
    agents: agents.map(({ id, title }) => ({ id, title })),
    thresholds: await thresholdsIn(snapshot, notes),
    files,
    commands,
    rulings,
    review: review && { ...review, changes: review.changes.filter(({ agent }) => isChosen(agent)) },
    notes: [...new Set(notes)],
  });
}
