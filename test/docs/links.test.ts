import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/repository.ts';
import { PAGES } from './manual.ts';

const exists = (path) => existsSync(join(PROJECT_ROOT, path));

function linksOf({ path, prose }) {
  return [...prose.replace(/`[^`\n]+`/g, '').matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].map(
    ([, file, anchor]) => ({ file: file ? posix.join(posix.dirname(path), file) : path, anchor }),
  );
}

/** As GitHub names them. */
function anchorsOf(file) {
  const headings = PAGES.find(({ path }) => path === file)?.prose.match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(PAGES)('the links of $path lead to a file and a heading', (page) => {
  const dead = linksOf(page).filter(
    ({ file, anchor }) => !exists(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(dead).toEqual([]);
});

test('the README links to every page', () => {
  const [readme, ...others] = PAGES;
  const linked = linksOf(readme).map(({ file }) => file);
  expect(others.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});

test('the source files that the manual names exist', () => {
  // Elsewhere `src/` and `test/` may be the reader's own.
  const own = /^(src\/(core|catalog|lint|agents|coverage)\/|fixtures\/|bench\/|examples\/|schemas\/|\.ci\/)[\w./-]*$/;
  const any = /^(src|test|scripts|bin|lib)\/[\w./-]*$/;
  const named = PAGES.flatMap(({ path, text, spans }) => [
    ...spans.filter((span) => own.test(span) || (/architecture|contributing/.test(path) && any.test(span))),
    ...(text.match(/(?<=\bnode )(bench|scripts)\/[\w./-]+/g) ?? []),
  ]);
  expect(named).toContain('src/model/agent.ts');
  expect(named.filter((path) => !exists(path))).toEqual([]);
});
