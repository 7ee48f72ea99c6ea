import { count, digits, percent } from '../../../util/words.ts';
import { paint } from '../../shared/terminal.ts';
import type { LikelyFeature, LikelyFeatures } from '../likely-features.ts';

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
