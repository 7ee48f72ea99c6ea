// Streams the XML reports of Clover, Cobertura and JaCoCo.
import { createReadStream } from 'node:fs';
import { SaxesParser } from 'saxes';
import { getOrCreate } from '../../../util/collections.ts';
import { LIMITS } from '../../../util/limits.ts';
import { joinPath } from '../../../util/paths.ts';
import {
  addLine,
  confirmedBy,
  type Hits,
  Malformed,
  type Report,
  type ReportedFile,
  type Tally,
  tallyOfCounts,
  tallyOfHits,
  timeOf,
  wholeNumber,
} from '../report.ts';

/** Undefined for XML of another kind. */
export async function readXmlReport(path: string): Promise<Report | undefined> {
  const parser = new SaxesParser();
  const parents: string[] = [];
  let root: Attributes = {};
  let reader: XmlReader | undefined;
  parser.on('error', ({ message }) => {
    throw new Malformed(`at line ${parser.line}, ${message.replace(/^\d+:\d+: |\.$/g, '')}`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (parents.length === 0) root = attributes;
    else if (parents.length === 1) reader ??= readerFor(`${parents[0]}/${name}`, root);
    reader?.open(name, attributes, parents.at(-1) ?? '');
    if (parents.push(name) > LIMITS.nesting) throw new Malformed(`it nests deeper than ${LIMITS.nesting} levels`);
  });
  parser.on('closetag', ({ name }) => {
    parents.pop();
    reader?.close?.(name);
  });
  for (const event of ['text', 'cdata'] as const) {
    parser.on(event, (text) => reader?.text?.(text, parents.at(-1) ?? ''));
  }
  let started = false;
  for await (const chunk of createReadStream(path, 'utf8')) {
    parser.write(started ? chunk : chunk.trimStart());
    started = true;
  }
  parser.close();
  return reader?.finish();
}

/** Clover and Cobertura have the same root, so the element below it decides. */
function readerFor(start: string, root: Attributes): XmlReader | undefined {
  if (start === 'coverage/project') return cloverReader(root);
  if (/^coverage\/(sources|packages)$/.test(start)) return coberturaReader(root);
  return /^report\/(sessioninfo|group|package)$/.test(start) ? jacocoReader() : undefined;
}

type Attributes = Readonly<Record<string, string>>;

/** Receives the elements below the root, in order. */
interface XmlReader {
  open(name: string, attributes: Attributes, parent: string): void;
  close?(name: string): void;
  text?(text: string, parent: string): void;
  finish(): Report;
}

function required(value: string | undefined, what: string): string {
  if (!value) throw new Malformed(`${what} is missing`);
  return value;
}

function cloverReader(root: Attributes): XmlReader {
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
      // Java's Clover counts statements, of which a line can have several, and may list no lines at all.
      files.push({ path: file.path, tally: confirmedBy(stated, listed) });
      file = undefined;
    },
    finish: () => ({ format: 'clover', files, madeAt: timeOf(root.generated) }),
  };
}

function coberturaReader(root: Attributes): XmlReader {
  const sources: string[] = [];
  // One file can be spread over several classes.
  const files = new Map<string, Hits>();
  let hits: Hits | undefined;
  let lines: Record<'own' | 'ofMethods', Attributes[]> = { own: [], ofMethods: [] };
  let inMethods = false;
  return {
    open(name, attributes) {
      if (name === 'class') {
        hits = getOrCreate(files, required(attributes.filename, 'the filename of a <class>'), () => new Map());
        lines = { own: [], ofMethods: [] };
      } else if (name === 'methods') inMethods = true;
      else if (name === 'line') lines[inMethods ? 'ofMethods' : 'own'].push(attributes);
    },
    close(name) {
      if (name === 'methods') inMethods = false;
      if (name !== 'class' || !hits) return;
      // A method mostly repeats lines of its class, and Istanbul adds its declaration, which it does not count. So
      // a method's lines count only where the class lists none.
      for (const line of lines.own.length > 0 ? lines.own : lines.ofMethods) addLine(hits, line.number, line.hits);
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

function jacocoReader(): XmlReader {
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
