import { expect, test } from 'vitest';
import { repository } from '../support/repository.ts';
import { schemaErrors } from '../support/schemas.ts';

test('each command prints the JSON that its schema describes', () => {
  const repo = repository({
    '.claude/settings.json': { permissions: { deny: ['Write(/src/**)'], allow: ['Edit(lib/**)'] } },
    'coverage/lcov.info': 'SF:src/a.js\nDA:1,1\nend_of_record\nSF:lib/b.js\nDA:1,0\nend_of_record\n',
    'src/a.js': 'a\n',
    'lib/b.js': 'b\n',
    Dockerfile: 'FROM scratch\n',
  });
  repo.commit({ 'lib/b.js': 'c\n' });
  for (const args of [
    ['lint'],
    ['checks'],
    ['lint', '--fix', '--dry-run'],
    ['init', '--by-coverage', '--dry-run'],
    ['init', '--by-coverage'],
    ['explain', 'lib/b.js', 'src', '--bash', 'ls'],
    ['init', '--remove'],
  ]) {
    expect(schemaErrors(args[0], repo.perms([...args, '--format', 'json']).json()), args.join(' ')).toEqual([]);
  }
});
