// Looks for coverage reports where test tools usually write them, which is mostly in folders that git ignores.
import { readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { PathPattern } from '../../model/policy.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { cachedFor } from '../../util/collections.ts';
import { systemErrorCode } from '../../util/errors.ts';
import { joinPath, nameOf, parentOf, resolvePath } from '../../util/paths.ts';
import { hasStepMatching, isDependencyOrSample, isInDependency, OUTPUT_FOLDER, rawDataAdvice } from './stacks.ts';

/** Only a report has one of these names, so a damaged one is still found, and is then reported as an error. */
const CERTAIN_NAME =
  /^(lcov\.info|coverage-(final|summary)\.json|\.resultset\.json|clover\.xml|cobertura(-coverage)?\.xml|jacoco(TestReport)?\.xml)$|\.(lcov|coverprofile|cobertura\.xml)$/i;
const LIKELY_NAME = /\.(info|out|cov)$|^(?=.*(cov|cobertura|clover|jacoco|report)).*\.(xml|json|txt|dat|profile)$/i;

/** Large folders inside build output that contain no report. */
const BULK_FOLDER =
  /^(\.git|classes|test-classes|lcov-report|html|htmlcov|assets|static|intermediates|generated.*|debug|release|deps|cache|CMakeFiles|In)$/;
const TEST_FOLDER = /^(tests?|specs?|__tests__)$/;
/** How far into an ignored output folder a report is looked for. A deeper one has to be named. */
const MAX_DEPTH = 6;
const GUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The reports in the usual places, as sorted repository paths. */
export const findReports = cachedFor(async (snapshot: Snapshot): Promise<readonly string[]> => {
  const reports: string[] = [];
  for (const path of await findFiles(snapshot, (name) => CERTAIN_NAME.test(name) || LIKELY_NAME.test(name))) {
    const location = resolvePath(snapshot.root, path);
    if (CERTAIN_NAME.test(nameOf(path)) || looksLikeReport(await headOf(location).catch(() => ''))) reports.push(path);
  }
  return reports;
});

/** Binary coverage data, which its own tool must turn into a report. */
export function findRawData(snapshot: Snapshot): Promise<string[]> {
  return findFiles(snapshot, (name) => rawDataAdvice(name) !== undefined);
}

/** The pattern that guards a report, and stays the same when the tests run again. */
export function reportPattern(path: string): PathPattern {
  const steps = path.split('/').map((step) => (GUID.test(step) ? '*' : escapePattern(step)));
  const output = steps.slice(0, -1).findIndex((step) => /^\.?coverage$/.test(step));
  // Below src/ or lib/, a folder of that name is more likely code, which the rule must not match.
  const isOutput = output >= 0 && !steps.slice(0, output).some((step) => /^(src|lib|internal|pkg)$/.test(step));
  return (isOutput ? [...steps.slice(0, output + 1), '**'] : steps).join('/');
}

async function findFiles(snapshot: Snapshot, isWanted: (name: string) => boolean): Promise<string[]> {
  const found = new Set(snapshot.files.filter((path) => isWanted(nameOf(path)) && !isTestData(path)));
  const search = (folder: string, depth: number): void => {
    const entries = unlessUnreadable(() => readdirSync(resolvePath(snapshot.root, folder), { withFileTypes: true }));
    if (!entries || entries.some(({ name }) => name === 'pyvenv.cfg' || name === '.git')) return;
    for (const entry of entries) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isWanted(name)) found.add(joinPath(folder, name));
      } else if (depth < MAX_DEPTH && !BULK_FOLDER.test(name) && !isInDependency(name)) {
        search(joinPath(folder, name), depth + 1);
      }
    }
  };
  for (const entry of await snapshot.ignored()) {
    if (!entry.endsWith('/')) {
      if (isWanted(nameOf(entry))) found.add(entry);
    } else if (hasStepMatching(entry, OUTPUT_FOLDER) && !isDependencyOrSample(entry)) search(entry.slice(0, -1), 0);
  }
  const isFile = (path: string): boolean =>
    !!unlessUnreadable(() => statSync(resolvePath(snapshot.root, path)).isFile());
  return [...found].filter((path) => !isDependencyOrSample(path) && isFile(path)).sort();
}

/** A report that is checked in among the tests is their input. .NET writes its real ones there, in TestResults. */
function isTestData(path: string): boolean {
  return hasStepMatching(parentOf(path), TEST_FOLDER) && !path.includes('/TestResults/');
}

function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (systemErrorCode(error)) return undefined;
    throw error;
  }
}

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

/** For a file whose name may or may not be a report's. */
function looksLikeReport(head: string): boolean {
  const syntax = syntaxOf(head);
  if (syntax === 'xml') return /<coverage\s[^<>]*(line-rate|generated|clover)=|JACOCO|<sessioninfo\s/.test(head);
  if (syntax !== 'json') return syntax !== undefined;
  return /"(statementMap|executed_lines|branch_coverage|simplecov_version|covered_percent)"|"lines":\s*\{\s*"total"/.test(
    head,
  );
}
