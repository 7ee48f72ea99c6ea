import { type ReportedFile, timeOf } from '../report.ts';
import { addLine, confirmedBy, type Hits, type Tally, tallyOfCounts, tallyOfHits } from '../tally.ts';
import { type Attributes, required, type XmlReader } from './xml-reader.ts';

export function cloverReader(root: Attributes): XmlReader {
  const files: ReportedFile[] = [];
  let file: { path: string; hits: Hits; stated?: Tally } | undefined;
  return {
    open(name, attributes, parent) {
      if (name === 'file') {
        file = { path: required(attributes.path ?? attributes.name, 'the name of a <file>'), hits: new Map() };
      } else if (file && parent === 'file' && name === 'metrics') {
        file.stated = tallyOfCounts(attributes.coveredstatements, attributes.statements);
      } else if (file && name === 'line' && attributes.type !== 'method' && attributes.count !== undefined) {
        addLine(file.hits, attributes.num, attributes.count);
      }
    },
    close(name) {
      if (name !== 'file' || !file) return;
      const listed = tallyOfHits(file.hits);
      const { stated = listed } = file;
      // Java's Clover counts statements, of which a line can hold several, and may list no lines at all.
      files.push({ path: file.path, tally: confirmedBy(stated, listed) });
      file = undefined;
    },
    finish: () => ({ format: 'clover', files, madeAt: timeOf(root.generated) }),
  };
}
