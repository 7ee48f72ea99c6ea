import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { TaskList } from './TaskList';

test('counts open tasks and strikes out the others', () => {
  const tasks = [
    { id: 1, title: 'Buy milk', done: true },
    { id: 2, title: 'Water the plants', done: false },
  ];
  const html = renderToStaticMarkup(<TaskList name="Home" tasks={tasks} />);
  expect(html).toContain('Home (1 open)');
  expect(html).toContain('<s>Buy milk</s>');
});
