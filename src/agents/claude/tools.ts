/** Built-in tools that run with no rule in the default mode. */
export const UNPROMPTED_TOOLS: readonly string[] = ['Agent', 'Read', 'Glob', 'Grep', 'TodoWrite'];

/** Every built-in tool that a rule may name. */
export const TOOLS: readonly string[] = [
  ...UNPROMPTED_TOOLS,
  'Bash',
  'PowerShell',
  'Edit',
  'Write',
  'NotebookEdit',
  'WebFetch',
  'WebSearch',
  'Skill',
];

/** Old names that the agent reads as today's. */
export const TOOL_ALIASES: ReadonlyMap<string, string> = new Map([['Task', 'Agent']]);

/** Once tools; a rule that names one binds nothing. */
export const RETIRED_TOOLS: readonly string[] = ['LS', 'MultiEdit', 'NotebookRead', 'TodoRead'];
