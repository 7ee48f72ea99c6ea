import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Panel } from './Panel';

test('puts the title above the content', () => {
  expect(renderToStaticMarkup(<Panel title="Today">Nothing due</Panel>)).toContain('<h2>Today</h2>Nothing due');
});
