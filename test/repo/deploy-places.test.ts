import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDeployPlaces } from '../../src/facts/deploy-places.ts';
import { patternMatcher } from '../../src/patterns/path-pattern.ts';
import { workingTree } from '../../src/repo/working-tree.ts';
import { repository } from '../support/repository.ts';
import { list, listedFiles, patternsOf } from './listed-files.ts';

const found = async (files) => patternsOf(await findDeployPlaces(listedFiles(files)));
const services = (name) => [...'abcde'].flatMap((each) => [`services/${each}/${name}`, `services/${each}/main.go`]);
const MANIFEST = 'apiVersion: apps/v1\nkind: Deployment\n';

test('names each place, its tool and its files, passing over a link that leads out', async () => {
  const repo = repository({ '.github/workflows/ci.yml': '', 'deploy/prod.sh': '', 'web.yaml': MANIFEST, 'a.ts': '' });
  repo.write({ '~/outside.yaml': MANIFEST });
  repo.link('linked.yaml', repo.locate('~/outside.yaml'));
  expect(await findDeployPlaces(await workingTree(repo.root))).toEqual([
    { pattern: '.github/workflows/**', what: 'GitHub Actions', files: ['.github/workflows/ci.yml'] },
    { pattern: 'deploy/**', what: 'deployment', files: ['deploy/prod.sh'] },
    { pattern: 'web.yaml', what: 'Kubernetes', files: ['web.yaml'] },
  ]);
});

test.each([
  ['src/infra/main.tf src/index.ts', 'src/infra/**'],
  ['main.tf README.md', 'main.tf'],
  ['api/main.tf api/server.go', 'api/main.tf'],
  ['charts/web/Chart.yaml charts/web/values.yaml charts/db/Chart.yaml', 'charts/**'],
  ['docs/charts/index.yaml docs/charts/web-1.0.tgz docs/index.md', 'docs/charts/**'],
  ['roles/web/tasks/main.yml roles/web/files/motd ansible.cfg', 'ansible.cfg roles/**'],
  ['envs/test/main.tf test/main.tf', 'envs/test/**'],
  ['infra/cdk.json infra/lib/stack.ts infra/bin/app.ts', 'infra/**'],
  ['docker/Dockerfile docker/compose.yml docker/health.py', 'docker/**'],
  ['contrib/docker-compose/basic.yml contrib/docker-compose/README.md', 'contrib/docker-compose/**'],
  ['docs/docker-compose/basic.yml docs/docker-compose/README.md compose/basic.yml', 'compose/**'],
  ['compose/prod.yml compose/dev.yml', 'compose/**'],
  ['internal/docker/Dockerfile internal/docker/client.go', 'internal/docker/Dockerfile'],
  ['k8s/web.yaml k8s/db.yaml', 'k8s/**'],
  ['config/deploy.yml config/database.yml .kamal/secrets', '.kamal/** config/deploy.yml'],
  ['ios/fastlane/Fastfile ios/App.swift', 'ios/fastlane/**'],
  ['scripts/deploy-prod.sh scripts/lint.sh bin/release', 'bin/release scripts/deploy-prod.sh'],
  ['apps/docs/vercel.json apps/docs/page.tsx', 'apps/docs/vercel.json'],
  ['a*b/DOCKERFILE a*b/main.go', 'a\\*b/DOCKERFILE'],
])('%s gives %s', async (files, patterns) => {
  expect(await found(list(files))).toEqual(list(patterns));
});

test.each(
  list(`src/Deploy.tsx src/charts/Chart.tsx docs/deployment/compose.yml pkg/deploy/run.go dockerfile.go Dockerfile.md
    dockerfile_parser.go docker/client.py test/fixtures/Dockerfile pkg/testdata/Chart.yaml examples/a/main.tf
    vendor/x/.travis.yml config/locales/deployment.yml .github/ISSUE_TEMPLATE/deployment.yml src/scripts/deploy.ts
    META-INF/services/com.acme.Service scripts/deploy_test.sh lib/templates/Dockerfile src/config/deploy/plan.ts`),
)('%s only sounds like deployment', async (path) => {
  expect(await found([path])).toEqual([]);
});

test('a name that recurs gets one glob, as far as it takes no look-alike', async () => {
  expect(await found([...services('Dockerfile'), 'Dockerfile'])).toEqual(['**/Dockerfile']);
  expect(await found([...services('Dockerfile'), 'pkg/dockerfile/parse.go'])).toEqual(['services/**/Dockerfile']);
  expect(await found([...services('Dockerfile'), 'services/a/testdata/Dockerfile'])).toHaveLength(5);
  expect(await found(services('k8s/web.yaml'))).toEqual(['services/**/k8s/**']);
  expect(await found(list('a.tf b.tf c.tf d.tf e.tf examples/a.tf'))).toEqual(['*.tf']);
});

test('text decides where a name cannot', async () => {
  const files = {
    'web.yml': `\uFEFF${MANIFEST.replaceAll('\n', '\r\n')}`,
    'site.yml': '- name: Web\n  hosts: all\n',
    'template.yaml': 'Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n',
    'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\n',
    'app.json': '{ "expo": {} }',
    'ship.sh': 'docker push web\n',
    'cdk.json': '{}',
    'lib/queue.ts': "import { Stack } from 'aws-cdk-lib';",
    'lib/handler.ts': 'export {};',
  };
  expect(await found(files)).toEqual(list('cdk.json lib/queue.ts ship.sh site.yml template.yaml web.yml'));
  expect(await found({ 'app.json': '{ "name": "web" }', 'data/app.json': '{}' })).toEqual(['app.json']);
});

test('reads a bounded number of files, the likeliest first', async () => {
  const data = Array.from({ length: 5000 }, (_, index) => [`data/${index}.yaml`, 'a: 1']);
  const snapshot = listedFiles({ ...Object.fromEntries(data), 'web.yaml': MANIFEST });
  let reads = 0;
  const read = (path) => {
    reads++;
    return snapshot.read(path);
  };
  expect(patternsOf(await findDeployPlaces({ ...snapshot, read }))).toEqual(['web.yaml']);
  expect(reads).toBeLessThanOrEqual(80);
});

test('patterns take the files that they stand for, and no others', async () => {
  const folder = fc.constantFrom(...list('a b c [id] x* src k8s test dockerfile'));
  const name = fc.constantFrom(...list('Dockerfile Dockerfile Dockerfile main.tf b.tf main.go notes.md'));
  const path = fc
    .tuple(fc.array(folder, { maxLength: 3 }), name)
    .map(([folders, last]) => [...folders, last].join('/'));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(path, { maxLength: 60, size: 'max' }), async (paths) => {
      const lower = paths.map((each) => each.toLowerCase());
      const files = paths.filter((each) => !lower.some((other) => other.startsWith(`${each.toLowerCase()}/`)));
      const places = await findDeployPlaces(listedFiles(files));
      const matchers = patternsOf(places).map(patternMatcher);
      const taken = files.filter((each) => matchers.some((matches) => matches(each)));
      expect(taken.sort()).toEqual(places.flatMap((place) => place.files).sort());
      expect(patternsOf(places)).toEqual([...new Set(patternsOf(places))].sort());
    }),
  );
});
