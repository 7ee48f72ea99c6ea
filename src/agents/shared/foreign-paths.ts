// Path syntax that people bring from shells and other tools, and that an agent may take literally.

/** `{a,b}`, `@(a|b)` or `(a|b)`. */
export const ALTERNATIVES = /\{([^{}]*,[^{}]*)\}|[@+]\(([^()]+)\)|(?<![!?*])\(([^()]*\|[^()]*)\)/;
export const HOME_VARIABLE = /^\/*(\$HOME\b|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)/;
export const PROJECT_VARIABLE =
  /^\/*\$(\{(CLAUDE_PROJECT_DIR|PWD|workspaceFolder)\}|(CLAUDE_PROJECT_DIR|PWD)\b|\(pwd\))/;
export const ANY_VARIABLE = /\$\{\w+\}|(^|\/)\$[A-Z][A-Z_]+(\/|$)|%[A-Z_]{3,}%/;
/** A backslash that is used as a Windows separator, not as an escape. */
export const SEPARATOR = /\\(?=\w|\*\*|\*\.|\.[A-Za-z]{2})/;
/** A folder such as `[id]` or `[...slug]`, which web frameworks use for a dynamic route. */
export const ROUTE = /(^|\/)\[(\[?\.\.\.\w+\]?|id|slug|locale|lang|[a-z]+(Id|_id|Slug))\](\/|\.|$)/;
/** An absolute path. Names that a project may have too, such as `var`, count only with a well-known subfolder. */
export const SYSTEM_PATH =
  /^\/(Users|Volumes|Applications|Library|System|home|root|etc|usr|tmp|opt|mnt|proc|sys|var\/(log|lib|run|tmp|www|folders)|private\/(tmp|var|etc)|dev\/(null|shm|sd\w*)|run\/(secrets|user)|[a-z]\/(Users|Windows))(\/|$)/;
/** Top-level system folders whose names a project may use too, so that `SYSTEM_PATH` leaves them out. */
export const SYSTEM_FOLDER = /^(var|bin|lib|dev|srv|run|private|app)$/;

/** A fix with more rules than this is not worth offering. */
const MOST_ALTERNATIVES = 32;

/** `*.{pem,key}` becomes `*.pem` and `*.key`. */
export function expandAlternatives(content: string): string[] | undefined {
  const done: string[] = [];
  for (const pending = [content]; pending.length > 0; ) {
    const text = pending.shift() ?? '';
    const match = ALTERNATIVES.exec(text);
    const choices = match?.[1]?.split(',') ?? (match?.[2] ?? match?.[3])?.split('|');
    if (choices) pending.push(...choices.map((choice) => text.replace(ALTERNATIVES, () => choice.trim())));
    else done.push(text);
    if (done.length + pending.length > MOST_ALTERNATIVES) return undefined;
  }
  return [...new Set(done)];
}
