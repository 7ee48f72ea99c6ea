/** An MCP server that a repository configures for an agent. */
export interface McpServer {
  readonly name: string;
  /** The file that defines it. */
  readonly file: string;
  /** Its command and arguments, or its address. They may hold secrets, so they are never shown. */
  readonly launch: readonly string[];
}

export function mcpServerOf(file: string, name: string, definition: unknown): McpServer {
  const { command, args, url } = (definition ?? {}) as Record<string, unknown>;
  return { name, file, launch: [command, args, url].flat().filter((each) => typeof each === 'string') };
}
