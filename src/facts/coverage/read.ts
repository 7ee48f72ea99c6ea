// Reads a coverage report in any format. To add one, put a reader in formats/ and detect it in `syntaxOf`.
import { PermsError, systemErrorCode } from '../../util/errors.ts';
import { headOf, type Syntax, syntaxOf } from './find.ts';
import { readGoProfile } from './formats/go.ts';
import { readJsonReport } from './formats/json.ts';
import { readLcov } from './formats/lcov.ts';
import type { Report } from './report.ts';
import { Malformed } from './report.ts';
import { rawDataAdvice } from './stacks.ts';

const READERS: Record<Syntax, (path: string) => Promise<Report | undefined>> = {
  lcov: readLcov,
  go: readGoProfile,
  json: readJsonReport,
  xml: async (path) => (await import('./formats/xml.ts')).readXmlReport(path),
};

const FORMATS = 'lcov, Istanbul JSON, Clover, Cobertura, coverage.py JSON, Go profiles, JaCoCo XML and SimpleCov';

/** Reads the report at an absolute path, whatever its format. Messages call it `name`. */
export async function readReport(path: string, name = path): Promise<Report> {
  try {
    const head = await headOf(path);
    // Jest leaves an empty lcov.info when it measured nothing.
    const syntax = head === '' ? 'lcov' : syntaxOf(head);
    const report = syntax && (await READERS[syntax](path));
    if (report) return report;
    const conversion = rawDataAdvice(name);
    if (conversion) throw new PermsError(`${name} is raw coverage data, not a report`, `convert it: ${conversion}`);
    if (head.includes('\0')) {
      throw new PermsError(
        `${name} is binary or UTF-16, not UTF-8 text`,
        `give a report in UTF-8: perms reads ${FORMATS}`,
      );
    }
    throw new PermsError(`${name} is not a coverage report in a known format`, `perms reads ${FORMATS}`);
  } catch (error) {
    if (error instanceof Malformed) {
      throw new PermsError(
        `the coverage report ${name} is cut short or corrupt: ${error.message}`,
        'run the tests again to make a new one, or delete it',
      );
    }
    const code = systemErrorCode(error);
    if (!code) throw error;
    const cause = { ENOENT: 'does not exist', EISDIR: 'is a folder' }[code] ?? `cannot be read (${code})`;
    throw new PermsError(`the coverage report ${name} ${cause}`, 'name a report file, or none to have them found');
  }
}
