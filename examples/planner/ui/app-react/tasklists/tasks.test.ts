import { expect, test } from 'vitest';
import { addTask, countOpen, toggleTask } from './tasks';

const tasks = addTask(addTask([], ' Buy milk '), 'Water the plants');

test('numbers new tasks and trims their titles', () => {
  expect(tasks.map(({ id, title }) => `${id} ${title}`)).toEqual(['1 Buy milk', '2 Water the plants']);
});

test('ignores a blank title', () => {
  expect(addTask(tasks, '  ')).toBe(tasks);
});

test('toggles one task only', () => {
  expect(countOpen(toggleTask(tasks, 1))).toBe(1);
});
