// The Codex half of invalid-syntax and duplicate-key, for config.toml.

import { removalOf } from '../../agents/codex/rewrite.ts';
import type { ConfigFile } from '../../agents/codex/settings/file.ts';
import { parseToml, REPEATED_KEY } from '../../agents/codex/settings/toml.ts';
import type { Fault } from '../../model/settings.ts';
import { applyEdits, type Range } from '../../util/source-file.ts';
import type { Finding } from '../check.ts';
import type { Project } from '../project.ts';
import { configFiles } from './config-files.ts';

type Mending = Pick<Finding, 'help' | 'edits'>;

function lineAround(text: string, offset: number): Range & { line: string } {
  const start = text.slice(0, offset).lastIndexOf('\n') + 1;
  const [, indent = '', line = ''] = /^([\uFEFF \t]*)(.*)/.exec(text.slice(start)) ?? [];
  return { offset: start + indent.length, length: line.length, line };
}

/** The first rewriting of the line that gets the parser past it. */
function reworded(file: ConfigFile, { range }: Fault): Mending {
  if (file.text[range.offset] === '\r' && file.text[range.offset + 1] !== '\n') {
    const edits = [...file.text.matchAll(/\r(?!\n)/g)].map(({ index }) => ({ offset: index, length: 1, text: '\n' }));
    return { help: 'end each line with LF or CRLF', edits };
  }
  const { line, offset, length } = lineAround(file.text, range.offset);
  for (const text of [
    line.replace(/^\/\//, '#'),
    line.replace(/(?<== {0,8})(True|False)\b/, (word) => word.toLowerCase()),
    line.replace(/^([^=]*= *)([:A-Za-z][\w:.-]*)(?= *(#|$))/, '$1"$2"'),
    line.replace(/^[^\s"'=[#]+(?= *=)/, '"$&"'),
    line.replace(/^(\[[\w.-]+\.)(:\w+)\]/, '$1"$2"]'),
    line.replace(/"([A-Za-z]:\\[^"']*)"/g, "'$1'"),
  ]) {
    if (text === line) continue;
    const edits = [{ offset, length, text }];
    const next = parseToml({ path: file.path, text: applyEdits(file.text, edits) }).fault;
    if (!next || next.range.offset > offset + text.length) return { help: `use ${text.trim()}`, edits };
  }
  return { help: 'make it valid TOML: strings and paths stand in quotes, and comments start with #' };
}

function merged({ text }: ConfigFile, { range }: Fault): Mending {
  const { line, ...place } = lineAround(text, range.offset);
  if (line.startsWith('[')) return { help: 'move these keys into the earlier table of this name' };
  const above = text
    .slice(0, place.offset)
    .split('\n')
    .map((each) => each.trim());
  const sameTable = above.slice(above.findLastIndex((each) => each.startsWith('[')) + 1);
  const isWhole = !parseToml({ path: '', text: line }).fault;
  return isWhole && sameTable.includes(line.trim())
    ? { help: 'remove it, since the earlier line is the same', edits: [removalOf(text, place)] }
    : { help: 'keep only the one that you mean' };
}

function* findings(project: Project, isRepeat: boolean): Generator<Finding> {
  for (const { file } of configFiles(project)) {
    const fault = file.faults.find(({ kind }) => kind === 'syntax');
    if (!fault || (fault.message === REPEATED_KEY) !== isRepeat) continue;
    yield {
      agent: 'codex',
      severity: 'error',
      place: { file, range: fault.range },
      message: `Codex refuses to start, because of ${fault.message}`,
      label: isRepeat ? 'defined again here' : 'not TOML',
      ...(isRepeat ? merged(file, fault) : reworded(file, fault)),
      isRisky: true,
    };
  }
}

export function malformedToml(project: Project): Generator<Finding> {
  return findings(project, false);
}

export function repeatedTomlKeys(project: Project): Generator<Finding> {
  return findings(project, true);
}
