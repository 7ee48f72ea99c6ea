import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/repository.ts';

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

function pageAt(path) {
  const text = readFileSync(join(PROJECT_ROOT, path), 'utf8');
  const prose = text.replace(FENCED, '');
  return {
    path,
    text,
    prose,
    spans: [...prose.matchAll(/`([^`\n]+)`/g)].map(([, span]) => span),
    blocks: (language) => [...text.matchAll(FENCED)].filter((match) => match[1] === language).map((match) => match[2]),
  };
}

const names = readdirSync(join(PROJECT_ROOT, 'docs')).filter((name) => name.endsWith('.md'));

export const PAGES = ['README.md', ...names.map((name) => `docs/${name}`)].map(pageAt);

/** The page about checks is made by running them, and its blocks are the agents' files. */
export const WRITTEN_PAGES = PAGES.filter(({ path }) => path !== 'docs/checks.md');
