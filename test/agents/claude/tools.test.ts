import { expect, test } from 'vitest';
import { RETIRED_TOOLS, TOOL_ALIASES, TOOLS } from '../../../src/agents/claude/settings/tools.ts';

test('every alias leads to a tool of today', () => {
  expect(TOOLS).toEqual(expect.arrayContaining([...TOOL_ALIASES.values()]));
});

test('a name is a tool, an alias or retired, and only one of these', () => {
  const names = [...TOOLS, ...TOOL_ALIASES.keys(), ...RETIRED_TOOLS];
  expect(names).toEqual([...new Set(names)]);
});
