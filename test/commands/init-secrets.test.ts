import { expect, test } from 'vitest';
import { envrcContainsSecret } from '../../src/catalog/secrets.ts';
import { repository } from '../support/repository.ts';

const BOTH = ['init', '--agent', 'all', '--format', 'json'];

/** One verdict where both agents agree. */
function reads(repo, paths) {
  const flags = paths.flatMap((path) => ['--read', repo.locate(path)]);
  const { results } = repo.perms(['explain', ...flags, '--agent', 'all', '--format', 'json']).json();
  return paths.map((_, at) => [...new Set([results[at].verdict, results[at + paths.length].verdict])].join(' or '));
}

test('an ignored .envrc and the credentials of package registries are denied to both agents', () => {
  const repo = repository({ '.gitignore': '.envrc\n', '.envrc': 'use flake\n' });
  expect(repo.perms(BOTH).json().warnings).toEqual([]);
  const paths = ['.envrc', 'api/.envrc', '~/.pypirc', '~/.cargo/credentials.toml', '~/.m2/settings.xml', '~/.pgpass'];
  expect(new Set(reads(repo, paths))).toEqual(new Set(['deny']));
});

test('a tracked, harmless .envrc stays readable without a word, and the others do not', () => {
  const repo = repository({ '.envrc': 'use flake\n', 'api/.envrc': 'export API_TOKEN=placeholder\n' });
  repo.write({ 'new/.envrc': 'export X=placeholder\n' });
  expect(repo.perms(BOTH).json().warnings).toEqual([]);
  expect(reads(repo, ['.envrc', 'api/.envrc', 'new/.envrc', '.envrc.local'])).toEqual([
    'allow',
    'deny',
    'deny',
    'deny',
  ]);
  expect(repo.perms(['lint', '--format', 'json']).json().findings).toEqual([]);

  repo.write({ '.gitignore': 'web/.envrc\n', 'web/.envrc': 'export DB_PASSWORD=placeholder\n' });
  expect(repo.perms(['lint']).stdout).toContain('can read web/.envrc');
});

test.each([
  ['use flake\ndotenv_if_exists .env\nPATH_add bin', false],
  ['export GITHUB_TOKEN="$(gh auth token)"\nexport SSH_KEY=~/.ssh/work\nexport AUTHOR=me', false],
  ['export STRIPE_KEY="placeholder"', true],
  ['export AWS_SECRET_ACCESS_KEY=placeholder\r\n', true],
  ['export DATABASE_URL=postgres://app:correct-horse-42@db/app', true],
])('%j holds a secret: %s', (text, expected) => {
  expect(envrcContainsSecret(text)).toBe(expected);
});

test("a sandbox that hides Maven's settings is named, with a pin that works", () => {
  const repo = repository({ 'pom.xml': '<project/>' });
  const said = (flags) => {
    const { agents, warnings } = repo.perms([...BOTH, ...flags]).json();
    const isAboutIt = (text) => text.includes('The sandbox hides');
    const told = agents.filter(({ losses }) => losses.some(({ message }) => isAboutIt(message)));
    return [told.map(({ agent }) => agent), warnings.filter(isAboutIt).length];
  };
  expect(said([])).toEqual([['codex'], 0]);
  repo.write({ '~/.m2/settings.xml': '<settings/>' });
  expect(said(['--sandbox'])).toEqual([['claude', 'codex'], 2]);
  const readPins = { '~/.m2/settings.xml': 'allow', '~/.m2/settings-security.xml': 'allow' };
  repo.write({ '.perms/config.jsonc': { version: 1, sandbox: true, readPins } });
  expect(said([])).toEqual([[], 0]);
  expect(repo.read('.codex/config.toml')).not.toContain('.m2/settings');
});
