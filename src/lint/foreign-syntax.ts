// Path syntax that people bring from shells and other tools.

/** Past this, writing the alternatives out is no mending. */
const MOST_ALTERNATIVES = 32;
export const ALTERNATIVES = /\{([^{}]*,[^{}]*)\}|[@+]\(([^()]+)\)|(?<![!?*])\(([^()]*\|[^()]*)\)/;
export const HOME = /^\/*(\$HOME\b|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)/;
export const PROJECT = /^\/*\$(\{(CLAUDE_PROJECT_DIR|PWD|workspaceFolder)\}|(CLAUDE_PROJECT_DIR|PWD)\b|\(pwd\))/;
export const SEPARATOR = /\\(?=\w|\*\*|\*\.|\.[A-Za-z]{2})/;
export const ROUTE = /(^|\/)\[(\[?\.\.\.\w+\]?|id|slug|locale|lang|[a-z]+(Id|_id|Slug))\](\/|\.|$)/;

export function expand(content: string): string[] | undefined {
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

/** Names that a project may well have too, such as `var` or `private`, count only with what follows them on a disk. */
export const SYSTEM_PATH =
  /^\/(Users|Volumes|Applications|Library|System|home|root|etc|usr|tmp|opt|mnt|proc|sys|var\/(log|lib|run|tmp|www|folders)|private\/(tmp|var|etc)|dev\/(null|shm|sd\w*)|run\/(secrets|user)|[a-z]\/(Users|Windows))(\/|$)/;
