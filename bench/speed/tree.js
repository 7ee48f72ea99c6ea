// The files and rules of a made-up monorepo.
const AREAS = ['api', 'auth', 'billing', 'jobs', 'search', 'store', 'ui', 'util'];
const FILES_PER_FOLDER = 10;
const FOLDERS_PER_PACKAGE = 50;

/** The same numbers in [0, 1) on every run. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export function folderAt(index) {
  const module = index % FOLDERS_PER_PACKAGE;
  return `packages/p${Math.floor(index / FOLDERS_PER_PACKAGE)}/src/${AREAS[module % AREAS.length]}/m${module}`;
}

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Path to text, for `count` files in all. A fifth of the code is tests. */
export function treeOf(count) {
  const files = new Map([
    ['.gitignore', 'node_modules/\ncoverage/\n.env\n'],
    ['README.md', '# Shop\n'],
    [
      'package.json',
      json({ workspaces: ['packages/*'], scripts: { test: 'vitest run', deploy: 'sh deploy/prod.sh' } }),
    ],
    ['deploy/prod.sh', 'kubectl apply -f deploy/app.yaml\n'],
    ['deploy/app.yaml', 'apiVersion: apps/v1\nkind: Deployment\n'],
    ['.github/workflows/ci.yml', 'on: push\njobs:\n  test:\n    steps:\n      - run: npm test\n'],
  ]);
  for (let index = 0; files.size < count; index++) {
    const folder = folderAt(Math.floor(index / FILES_PER_FOLDER));
    const [, name] = folder.split('/');
    const manifest = `packages/${name}/package.json`;
    if (!files.has(manifest)) files.set(manifest, json({ name, scripts: { build: 'tsc', test: 'vitest run' } }));
    else if (index % 5 === 4) files.set(`${folder}/part${index - 1}.test.ts`, `import './part${index - 1}.ts';\n`);
    else files.set(`${folder}/part${index}.ts`, `export const part = ${index};\n`);
  }
  return files;
}

const COMMON_RULES = [
  ['deny', 'Edit(/deploy/**)'],
  ['deny', 'Bash(git push *)'],
  ['allow', 'Bash(npm test *)'],
  ['deny', 'Read(.env)'],
  ['deny', 'Edit(/.github/workflows/**)'],
  ['ask', 'Edit(**/package.json)'],
  ['deny', 'Bash(kubectl *)'],
  ['deny', 'Bash(npm run deploy *)'],
  ['deny', 'Read(**/*.pem)'],
  ['allow', 'WebFetch(domain:docs.example.com)'],
];

/** Claude Code's settings. Past the common rules, 7 in 10 are of paths and 3 of commands, or all name a path for `pathTool`. */
export function settingsOf(count, paths, pathTool) {
  const code = paths.filter((path) => path.endsWith('.ts'));
  const permissions = { allow: [], ask: [], deny: [] };
  const taken = new Set();
  for (let index = 0; index < count; index++) {
    const file = code[Math.floor((index * code.length) / count)];
    const folder = file.slice(0, file.lastIndexOf('/'));
    const [verdict, rule] =
      COMMON_RULES[index] ??
      [
        ['allow', `Edit(/${folder}/**)`],
        ['deny', `Edit(/${file})`],
        ['allow', `Bash(make check-${index} *)`],
        ['allow', `Edit(/${folder}/*.test.ts)`],
        ['ask', `Edit(/${file})`],
        ['ask', `Bash(tool${index} sync *)`],
        ['deny', `Edit(/${file})`],
        ['deny', `Read(/${file})`],
        ['deny', `Bash(tool${index} release *)`],
        ['allow', `Edit(/${folder}/*.ts)`],
      ][index % 10];
    const text = taken.has(rule) || (pathTool && !rule.startsWith('Edit(')) ? `Edit(/${file})` : rule;
    permissions[verdict].push(pathTool ? text.replace('Edit', pathTool) : text);
    taken.add(rule);
  }
  return json({ permissions });
}
