import { joinPath } from '../../../util/paths.ts';
import { type ReportedFile, timeOf } from '../report.ts';
import { addLine, type Hits, type Tally, tallyOfCounts, tallyOfHits, wholeNumber } from '../tally.ts';
import { required, type XmlReader } from './xml-reader.ts';

export function jacocoReader(): XmlReader {
  const files: ReportedFile[] = [];
  const groups: string[] = [];
  let folder = '';
  let lastDump = 0;
  let file: { path: string; hits: Hits; stated?: Tally } | undefined;
  return {
    open(name, attributes) {
      if (name === 'sessioninfo') lastDump = Math.max(lastDump, Number(attributes.dump) || 0);
      else if (name === 'group') groups.push(attributes.name ?? '');
      else if (name === 'package') folder = attributes.name ?? '';
      else if (name === 'sourcefile') {
        file = { path: joinPath(folder, required(attributes.name, 'the name of a <sourcefile>')), hits: new Map() };
      } else if (file && name === 'line') addLine(file.hits, attributes.nr, attributes.ci ?? 0);
      else if (file && name === 'counter' && attributes.type === 'LINE') {
        const covered = wholeNumber(attributes.covered, 'a covered count');
        file.stated = tallyOfCounts(covered, covered + wholeNumber(attributes.missed, 'a missed count'));
      }
    },
    close(name) {
      if (name === 'group') groups.pop();
      if (name !== 'sourcefile' || !file) return;
      const { path, hits, stated } = file;
      files.push({
        path,
        tally: stated && stated.total > hits.size ? stated : tallyOfHits(hits),
        module: groups.at(-1),
      });
      file = undefined;
    },
    finish: () => ({ format: 'jacoco', files, madeAt: timeOf(lastDump) }),
  };
}
