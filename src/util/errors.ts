/** An error for the user, and not a bug. The message says what and where; `help` says what to do about it. */
export class PermsError extends Error {
  readonly help: string | undefined;

  constructor(message: string, help?: string) {
    super(message);
    this.name = 'PermsError';
    this.help = help;
  }
}

/** The `code` of an error from the operating system, such as `ENOENT`. */
export function systemErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
