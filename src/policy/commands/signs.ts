// Which tools a repository shows signs of.
import { NODE_LOCK_FILES } from '../../catalog/package-managers.ts';
import { toolByText } from '../../facts/deploy-places.ts';
import { textOrEmpty } from '../../facts/file-kind.ts';
import { classify } from '../../facts/tasks/classify.ts';
import { isOwnFile, TaskFiles } from '../../facts/tasks/runner.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { matchesWildcard, starPattern } from '../../patterns/wildcard.ts';
import { filesIn, filesNamed, foldersOf } from '../../repo/listing.ts';
import { getOrCreate, groupBy } from '../../util/collections.ts';
import { PermsError } from '../../util/errors.ts';
import { nodeAt, parseJson, propertiesOf } from '../../util/json-tree.ts';
import { joinPath, nameOf, parentOf } from '../../util/paths.ts';

/** A JavaScript package of the repository. */
export interface NodePackage {
  readonly file: string;
  readonly name: string | undefined;
  readonly dependencies: readonly string[];
  /** The package manager that installs it: npm, pnpm, yarn or bun. */
  readonly manager: string;
  /** A filter such as `pnpm --filter NAME` reaches it from the root. */
  readonly isInWorkspace: boolean;
}

export interface Signs {
  /** A file or folder of this name, in any folder. A `*` is any text. */
  hasFile(name: string): boolean;
  /** A word of a manifest, which in TOML also takes in table names such as `tool.uv`. */
  hasDependency(name: string): boolean;
  /** The programs whose risky commands CI runs, and `kubectl` where there are Kubernetes manifests. */
  readonly programs: ReadonlySet<string>;
  readonly packages: readonly NodePackage[];
}

const MANIFEST =
  /(^|\/)(package\.json|composer\.json|pyproject\.toml|setup\.cfg|requirements[^/]*\.txt|Pipfile|Gemfile|go\.mod|Cargo\.toml)$/;
const CI_FILE =
  /^(\.github\/workflows\/[^/]+|\.gitlab-ci|\.circleci\/config|azure-pipelines|bitbucket-pipelines)\.ya?ml$/;
/** How many are read in the search for a Kubernetes manifest, the likeliest first. */
const MOST_YAML_FILES = 80;

interface Manifest {
  readonly dependencies: readonly string[];
  readonly name?: string | undefined;
  readonly manager?: string | undefined;
  readonly hasWorkspaces?: boolean;
}

function parseManifest(text: string, path: string): Manifest {
  if (!path.endsWith('.json')) {
    const words = text.replace(/#.*/g, '').match(/[\w./-]+/g) ?? [];
    return { dependencies: words.map((word) => word.toLowerCase().replace(/\/v\d+$/, '')) };
  }
  const { tree } = parseJson({ path, text }, 'jsonc');
  const textAt = (key: string): string | undefined => {
    const node = nodeAt(tree, [key]);
    return node?.type === 'string' ? node.value : undefined;
  };
  return {
    dependencies: ['dependencies', 'devDependencies', 'require', 'require-dev'].flatMap((key) =>
      propertiesOf(nodeAt(tree, [key])).map(({ name }) => name),
    ),
    name: textAt('name'),
    manager: /^(npm|pnpm|yarn|bun)@/.exec(textAt('packageManager') ?? '')?.[1],
    hasWorkspaces: nodeAt(tree, ['workspaces']) !== undefined,
  };
}

/** A sign only adds gates, so each line is read as a command whether or not YAML makes it one. */
function riskyProgramsIn(text: string): string[] {
  return text.split(/\n|&&|[;|]/).flatMap((line) => {
    const words = line.match(/[^\s"']+/g)?.filter((word) => !/^(-|(run|script|command):|\w+=.*)$/.test(word));
    return classify(words ?? [], { inScript: true })?.command.words[0] ?? [];
  });
}

async function hasKubernetesManifests(snapshot: Snapshot): Promise<boolean> {
  const isLikely = (path: string): number => Number(/k8s|kube|deploy|manifest|infra|ops|cluster/i.test(path));
  const candidates = filesNamed(snapshot.files, ['*.yml', '*.yaml'])
    .filter((path) => !path.startsWith('.github/') && isOwnFile('', path))
    .sort((a, b) => isLikely(b) - isLikely(a))
    .slice(0, MOST_YAML_FILES);
  const texts = await Promise.all(candidates.map((path) => textOrEmpty(snapshot, path)));
  return candidates.some((path, index) => toolByText(path, texts[index] ?? '') === 'Kubernetes');
}

function nodePackages(files: TaskFiles, manifests: ReadonlyMap<string, Manifest>): NodePackage[] {
  /** The nearest folder that names a package manager, and that manager. */
  function installerOf(folder: string): [folder: string, manager: string] {
    const named = manifests.get(joinPath(folder, 'package.json'))?.manager;
    const manager = named ?? [...NODE_LOCK_FILES].find(([lock]) => files.has(joinPath(folder, lock)))?.[1];
    return manager || folder === '' ? [folder, manager ?? 'npm'] : installerOf(parentOf(folder));
  }
  const hasWorkspaces = files.has('pnpm-workspace.yaml') || manifests.get('package.json')?.hasWorkspaces === true;
  return [...manifests]
    .filter(([file]) => nameOf(file) === 'package.json')
    .map(([file, { name, dependencies }]) => {
      const [top, manager] = installerOf(parentOf(file));
      const isInWorkspace = hasWorkspaces && top === '' && file !== 'package.json';
      return { file, name, dependencies, manager, isInWorkspace };
    });
}

export async function signsIn(snapshot: Snapshot): Promise<Signs> {
  const taskFiles = new TaskFiles(snapshot);
  const isOwn = (path: string): boolean => isOwnFile('', path);
  const manifests = new Map<string, Manifest>();
  for (const path of snapshot.files.filter((each) => MANIFEST.test(each) && isOwn(each))) {
    const found = await taskFiles.parse(path, parseManifest);
    if (found && !(found instanceof PermsError)) manifests.set(path, found);
  }
  const dependencies = new Set([...manifests.values()].flatMap((manifest) => manifest.dependencies));

  const programs = new Set<string>();
  for (const path of snapshot.files.filter((each) => CI_FILE.test(each))) {
    const found = await taskFiles.parse(path, riskyProgramsIn);
    if (Array.isArray(found)) for (const program of found) programs.add(program);
  }
  if (await hasKubernetesManifests(snapshot)) programs.add('kubectl');

  const folders = groupBy(foldersOf(snapshot.files), nameOf);
  const known = new Map<string, boolean>();
  const find = (name: string): boolean => {
    const wildcard = starPattern(name);
    const isNamed = (each: string): boolean => matchesWildcard(wildcard, each);
    const places = name.includes('*') ? [...folders.keys()].filter(isNamed) : [name];
    return (
      filesNamed(snapshot.files, [name]).some((path) => isNamed(nameOf(path)) && isOwn(path)) ||
      places.some((each) => folders.get(each)?.some((folder) => filesIn(snapshot.files, folder).some(isOwn)))
    );
  };
  return {
    hasFile: (name) => getOrCreate(known, name, () => find(name)),
    hasDependency: (name) => dependencies.has(name),
    programs,
    packages: nodePackages(taskFiles, manifests),
  };
}

/** The package managers of the packages that depend on one of these, or else that of the outermost package. */
export function managersOf({ packages }: Signs, dependencies: readonly string[] = []): string[] {
  const outermostFirst = packages.toSorted((a, b) => a.file.split('/').length - b.file.split('/').length);
  const users = outermostFirst.filter((each) => dependencies.some((name) => each.dependencies.includes(name)));
  return [...new Set((users.length > 0 ? users : outermostFirst.slice(0, 1)).map(({ manager }) => manager))];
}

/** The package managers of the packages that define these tasks. */
export function managersOfTasks({ packages }: Signs, tasks: readonly { readonly file: string }[]): string[] {
  const defining = packages.filter(({ file }) => tasks.some((task) => task.file === file));
  return [...new Set(defining.toSorted((a, b) => a.file.length - b.file.length).map(({ manager }) => manager))];
}

/** The program whose `run` starts the repository's Python tools, if there is one. */
export function pythonRunnerOf(signs: Signs): string | undefined {
  const locks = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile' };
  return Object.entries(locks).find(([name, lock]) => signs.hasFile(lock) || signs.hasDependency(`tool.${name}`))?.[0];
}
