import { allChecks, unknownCheckHelp } from '../../lint/checks/index.ts';
import { loadLinters } from '../../lint/project.ts';
import { PermsError } from '../../util/errors.ts';

interface CheckJson {
  readonly id: string;
  readonly summary: string;
  readonly explanation: string;
  /** The files of a small repository in which it fires. */
  readonly example: Readonly<Record<string, string>>;
  /** For a check on staged moves: what `git mv` is given, once the example is committed. */
  readonly exampleMove?: readonly [from: string, to: string] | undefined;
}

export interface ChecksResult {
  readonly version: 1;
  readonly checks: readonly CheckJson[];
}

/** Lists of plain values stay on one line, which keeps an example short. */
function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const text = JSON.stringify(content, null, 2);
  return `${text.replace(/\[\n(?:\s*".*",?\n)+\s*\]/g, (list) => list.replace(/,\n\s*/g, ', ').replace(/\n\s*/g, ''))}\n`;
}

export async function checks(id?: string): Promise<ChecksResult> {
  const all = allChecks(await loadLinters());
  const chosen = all.filter((check) => (id ?? check.id) === check.id);
  if (chosen.length === 0) throw new PermsError(`there is no check "${id}"`, unknownCheckHelp(id ?? '', all));
  return {
    version: 1,
    checks: chosen.map(({ id, summary, explanation, example, exampleMove }) => ({
      id,
      summary,
      explanation,
      example: Object.fromEntries(Object.entries(example).map(([path, content]) => [path, textOf(content)])),
      exampleMove,
    })),
  };
}
