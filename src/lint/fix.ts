import { mayLoosen } from '../model/comparison.ts';
import type { Rule, Settings } from '../model/settings.ts';
import { withChanges } from '../repo/overlay.ts';
import { groupBy } from '../util/collections.ts';
import { isAbsolute } from '../util/paths.ts';
import { applyEdits, type TextEdit } from '../util/source-file.ts';
import type { Finding } from './check.ts';
import { type Project, subjectsOf } from './project.ts';
import type { Subject } from './subject.ts';

export interface Fix {
  readonly edits: readonly TextEdit[];
  /** It loosens no verdict in any mode, a script's included. */
  readonly safe: boolean;
}

/** `init` would put its own rule back, so the place to change that is the config. */
export function isGenerated({ lock }: Project, rule: Rule): boolean {
  return (lock?.entries ?? []).some(
    (entry) => entry.kind === 'rule' && entry.file === rule.file.path && entry.text === rule.text,
  );
}

/** Whether the file with these edits is proven to loosen nothing, for every agent and folder that loads it. */
export async function loosensNothing(project: Project, texts: ReadonlyMap<string, string>): Promise<boolean> {
  const changed = withChanges(project.snapshot, texts);
  const faultsIn = ({ files }: Settings): number => files.filter(({ faults }) => faults.length > 0).length;
  for (const subject of subjectsOf(project).filter(({ settings }) =>
    settings.files.some(({ path }) => texts.has(path)),
  )) {
    // The team's file has to hold on its own too, since a local rule protects only one person.
    const views: [Subject, Project['scopes']][] = [[subject, project.scopes]];
    if (subject.settings.files.length > subject.shared.files.length) views.push([subject.sharedAlone(), ['project']]);
    for (const [view, scopes] of views) {
      const after = await subject.agent.read(changed, subject.context, scopes);
      if (faultsIn(after) > faultsIn(view.settings) || view.compareInEveryMode(after).some(mayLoosen)) return false;
      // A hook can approve any call, and one that goes may have been refusing some.
      if (subject.agent.hooks(after).length !== subject.agent.hooks(view.settings).length) return false;
      // An edit to a file that does not load must also be safe on the day that it does.
      if (faultsIn(after) === 0) continue;
      const whole = subject.agent.amend(after, new Map());
      if (view.asMeant(new Map()).compareInEveryMode(whole).some(mayLoosen)) return false;
    }
  }
  return true;
}

/**
 * The same proof for rules put in the place of others, without reading the file again. Undefined where only that can
 * tell, as for a file that does not load.
 */
function amendingLoosensNothing(
  project: Project,
  replacements: ReadonlyMap<Rule, readonly string[]>,
): boolean | undefined {
  const [first] = replacements.keys();
  const views = subjectsOf(project)
    .filter(({ settings }) => settings.files.some(({ path }) => path === first?.file.path))
    .flatMap((subject) => (subject.settings === subject.shared ? [subject] : [subject, subject.sharedAlone()]));
  if (views.some(({ settings }) => settings.files.some(({ faults }) => faults.length > 0))) return undefined;
  return views.every((view) => !view.compareInEveryMode(view.agent.amend(view.settings, replacements)).some(mayLoosen));
}

/** Below this, proving each removal on its own is quick enough. */
const LEAST_BATCH = 4;

/**
 * Removals that are proven safe all at once. Among rules of one verdict, with no exception between them, taking out
 * fewer can only be nearer to what was there, so each is safe on its own too.
 */
function safeRemovals(project: Project, findings: readonly Finding[]): Set<Rule> {
  const rules = findings.flatMap(({ rule, meant, edits }) => (rule && meant?.length === 0 && !edits ? rule : []));
  const groups = [...groupBy(rules, ({ file, verdict }) => `${verdict} ${file.path}`).values()];
  const excepted = new Set(
    subjectsOf(project).flatMap(({ settings }) =>
      settings.rules.filter(({ text }) => text.includes('(!')).map(({ verdict }) => verdict),
    ),
  );
  const isSafe = (group: readonly Rule[]): boolean | undefined =>
    !group.some(({ verdict }) => excepted.has(verdict)) &&
    amendingLoosensNothing(project, new Map(group.map((rule) => [rule, []])));
  return new Set(groups.filter((group) => group.length >= LEAST_BATCH && isSafe(group)).flat());
}

/** Each finding with its fix, if it has one. A fix is unsafe until it is shown safe. */
export async function withFixes<Found extends Finding>(
  project: Project,
  findings: readonly Found[],
): Promise<(Found & { fix: Fix | undefined })[]> {
  const proven = safeRemovals(project, findings);
  async function fixOf({ agent, place, rule, meant, isRisky, edits: given }: Finding): Promise<Fix | undefined> {
    const { path, text } = place.file;
    if (isAbsolute(path) || (rule && isGenerated(project, rule))) return undefined;
    const owner = subjectsOf(project).find((subject) => subject.agent.id === agent)?.agent;
    const edits = given ?? (rule && meant && owner?.rewrite(rule, meant));
    if (!edits) return undefined;
    if (edits.every(({ offset, length, text: put }) => put === text.slice(offset, offset + length))) return undefined;
    if (isRisky || (rule && proven.has(rule))) return { edits, safe: !isRisky };
    // Codex can refuse a file for what an edit makes of its text, such as a key that now stands twice.
    const isAmendment = agent === 'claude' && !given && rule && meant;
    const safe = isAmendment ? amendingLoosensNothing(project, new Map([[rule, meant]])) : undefined;
    return { edits, safe: safe ?? (await loosensNothing(project, new Map([[path, applyEdits(text, edits)]]))) };
  }
  const fixed = [];
  for (const finding of findings) fixed.push({ ...finding, fix: await fixOf(finding) });
  return fixed;
}
