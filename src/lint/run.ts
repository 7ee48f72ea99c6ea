// Runs the checks, and applies what the team's config says about them: their severity, and the accepted findings.
import { AGENTS } from '../agents/index.ts';
import { amended, ownFiles } from '../agents/shared/linting.ts';
import type { AgentId } from '../model/api.d.ts';
import type { Finding } from '../model/lint.ts';
import type { Session } from '../model/session.ts';
import type { Snapshot } from '../model/snapshot.ts';
import { CONFIG_FILE, type Config, type LintConfig, type LintException } from '../project/config.ts';
import { readTeamPolicy } from '../project/extends.ts';
import { errorAt } from '../project/stored-file.ts';
import { compareText } from '../util/collections.ts';
import { nodeAt, parseJson, rangeOf } from '../util/json-tree.ts';
import { resolvePath } from '../util/paths.ts';
import type { SourceFile } from '../util/source-file.ts';
import { allChecks, unknownCheckHelp } from './checks/index.ts';
import { liftedDeny } from './checks/lifted-deny.ts';
import { staleFinding } from './checks/stale-exception.ts';
import { type Fix, withFixes } from './fix.ts';
import { type Check, type LoadedProject, lintedPaths, loadLinters } from './project.ts';

export interface CheckedFinding extends Finding {
  readonly check: string;
  readonly agent: AgentId;
  readonly fix?: Fix | undefined;
}

interface LintSetup extends LintConfig {
  readonly file: SourceFile;
  readonly config: Config | undefined;
}

type OnProgress = ((text: string) => void) | undefined;

export async function readLintSetup(snapshot: Snapshot): Promise<LintSetup> {
  const team = await readTeamPolicy(snapshot, AGENTS);
  const own = team?.layers.at(-1);
  const [file, config] = [own ?? { path: CONFIG_FILE, text: '' }, team?.config];
  const lint = config?.lint ?? {};
  // A shared policy may name the checks of a newer perms.
  const ids = [...Object.keys(own?.config.lint?.severity ?? {}), ...(lint.exceptions ?? []).map(({ check }) => check)];
  const checks = ids.length > 0 ? allChecks(await loadLinters()) : [];
  const unknown = ids.find((id) => !checks.some((check) => check.id === id));
  if (unknown === undefined) return { ...lint, file, config };
  const offset = Math.max(0, file.text.indexOf(JSON.stringify(unknown)));
  throw errorAt(file, offset, `there is no check "${unknown}"`, unknownCheckHelp(unknown, checks));
}

/** Advice on the shared settings is placed in them. Where there are none yet, it goes to the file that is there. */
function inExistingFile(finding: Finding, session: Session, { snapshot }: LoadedProject): Finding {
  const { path, text } = finding.place.file;
  const file = text === '' && !snapshot.kindOf(resolvePath(snapshot.root, path)) ? ownFiles(session)[0] : undefined;
  if (!file) return finding;
  return { ...finding, place: { file, range: { offset: 0, length: 0 } }, help: `in a new ${path}, ${finding.help}` };
}

async function* runStage(
  project: LoadedProject,
  checks: readonly Check[],
  onProgress: OnProgress,
): AsyncGenerator<CheckedFinding> {
  for (const check of checks) {
    onProgress?.(`Checking for ${check.id}`);
    for (const session of project.sessions) {
      if (session.context.managedFolder !== undefined && check.needsRepository) continue;
      const linter = project.linters.get(session.agent) ?? {};
      const agentCheck = linter.checks?.find(({ id }) => id === check.id);
      for (const findings of [check.run?.(session, linter, project), agentCheck?.run?.(session, project)]) {
        for await (const finding of findings ?? [])
          yield { ...inExistingFile(finding, session, project), check: check.id, agent: session.agent.id };
      }
    }
  }
}

/** The project as the `effect` checks see it: every file loads, and each replacement so far is applied. */
function withReplacements(project: LoadedProject, findings: readonly Finding[]): LoadedProject {
  const replacements = new Map(
    findings.flatMap(({ rule, replacement }) => (rule && replacement ? [[rule, replacement] as const] : [])),
  );
  const shared = new Map<Session, Session>();
  for (const [session, team] of project.shared) {
    if (project.linters.get(session.agent)?.isUnreadable?.(session.settings)) continue;
    const fixed = amended(session, replacements);
    shared.set(fixed, team === session ? fixed : amended(team, replacements));
  }
  return { ...project, sessions: [...shared.keys()], shared };
}

/** An `effect` check sees the faulty rules as they were meant. Where its finding rests on that, it has to say so. */
function asOfToday(finding: CheckedFinding, written: LoadedProject, mended: LoadedProject): CheckedFinding {
  const { witness, agent, place, message } = finding;
  const [today, later] = [written, mended].map(({ sessions }) =>
    sessions.find(
      (each) => each.agent.id === agent && each.settings.files.some(({ path }) => path === place.file.path),
    ),
  );
  if (!witness || later?.decide(witness).verdict !== 'allow' || today?.decide(witness).verdict === 'allow')
    return finding;
  return { ...finding, message: `once the other findings are mended, ${message.replace(/\bcan\b/, 'could')}` };
}

/** The findings, in the order of the files. A rule gets at most one, from the first check that objects to it. */
async function runChecks(
  project: LoadedProject,
  checks: readonly Check[],
  onProgress: OnProgress,
): Promise<CheckedFinding[]> {
  const findings: CheckedFinding[] = [];
  const reported = new Set<string>();
  for (const stage of ['text', 'effect']) {
    const view = stage === 'text' ? project : withReplacements(project, findings);
    const ofStage = checks.filter((check) => check.stage === stage);
    for await (const finding of runStage(view, ofStage, onProgress)) {
      const key = finding.rule && `${finding.rule.file.path}:${finding.rule.range.offset}`;
      if (key !== undefined && reported.has(key)) continue;
      if (key !== undefined) reported.add(key);
      findings.push(stage === 'text' ? finding : asOfToday(finding, project, view));
    }
  }
  return findings.sort(
    (a, b) => compareText(a.place.file.path, b.place.file.path) || a.place.range.offset - b.place.range.offset,
  );
}

function exceptionPath({ file }: LintException): string | undefined {
  return file?.replaceAll('\\', '/').replace(/^\.?\/(?=\.)/, '');
}

function accepts(exception: LintException, { check, place, rule }: CheckedFinding): boolean {
  return (
    exception.check === check &&
    (exceptionPath(exception) ?? place.file.path) === place.file.path &&
    (exception.rule ?? rule?.text) === rule?.text
  );
}

/** The findings that the config neither turns off nor accepts, each with its fix. */
export async function findingsOf(
  project: LoadedProject,
  setup: LintSetup,
  onProgress: OnProgress,
): Promise<CheckedFinding[]> {
  const { severity = {}, exceptions = [], file } = setup;
  const enabled = allChecks(project.linters).filter(({ id }) => severity[id] !== 'off');
  const found = await runChecks(project, enabled, onProgress);
  const stale = exceptions.flatMap((exception, index) => {
    const path = exceptionPath(exception);
    // An exception for a personal settings file is not stale on a machine that lacks the file.
    const isAbsent = path?.includes('.local.') && !lintedPaths(project).includes(path);
    // Nor is one for a check on moves, where nothing moves.
    const isIdle = exception.check === liftedDeny.id && !project.staged;
    if (isAbsent || isIdle || severity[exception.check] === 'off' || found.some((each) => accepts(exception, each)))
      return [];
    const node = nodeAt(parseJson(file, 'jsonc').tree, ['lint', 'exceptions', index]);
    return node ? staleFinding(exception, { file, range: rangeOf(node) }) : [];
  });
  const findings = [...found, ...stale].flatMap((finding) => {
    const wanted = severity[finding.check] ?? finding.severity;
    const isHidden = wanted === 'off' || exceptions.some((exception) => accepts(exception, finding));
    return isHidden ? [] : { ...finding, severity: wanted };
  });
  onProgress?.('Looking for safe fixes');
  return withFixes(project, findings);
}
