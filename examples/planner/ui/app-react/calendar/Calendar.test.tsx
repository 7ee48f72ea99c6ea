import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Calendar } from './Calendar';

test('starts on Monday and shows the events of that week alone', () => {
  const events = [
    { date: '2026-03-04', title: 'Dentist' },
    { date: '2026-03-09', title: 'Holiday' },
  ];
  const html = renderToStaticMarkup(<Calendar today="2026-03-08" events={events} />);
  expect(html).toContain('Week of 2026-03-02');
  expect(html).toContain('2026-03-04: Dentist');
  expect(html).not.toContain('Holiday');
});
