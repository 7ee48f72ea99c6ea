import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import type { LintResult } from '../../model/api.d.ts';
import { isAbsolute } from '../../util/paths.ts';
import { checks } from '../checks/index.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** In a SARIF message, brackets would make a link and braces a placeholder. */
function plain(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, '$&$&').replace(/[[\]](?=.*\]\()|\](?=\()/g, '\\$&') };
}

export async function sarifOf({ findings }: LintResult): Promise<object> {
  const { checks: rules } = await checks();
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'perms',
            version,
            rules: rules.map(({ id, summary, explanation }) => ({
              id,
              shortDescription: plain(summary),
              fullDescription: plain(explanation),
              help: plain(`${explanation} See \`perms checks ${id}\`.`),
            })),
          },
        },
        columnKind: 'utf16CodeUnits',
        results: findings.map(({ check, severity, message, help, file, line, column, endLine, endColumn }) => ({
          ruleId: check,
          ruleIndex: rules.findIndex(({ id }) => id === check),
          level: LEVELS[severity],
          message: plain(`${message}. To mend it: ${help}.`),
          locations: [
            {
              physicalLocation: {
                artifactLocation: isAbsolute(file)
                  ? { uri: pathToFileURL(file).href }
                  : { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
                region: { startLine: line, startColumn: column, endLine, endColumn },
              },
            },
          ],
        })),
      },
    ],
  };
}
