import { expect, test } from 'vitest';
import { DEPLOY_TOOLS } from '../../src/catalog/deploy.ts';
import { deployName } from '../../src/facts/deploy-places.ts';
import { nameSet, words } from '../../src/patterns/names.ts';
import { nameOf, parentOf } from '../../src/util/paths.ts';

test('words spell out their alternatives', () => {
  expect(words(' {.,}a.{x,y}\n b ')).toEqual(['.a.x', '.a.y', 'a.x', 'a.y', 'b']);
});

test('the parts of a name do not overlap', () => {
  expect(['compose.yml', 'Compose.a.YML'].map(nameSet(['compose.*.yml']))).toEqual([false, true]);
});

test('every deploy name in the catalog can be looked up', () => {
  const globs = DEPLOY_TOOLS.flatMap((tool) => words(`${tool.files ?? ''} ${tool.markers ?? ''}`));
  expect(globs.filter((glob) => !deployName(parentOf(glob), nameOf(glob).replaceAll('*', 'zz')))).toEqual([]);
});
