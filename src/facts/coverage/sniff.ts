import { open } from 'node:fs/promises';

const HEAD_BYTES = 4096;

export type Syntax = 'lcov' | 'go' | 'xml' | 'json';

/** The start of a file, without byte-order mark or leading space. */
export async function headOf(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
    return buffer.toString('utf8', 0, bytesRead).trimStart();
  } finally {
    await file.close();
  }
}

export function syntaxOf(head: string): Syntax | undefined {
  if (head.startsWith('<')) return 'xml';
  if (head.startsWith('{')) return 'json';
  if (/^mode: *(set|count|atomic)\b/.test(head)) return 'go';
  return /^(TN|SF):/m.test(head) ? 'lcov' : undefined;
}

/** For a file whose name leaves it open. */
export function looksLikeReport(head: string): boolean {
  const syntax = syntaxOf(head);
  if (syntax === 'xml') return /<coverage\s[^<>]*(line-rate|generated|clover)=|JACOCO|<sessioninfo\s/.test(head);
  if (syntax !== 'json') return syntax !== undefined;
  return /"(statementMap|executed_lines|branch_coverage|simplecov_version)"|"lines":\s*\{\s*"total"/.test(head);
}
