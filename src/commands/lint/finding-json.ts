import { maskCredentials } from '../../catalog/credentials.ts';
import type { CheckedFinding } from '../../lint/run.ts';
import type { FindingJson } from '../../model/api.d.ts';
import { callToJson } from '../../model/call.ts';
import { positionOf, type SourceFile } from '../../model/settings.ts';
import { hasFile } from '../../repo/listing.ts';
import { cachedFor } from '../../util/collections.ts';

const linesOf = cachedFor((file: SourceFile) => maskCredentials(file.text.replace(/^\uFEFF/, '')).split(/\r\n?|\n/));

/** `shared` lists the files that git shares. */
export function findingJson(
  { check, severity, agent, place, rule, witness, message, label, help, fix, isLocal }: CheckedFinding,
  shared: readonly string[],
): FindingJson {
  const { file, range } = place;
  const { line, column } = positionOf(place);
  const end = positionOf({ file, range: { offset: range.offset + range.length, length: 0 } });
  return {
    check,
    severity,
    agent,
    file: file.path,
    line,
    column,
    endLine: end.line,
    endColumn: end.column,
    rule: rule?.text ?? null,
    witness: witness ? callToJson(witness) : null,
    message,
    label,
    help,
    source: linesOf(file)[line - 1] ?? '',
    local: Boolean(isLocal) || (file.text !== '' && !hasFile(shared, file.path)),
    fix: fix ? { safe: fix.safe } : null,
  };
}
