// Writes docs/checks.md from the checks' own metadata, with what each example really prints.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../bin/perms.js', import.meta.url));
const LANGUAGES = { '.json': 'jsonc', '.jsonc': 'jsonc', '.toml': 'toml', '.rules': 'python' };

/** What the built CLI prints in a repository with these files. With `move`, they are committed and it is staged. */
function permsIn(files, args, move) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'perms-docs-')));
  const options = { cwd: join(home, 'project'), env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8' };
  try {
    mkdirSync(options.cwd);
    execFileSync('git', ['init', '-q', '-b', 'main'], options);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(options.cwd, path)), { recursive: true });
      writeFileSync(join(options.cwd, path), text);
    }
    if (move) {
      const commit = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'start'];
      for (const step of [['add', '-A'], commit, ['mv', ...move]]) execFileSync('git', step, options);
    }
    return spawnSync(process.execPath, [BIN, ...args], options).stdout;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function sectionFor({ id, summary, explanation, example, exampleMove }, run) {
  const args = exampleMove ? ['lint', '--all', '--staged'] : ['lint', '--all'];
  const finding = run(example, args, exampleMove)
    .split('\n\n')
    .find((block) => block.includes(`[${id}]`));
  if (!finding) throw new Error(`the example of ${id} does not make it fire`);
  const files = Object.entries(example);
  const shown = files.filter(([, text]) => text !== '');
  const others = files.filter(([, text]) => text === '').map(([path]) => `\`${path}\``);
  const moved = exampleMove ? `After \`git mv ${exampleMove.join(' ')}\`, ` : '';
  return [
    `## ${id}`,
    `Finds ${summary}. ${explanation}`.replace(/`[^`]*`|([*_<[])/g, (text, active) => (active ? `\\${text}` : text)),
    '<details><summary>Example</summary>',
    ...shown.map(
      ([path, text]) => `\`${path}\`\n\n\`\`\`${LANGUAGES[extname(path)] ?? 'text'}\n${text.trimEnd()}\n\`\`\``,
    ),
    `${others.length > 0 ? `With ${others.join(', ')} in the repository, ` : ''}${moved}\`perms ${args.join(' ')}\` prints:`,
    `\`\`\`text\n${finding}\n\`\`\``,
    '</details>',
  ].join('\n\n');
}

export function checksPage(run = permsIn) {
  const { checks } = JSON.parse(run({}, ['checks', '--format', 'json']));
  const rows = checks.map(({ id, summary }) => `| [\`${id}\`](#${id}) | ${summary.replaceAll('|', '\\|')} |`);
  return `${[
    '<!-- Written by `npm run docs` from src/lint/checks. -->\n# Checks',
    'What `perms lint` finds. [Linting](lint.md) covers fixes, exceptions and output formats.',
    ['| Check | Finds |', '|---|---|', ...rows].join('\n'),
    ...checks.map((check) => sectionFor(check, run)),
  ].join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL('../docs/checks.md', import.meta.url), checksPage());
}
