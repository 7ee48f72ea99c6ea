import { TASK_FILE } from '../../catalog/daily-commands.ts';
import { backtest } from '../../facts/features/backtest.ts';
import { type RelatedFile, relatedFiles } from '../../facts/features/related.ts';
import type { PathEntry, Verdicts } from '../../model/policy.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { editEntry } from '../../policy/always-denied.ts';
import { placesOfRange } from '../../policy/by-commits.ts';
import { type TaskPart, taskEntries } from '../../policy/by-task.ts';
import { editEntryFinder } from '../../policy/lookup.ts';
import { translateAll } from '../../policy/user-glob.ts';
// Turns `byFeature` and `byCommits` into the task's entries, with what a person should know about each.
import { PermsError } from '../../util/errors.ts';
import { count, percent } from '../../util/words.ts';
import { type Feature, type FeatureSources, findFeature, saveFeature } from './features.ts';
import type { CommitsSummary, FeatureSummary, InitOptions } from './types.ts';

const LARGE_SHARE = 0.1;

export interface Task {
  readonly entries: readonly PathEntry[];
  /** For files inside the task that decide what the agent may do, which it must not be free to edit. */
  readonly guards: readonly PathEntry[];
  summarise(verdicts: Verdicts): Promise<{ features?: FeatureSummary[]; commits?: CommitsSummary }>;
}

/** `--alias WORD`, or with several features `--alias FEATURE=WORD`. */
function aliasesOf(name: string, names: readonly string[], given: readonly string[]): string[] {
  return given.flatMap((text) => {
    const [, owner, words = ''] = /^(?:([^=]*)=)?(.*)$/s.exec(text) ?? [];
    if (owner === undefined ? names.length > 1 : !names.includes(owner)) {
      throw new PermsError(
        `it is not clear which feature --alias ${text} belongs to`,
        `write --alias ${names[0]}=${words}`,
      );
    }
    return (owner ?? name) === name ? words.split(',').filter(Boolean) : [];
  });
}

async function commitPaths(
  { snapshot, config, draft, warnings }: FeatureSources,
  range: InitOptions['byCommits'],
): Promise<{ paths: readonly string[]; commits?: number } | undefined> {
  if (range === undefined) return config.byCommits;
  if (range === false) {
    draft.remove('byCommits');
    return undefined;
  }
  const { globs, commits } = await placesOfRange(snapshot, range, warnings);
  draft.save('byCommits.paths', globs);
  return { paths: globs, commits };
}

/** Undefined where the config names no feature and no commits. `fixed` is the baseline with the pins. */
export async function planTask(
  sources: FeatureSources,
  fixed: readonly PathEntry[],
  options: InitOptions,
): Promise<Task | undefined> {
  const { snapshot, config, draft, warnings } = sources;
  const { names = [], withRelated = false } = config.byFeature ?? {};
  const sampled = await commitPaths(sources, options.byCommits);
  if (names.length === 0 && !sampled) return undefined;

  const fixedFor = editEntryFinder(fixed);
  const parts: TaskPart[] = [];
  const features: (Feature & { suggested: RelatedFile[] })[] = [];
  for (const name of names) {
    const feature = await findFeature(name, aliasesOf(name, names, options.alias ?? []), sources);
    const suggested = await relatedFiles(
      snapshot,
      await sources.history(),
      new Set(feature.files),
      (path) => !fixedFor(path),
    );
    const offered = suggested.map(({ path }) => path).filter((path) => !TASK_FILE.test(path));
    const related = withRelated ? (feature.related ?? offered) : [];
    // Saved, so that the next commit does not change the rules.
    if (withRelated && !feature.related) saveFeature(sources, feature.name, { related });
    parts.push(
      { patterns: feature.patterns, evidence: `the feature ${name}` },
      { patterns: translateAll(related, snapshot.files).patterns, evidence: `related to ${name}` },
    );
    features.push({ ...feature, suggested });
    if (feature.files.length > LARGE_SHARE * snapshot.files.length) {
      warnings.push(
        `"${name}" takes ${percent(feature.files.length, snapshot.files.length)}% of the repository (${count(feature.files.length, 'file')}). If that is more than you mean, narrow its entry in ${feature.source}.`,
      );
    }
  }
  const places = sampled && translateAll(sampled.paths, snapshot.files);
  if (places) parts.push({ patterns: places.patterns, evidence: 'touched by the sample commits' });

  const entries = taskEntries(parts);
  const taskFor = editEntryFinder(entries);
  const maps = [...new Set(features.map(({ source }) => source))].filter((path) => path !== draft.path);
  const guards = (paths: readonly string[], evidence: string): PathEntry[] =>
    paths
      .filter((path) => taskFor(path) && !fixedFor(path))
      .map((path) => editEntry('ask', 'guard', escapePattern(path), evidence));
  const taskFiles = snapshot.files.filter((path) => TASK_FILE.test(path));
  return {
    entries,
    guards: [...guards(maps, 'it maps the feature'), ...guards(taskFiles, 'it says what the tasks run')],
    async summarise(verdicts) {
      const isAllowed = (path: string): boolean => verdicts.get(path) === 'allow';
      const size = (files: readonly string[]): { files: number; held: string[] } => ({
        files: files.length,
        held: files.filter((path) => !isAllowed(path)),
      });
      const history = features.length > 0 ? await sources.history() : undefined;
      return {
        features:
          history &&
          features.map(({ name, source, isDiscovered, patterns, files, suggested }) => ({
            name,
            source,
            isDiscovered,
            patterns,
            ...size(files),
            related: suggested.map((file) => ({ ...file, isAllowed: isAllowed(file.path) })),
            backtest: { ...backtest(history.commits, new Set(files), verdicts), isShallow: history.isShallow },
          })),
        commits: places && { commits: sampled.commits, patterns: places.patterns, ...size(places.files) },
      };
    },
  };
}
