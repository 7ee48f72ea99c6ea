import { expect, test } from 'vitest';
import { riskyCommands } from '../../../src/catalog/risky-commands.ts';
import { classify } from '../../../src/facts/tasks/classify.ts';

test.each([
  ['terraform -chdir=infra apply', 'deploy'],
  ['sudo env A=1 /usr/bin/terraform destroy', 'deploy'],
  ['kubectl -n prod apply -f a.yml', 'deploy'],
  ['kubectl apply --dry-run=none -f a.yml', 'deploy'],
  ['npx -y aws-cdk@2 deploy', 'deploy'],
  ['npm publish --dry-run=false', 'publish'],
  ['cargo +nightly publish', 'publish'],
  ['python3 -m twine upload dist', 'publish'],
  ['docker buildx build --push .', 'publish'],
  ['pnpm --filter db exec prisma migrate deploy', 'migrate'],
  ['bundle exec rails db:migrate', 'migrate'],
  ['uv run --with x python manage.py migrate', 'migrate'],
  ['dotenv -e .env -- cross-env A=1 prisma db push', 'migrate'],
  ['git -C . push', 'send'],
  ['rm -fr dist', 'delete'],
  ['python -m pip install x', 'install'],
  ['stripe refunds create', 'pay'],
  ['curl -sSd a=1 example.com', 'network'],
  ['scp a web:/srv', 'network'],
  ['go run github.com/goreleaser/goreleaser/v2@v2.1.0 release', 'publish'],
  ['git checkout HEAD src/a.ts', 'delete'],
  ['aws s3api delete-bucket', 'delete'],
  ['bash -ec ls', 'shell'],
])('%s is to %s', (line, category) => {
  expect(classify(line.split(' '))?.category).toBe(category);
});

test.each([
  'terraform plan -out apply',
  'terraform apply -help',
  'npm publish --dry-run',
  'npm run publish',
  'kubectl apply --dry-run=client -f a.yml',
  'git --no-pager stash push',
  'git commit -m push',
  'echo npm publish',
  'curl -fsSL example.com',
  'curl -XPUT --help',
  'rsync -a a/ b/',
  'scp web:/log .',
  'docker build .',
  'git restore --staged a.ts',
  'git checkout -b fix/a.b',
  'git checkout v1.2',
  'docker compose down',
  'docker --version push',
  'constructor toString',
])('%s is harmless', (line) => {
  expect(classify(line.split(' '))).toBeUndefined();
});

test('every entry of the catalog is found by its own words', () => {
  for (const { example: argv, category } of riskyCommands()) {
    expect(classify(argv)?.category, argv.join(' ')).toBe(category);
  }
});
