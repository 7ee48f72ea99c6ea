import { count, sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { CommitsSummary, FeatureSummary, InitResult } from '../types.ts';
import { SHALLOW_CLONE } from './coverage.ts';

function heldSentence({ held }: CommitsSummary): string | false {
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

function featureSections(feature: FeatureSummary): string[] {
  const { name, files, patterns, source, isDiscovered, related } = feature;
  const origin = isDiscovered ? `found by name and saved in ${source}, where you can edit it` : `as ${source} maps it`;
  const asking = related.filter(({ isAllowed }) => !isAllowed).length;
  const lead =
    asking === related.length
      ? 'These are not allowed; `--with-related` adds them.'
      : 'These are allowed too, unless marked.';
  const mark = (isAllowed: boolean): string => (isAllowed || asking === related.length ? '' : ' (not allowed)');
  return [
    ...section('Feature', [
      `${name}: ${count(files, 'file')} in ${sample(patterns, 6)}, ${origin}.`,
      heldSentence(feature),
      ...backtestSentences(feature.backtest),
    ]),
    ...(related.length > 0
      ? section('Related', [
          lead,
          ...related.map(({ path, evidence, isAllowed }) => `${path}${mark(isAllowed)}: ${evidence}`),
        ])
      : []),
  ];
}

function commitsSection(summary: CommitsSummary): string[] {
  const { commits, patterns, files } = summary;
  const lead = commits === undefined ? 'The config holds' : `${count(commits, 'commit')} touched`;
  return section('Commits', [`${lead} ${sample(patterns, 6)} (${count(files, 'file')}).`, heldSentence(summary)]);
}

export function taskSections({ features = [], commits }: InitResult): string[] {
  return [...features.flatMap(featureSections), ...(commits ? commitsSection(commits) : [])];
}
