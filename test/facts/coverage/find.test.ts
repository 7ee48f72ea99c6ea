import { expect, test } from 'vitest';
import { findReports, reportPattern } from '../../../src/facts/coverage/find.ts';
import { coverageCommands } from '../../../src/facts/coverage/stacks.ts';
import { fixture, project } from './support.ts';

const GUID = '0b1e6c52-7d0c-4a52-9d57-2f6f0c3f9a10';

test('finds reports in the usual places, and nothing else', async () => {
  const reports = {
    'api/build/reports/jacoco/test/jacocoTestReport.xml': fixture('jacoco.xml'),
    'cover.out': fixture('go.out'),
    'coverage.json': fixture('coveragepy.json'),
    'coverage.xml': fixture('cobertura.xml'),
    'coverage/.resultset.json': fixture('simplecov.json'),
    'packages/web/coverage/lcov.info': 'damaged',
    'target/site/jacoco/jacoco.xml': fixture('jacoco.xml'),
    [`tests/Shop.Tests/TestResults/${GUID}/coverage.cobertura.xml`]: fixture('cobertura.xml'),
  };
  const samples = ['node_modules/x/coverage', '.venv', 'build/node_modules/x', 'fixtures', 'pkg/testdata', 'test/data'];
  const repo = project(['docs/manual.info', 'build/a.out', 'schemas/coverage.json'], {
    ...reports,
    ...Object.fromEntries(samples.map((folder) => [`${folder}/lcov.info`, fixture('lcov.info')])),
  });
  expect(await findReports(await repo.snapshot())).toEqual(Object.keys(reports));
});

test.each([
  ['web/coverage/unit/lcov.info', 'web/coverage/**'],
  [`T/TestResults/${GUID}/coverage.cobertura.xml`, 'T/TestResults/*/coverage.cobertura.xml'],
  ['src/coverage/lcov.info', 'src/coverage/lcov.info'],
  ['a*b\\c/cover.out', 'a\\*b\\\\c/cover.out'],
])('guards %s with %s', (path, pattern) => {
  expect(reportPattern(path)).toBe(pattern);
});

test('gives a command for each project, or for the files asked about', async () => {
  const files = ['go.mod', 'a.go', 'b.go', 'my web/a.ts', 'fixtures/x/Cargo.toml', 'fixtures/x/a.rs'];
  const snapshot = await project(files, { 'my web/package.json': { devDependencies: { vitest: '4' } } }).snapshot();
  const [go, web] = [
    'go test -coverprofile=coverage.out ./...',
    "cd './my web' && npx vitest run --coverage --coverage.reporter=lcov",
  ];
  expect(await coverageCommands(snapshot)).toEqual([go, web]);
  expect(await coverageCommands(snapshot, ['my web/a.ts'])).toEqual([web]);
});

test.each([
  ['pyproject.toml', 'pytest --cov'],
  ['api/pom.xml', 'cd api && mvn'],
  ['build.gradle.kts', 'jacocoTestReport'],
  ['Gemfile', 'SimpleCov'],
  ['Shop.sln', 'dotnet test'],
  ['composer.json', 'phpunit'],
  ['Cargo.toml', 'cargo llvm-cov'],
  ['.coverage', 'coverage xml'],
  ['target/jacoco.exec', 'jacoco-maven-plugin:report'],
  ['README.md', 'lcov or Cobertura'],
])('with no report, %s leads to "%s"', async (file, advice) => {
  await expect(project([file]).measure()).rejects.toMatchObject({
    name: 'PermsError',
    help: expect.stringContaining(advice),
  });
});
