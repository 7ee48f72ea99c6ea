import { createReadStream } from 'node:fs';
import { SaxesParser } from 'saxes';
import { LIMITS } from '../../../util/limits.ts';
import type { Report } from '../report.ts';
import { Malformed } from '../tally.ts';
import { cloverReader } from './clover.ts';
import { coberturaReader } from './cobertura.ts';
import { jacocoReader } from './jacoco.ts';
import type { Attributes, XmlReader } from './xml-reader.ts';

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
