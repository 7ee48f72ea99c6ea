// The text about scopes: the summary's sections on coverage, history, features and commits, and the list of features.
import type { AgentSummary } from '../../../model/init.ts';
import { sumOf } from '../../../util/collections.ts';
import { count, digits, listed, percent, sample } from '../../../util/words.ts';
import { paint, section } from '../../shared/terminal.ts';
import type { LikelyFeature, LikelyFeatures } from '../likely-features.ts';
import type { CommitsSummary, CoverageSummary, FeatureSummary, InitResult } from '../types.ts';

const SHALLOW_CLONE = 'This clone is shallow; `git fetch --unshallow` brings more history.';

function reportsSentence(reports: CoverageSummary['reports']): string {
  if (reports.length === 0) return 'From the lock. `perms init --by-coverage` reads a fresh report.';
  const paths = reports.map(({ path }) => path);
  const names = paths.length > 2 ? `${count(paths.length, 'report')}, such as ${paths[0]}` : listed(paths);
  const [mapped, all] = [sumOf(reports, (each) => each.mapped), sumOf(reports, (each) => each.listed)];
  return `Read ${names} (${digits(mapped)} of ${count(all, 'path')} mapped).`;
}

function droppedFiles({ dropped }: CoverageSummary): string[] {
  return [
    dropped.tested.length > 0 && count(dropped.tested.length, 'well-covered file'),
    dropped.weak.length > 0 && count(dropped.weak.length, 'weak file'),
    dropped.tests.length > 0 && count(dropped.tests.length, 'test'),
  ].filter((each) => each !== false);
}

function rulesUsed({ rules }: AgentSummary): number {
  return rules.filter(({ origin }) => origin === 'coverage').length;
}

/** Without `withHints`, only what the rules leave looser than the thresholds say. */
export function shortCoverageSection(coverage: CoverageSummary, agent: AgentSummary, withHints: boolean): string[] {
  const { reports, dropped, allowAt, maxRules, testedLines, unmeasured, measureWith } = coverage;
  const losses = droppedFiles(coverage);
  const remedy = rulesUsed(agent) < maxRules ? '' : ' Raise `--max-rules`.';
  const isUnusual = reports.length === 0 || reports.some(({ mapped, listed }) => mapped < listed);
  return section('Coverage', [
    withHints && isUnusual && reportsSentence(reports),
    withHints && testedLines === 0 && `No file is covered ${allowAt}% or more.`,
    (withHints ? losses : dropped.weak).length > 0 && `No rule for ${listed(losses)}.${remedy}`,
    withHints && measureWith.length > 0 && `${count(unmeasured, 'source file')} unmeasured: try \`${measureWith[0]}\`.`,
  ]);
}

export function coverageSection(coverage: CoverageSummary, agent: AgentSummary): string[] {
  const { reports, allowAt, denyBelow, maxRules, unmeasured, measureWith } = coverage;
  const [used, losses] = [rulesUsed(agent), droppedFiles(coverage)];
  return section('Coverage', [
    reportsSentence(reports),
    `Allowed from ${allowAt}%${denyBelow > 0 ? `, denied below ${denyBelow}%` : ''}. ${
      coverage.testedLines > 0
        ? `${percent(coverage.freedLines, coverage.testedLines)}% of the well-covered lines are free (${used} of ${count(maxRules, 'rule')}).`
        : 'No file is covered that well.'
    }`,
    losses.length > 0 &&
      (used < maxRules
        ? `No rule can single these out, so they ask: ${listed(losses)}. \`--format json\` lists them.`
        : `Dropped for the budget, so they ask: ${listed(losses)}. \`--max-rules\` raises it, and \`--format json\` lists them.`),
    unmeasured > 0 &&
      `No report measures ${count(unmeasured, 'source file')}, which ${unmeasured === 1 ? 'is' : 'are'} never allowed.${measureWith.length > 0 ? ` Try \`${measureWith[0]}\`.` : ''}`,
  ]);
}

export function historySection(history: NonNullable<InitResult['history']>, withPins: boolean): string[] {
  const { commits, bots, unattended, asked, blocked, blockedByCoverage, pins, isShallow } = history;
  const shallow = isShallow && SHALLOW_CLONE;
  const whose = bots > 0 ? ' by people' : '';
  if (commits === 0) return section('History', [`There are too few commits${whose} to try the rules on.`, shallow]);
  return section('History', [
    `Of ${count(commits, 'past commit')}${whose}, ${unattended} would have run unattended, ${asked} asked and ${blocked} been blocked.`,
    withPins &&
      pins &&
      `Pinning ${listed(pins.paths.map((path) => JSON.stringify(path)))} to "allow" in the config would free ${pins.frees} more.`,
    blockedByCoverage > commits / 5 &&
      `Denies on weak files block ${percent(blockedByCoverage, commits)}% of the commits. \`--deny-below 0\` asks instead.`,
    shallow,
  ]);
}

/** The top of the ranking, as far as past commits give a reason to test a file. */
export function testFirstSection({ toTest, allowAt }: CoverageSummary, most: number): string[] {
  const lines = toTest
    .slice(0, most)
    .filter(({ commits }) => commits > 0)
    .map(({ path, lines, commits, frees }) => {
      const work = lines ? `${count(lines.needed, 'line')} to ${allowAt}%` : 'unmeasured';
      return `${path}: ${work}, ${frees > 0 ? `frees ${count(frees, 'commit')}` : `held up ${count(commits, 'commit')}`}`;
    });
  return section('To test', lines);
}

function notAllowedSentence({ held }: CommitsSummary): string | false {
  return held.length > 0 && `The baseline, a pin or coverage holds back ${sample(held, 2)}.`;
}

function backtestSentences({ commits, fit, needed, isShallow }: FeatureSummary['backtest']): (string | false)[] {
  const outside = needed.map((each) => `${each.path} (${each.commits})`);
  return [
    commits === 0
      ? 'No past commit is mainly about it, so there is nothing to test the scope on.'
      : `Of ${count(commits, 'past commit')} mainly about it, ${fit} would have fit wholly.${outside.length > 0 ? ` The others needed ${sample(outside)}.` : ''}`,
    isShallow && SHALLOW_CLONE,
  ];
}

function featureSections(feature: FeatureSummary, isVerbose: boolean): string[] {
  const { name, files, patterns, source, isDiscovered, related } = feature;
  const origin = isDiscovered ? `found by name and saved in ${source}, where you can edit it` : `as ${source} maps it`;
  const asking = related.filter(({ isAllowed }) => !isAllowed).length;
  const lead =
    asking === related.length
      ? 'These are not allowed; `--with-related` adds them.'
      : 'These are allowed too, unless marked.';
  const mark = (isAllowed: boolean): string => (isAllowed || asking === related.length ? '' : ' (not allowed)');
  const names = related.map(({ path, isAllowed }) => `${path}${mark(isAllowed)}`);
  const reasons = related.map(({ evidence }, index) => `${names[index]}: ${evidence}`);
  return [
    ...section('Feature', [
      `${name}: ${count(files, 'file')} in ${sample(patterns, 6)}, ${origin}.`,
      notAllowedSentence(feature),
      ...backtestSentences(feature.backtest),
    ]),
    ...(related.length > 0 ? section('Related', isVerbose ? [lead, ...reasons] : [`${lead} ${sample(names)}.`]) : []),
  ];
}

function commitsSection(summary: CommitsSummary): string[] {
  const { commits, patterns, files } = summary;
  const lead = commits === undefined ? 'The config holds' : `${count(commits, 'commit')} touched`;
  return section('Commits', [`${lead} ${sample(patterns, 6)} (${count(files, 'file')}).`, notAllowedSentence(summary)]);
}

export function featureScopeSections({ features = [], commits }: InitResult, isVerbose: boolean): string[] {
  return [
    ...features.flatMap((feature) => featureSections(feature, isVerbose)),
    ...(commits ? commitsSection(commits) : []),
  ];
}

function coverageText({ coverage }: LikelyFeature): string {
  if (!coverage) return 'not measured';
  const rest = coverage.unmeasured > 0 ? `, ${count(coverage.unmeasured, 'file')} not measured` : '';
  return `${percent(coverage.covered, coverage.total)}%${rest}`;
}

export function renderLikelyFeatures({ features, files }: LikelyFeatures): string[] {
  if (features.length === 0) {
    return [
      'No name comes back in several folders, and no map names a feature.',
      '`perms init --by-feature NAME` takes any word that is in a path.',
    ];
  }
  const hasCoverage = features.some(({ coverage }) => coverage);
  const hasMaps = features.some(({ source }) => source);
  const columns = [
    { title: 'Feature', cells: features.map(({ name }) => name) },
    { title: 'Files', cells: features.map((each) => digits(each.files)), isNumber: true },
    {
      title: 'Share',
      cells: features.map((each) =>
        each.files > 0 && each.files < files / 100 ? '<1%' : `${percent(each.files, files)}%`,
      ),
      isNumber: true,
    },
    ...(hasCoverage ? [{ title: 'Coverage', cells: features.map(coverageText) }] : []),
    ...(hasMaps ? [{ title: 'From', cells: features.map(({ source }) => source ?? 'names in paths') }] : []),
  ].map(({ title, cells, isNumber }) => {
    const width = cells.reduce((most, cell) => Math.max(most, cell.length), title.length);
    return [title, ...cells].map((cell) => (isNumber ? cell.padStart(width) : cell.padEnd(width)));
  });
  const row = (index: number): string =>
    columns
      .map((cells) => cells[index])
      .join('  ')
      .trimEnd();
  return [
    paint('bold', row(0)),
    ...features.map((_, index) => row(index + 1)),
    '',
    'Nothing was written. `perms init --by-feature NAME` allows one, and takes any other word in a path too.',
    ...(hasCoverage ? [] : ['No coverage is known. Add `--by-coverage` to learn how to measure it.']),
  ];
}
