import { getOrCreate } from '../../../util/collections.ts';
import { timeOf } from '../report.ts';
import { addLine, type Hits, tallyOfHits } from '../tally.ts';
import { type Attributes, required, type XmlReader } from './xml-reader.ts';

export function coberturaReader(root: Attributes): XmlReader {
  const sources: string[] = [];
  // One file can be spread over several classes.
  const files = new Map<string, Hits>();
  let hits: Hits | undefined;
  let inMethods = false;
  return {
    open(name, attributes) {
      if (name === 'class') {
        hits = getOrCreate(files, required(attributes.filename, 'the filename of a <class>'), () => new Map());
      } else if (name === 'methods') inMethods = true;
      // A method repeats lines of its class. Istanbul puts its declaration there, which it does not count as a line.
      else if (name === 'line' && hits && !inMethods) addLine(hits, attributes.number, attributes.hits);
    },
    close(name) {
      if (name === 'methods') inMethods = false;
    },
    text(text, parent) {
      if (parent === 'source' && text.trim() !== '') sources.push(text.trim());
    },
    finish: () => ({
      format: 'cobertura',
      files: Array.from(files, ([path, lines]) => ({ path, tally: tallyOfHits(lines) })),
      sources,
      madeAt: timeOf(root.timestamp),
    }),
  };
}
