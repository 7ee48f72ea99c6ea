import { expect, test } from 'vitest';
import { findCoverageThresholds, findGitHooks, findMigrations, findSecrets } from '../../src/facts/guard-places.ts';
import { list, listedFiles, patternsOf } from './listed-files.ts';

test('finds the migration folders of the usual frameworks, and no look-alike', () => {
  const files = list(`db/migrate/20240101_users.rb db/queue_migrate/1_jobs.rb prisma/migrations/1_init/migration.sql
    alembic/versions/ab12_users.py src/main/resources/db/migration/V1__init.sql drizzle/0000_init.sql Data/Migrations/Init.cs
    docs/migrations/v2.sql site/migrations/v2.md test/migrations/1.sql cmd/migrate/main.go ui/migrations/Page.tsx`);
  expect(patternsOf(findMigrations(listedFiles(files)))).toEqual(
    list(`Data/Migrations/** alembic/versions/** db/migrate/** db/queue_migrate/** drizzle/** prisma/migrations/**
      src/main/resources/db/migration/**`),
  );
});

test('many apps share one migration rule', () => {
  const files = [...'abcde'].map((app) => `shop/${app}/migrations/0001_initial.py`);
  expect(findMigrations(listedFiles(files))).toEqual([
    { pattern: 'shop/**/migrations/**', what: 'database migrations', files },
  ]);
});

test('finds git hooks, and not the hooks of an application', () => {
  const files = list(`.husky/pre-commit lefthook.yml .pre-commit-config.yaml scripts/git-hooks/pre-push
    src/hooks/useUser.ts test/fixtures/lefthook.yml`);
  expect(patternsOf(findGitHooks(listedFiles(files)))).toEqual(
    list('.husky/** .pre-commit-config.yaml lefthook.yml scripts/git-hooks/pre-push'),
  );
});

test('a shared config file counts only when it speaks of coverage', async () => {
  const files = {
    'codecov.yml': '',
    'a/package.json': '{ "jest": { "coverageThreshold": {} } }',
    'b/package.json': '{ "devDependencies": { "c8": "^10" } }',
    'a/vitest.config.ts': 'export default { test: { coverage: { thresholds: { lines: 80 } } } }',
    'b/vitest.config.ts': 'export default { test: { exclude: [] } }',
    'a/setup.cfg': '\uFEFF[coverage:run]\r\nomit = x\r\n',
    'b/pyproject.toml': 'dependencies = ["coverage"]',
    'a/pom.xml': '<artifactId>jacoco-maven-plugin</artifactId><minimum>0.8</minimum></plugin>',
    'b/pom.xml': '<artifactId>jacoco-maven-plugin</artifactId></plugin><exclude>x</exclude>',
    'spec/spec_helper.rb': 'SimpleCov.minimum_coverage 90',
  };
  expect(patternsOf(await findCoverageThresholds(listedFiles(files)))).toEqual(
    list('a/package.json a/pom.xml a/setup.cfg a/vitest.config.ts codecov.yml spec/spec_helper.rb'),
  );
});

test('lists only the secrets that the standard patterns leave readable', () => {
  const files = list('.env web/.env.local .env.example config/master.key prod.env infra/terraform.tfstate');
  expect(patternsOf(findSecrets(listedFiles(files)))).toEqual(['infra/terraform.tfstate', 'prod.env']);
});

test('finds a file that has all the migrations', () => {
  const files = list(`internal/database/migrations.go app/migrations.py Data/Migrations.cs cmd/migrate.go
    db/migrations_test.go tests/migrations.py docs/migrations.md ui/Migrations.tsx`);
  expect(patternsOf(findMigrations(listedFiles(files)))).toEqual(
    list('Data/Migrations.cs app/migrations.py internal/database/migrations.go'),
  );
});

test('finds a tracked git hook outside a folder of hooks', () => {
  const files = list(`scripts/pre-push tools/pre-commit.sh bin/commit-msg.py src/hooks/pre-commit.js
    templates/pre-push docs/pre-commit.md test/pre-push`);
  expect(patternsOf(findGitHooks(listedFiles(files)))).toEqual(
    list('bin/commit-msg.py scripts/pre-push tools/pre-commit.sh'),
  );
});
