// Reads the profile that `go test -coverprofile` writes, which counts statements in blocks, not lines.
import { getOrCreate } from '../../../util/collections.ts';
import type { Report } from '../report.ts';
import { type Hits, Malformed, tallyOfHits } from '../report.ts';
import { forEachLine } from './lines.ts';

/** What follows the path: `line.column,line.column statements runs`. */
const BLOCK = /^(\d+)\.(\d+),\d+\.\d+\s+(\d+)\s+(\d+)$/;
const COLUMNS = 2 ** 24;

export async function readGoProfile(path: string): Promise<Report> {
  const files = new Map<string, { hits: Hits; statements: Map<number, number> }>();
  await forEachLine(path, (line) => {
    // Profiles that were joined with `cat` repeat the header.
    if (line.startsWith('mode:')) return;
    const colon = line.lastIndexOf(':');
    const block = colon > 0 && BLOCK.exec(line.slice(colon + 1));
    if (!block) throw new Malformed('the text is not a block of a Go profile');
    const file = getOrCreate(files, line.slice(0, colon), () => ({ hits: new Map(), statements: new Map() }));
    const statements = Number(block[3]);
    if (statements === 0) return;
    // With -coverpkg every test binary lists every block.
    const place = Number(block[1]) * COLUMNS + Number(block[2]) + 1;
    file.hits.set(place, file.hits.get(place) || Number(block[4]) > 0);
    file.statements.set(place, statements);
  });
  return {
    format: 'go',
    files: Array.from(files, ([path, { hits, statements }]) => ({ path, tally: tallyOfHits(hits, statements) })),
  };
}
