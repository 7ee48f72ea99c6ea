// What the hook remembers of one run. Each event starts a new process, and parallel calls start several at once, so the
// records are files outside the repository, and the log is only ever appended to.
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { POLICY_FILES } from '../model/policy.ts';
import { listDiskFolder, portablePath } from '../repo/disk.ts';

const KEPT_DAYS = 30;

export function stateFolder(): string {
  return portablePath(`${process.env.XDG_STATE_HOME || `${homedir()}/.local/state`}/perms`);
}

function runsFolder(root: string): string {
  return `${stateFolder()}/runs/${root.replace(/^\/+|:/g, '')}/.runs`;
}

/** The policy file in the working tree, if there is one. */
export function policyFileOf(root: string): string | undefined {
  return POLICY_FILES.find((name) => existsSync(`${root}/${name}`));
}

/** A person has changed the policy, so the runs under way are to read it again and not take the change for their own. */
export function releaseRuns(root: string): void {
  const folder = runsFolder(root);
  for (const run of listDiskFolder(folder))
    for (const name of ['policy', 'turn']) rmSync(`${folder}/${run}/${name}`, { force: true });
}

/** `call` and `refusal` have a call's id. `asked` has a call's key and the time. `kept` has a path and its digest. */
export type Note = readonly [
  kind: 'call' | 'refusal' | 'transcript' | 'asked' | 'kept',
  key: string,
  value?: string | number,
];

export class Run {
  readonly root: string;
  private readonly folder: string;

  constructor(root: string, session: string) {
    this.root = root;
    this.folder = `${runsFolder(root)}/run-${session.replace(/[^\w-]/g, '_').slice(0, 100)}`;
  }

  has(name: string): boolean {
    return existsSync(`${this.folder}/${name}`);
  }

  load<Value>(name: string): Value | undefined {
    return this.has(name) ? (JSON.parse(readFileSync(`${this.folder}/${name}`, 'utf8')) as Value) : undefined;
  }

  save(name: string, value: unknown): void {
    this.replace(name, (draft) => writeFileSync(draft, JSON.stringify(value)));
  }

  forget(name: string): void {
    rmSync(`${this.folder}/${name}`, { force: true });
  }

  note(...note: Note): void {
    appendFileSync(`${this.folder}/log`, `${JSON.stringify(note)}\n`);
  }

  notes(kind: Note[0]): Note[] {
    const text = this.has('log') ? readFileSync(`${this.folder}/log`, 'utf8') : '';
    // Another process may be half way through the last line.
    return text
      .split('\n')
      .slice(0, -1)
      .flatMap((line) => (line.startsWith(`["${kind}"`) ? [JSON.parse(line) as Note] : []));
  }

  /** The run keeps to a copy of the policy, so that a script or a checkout that changes the file widens nothing. */
  policyBytes(): Buffer | undefined {
    if (!this.has('policy')) {
      const file = policyFileOf(this.root);
      if (!file) return undefined;
      this.replace('policy', (draft) => copyFileSync(`${this.root}/${file}`, draft));
      if (!this.has('start')) this.save('start', Date.now());
    }
    return readFileSync(`${this.folder}/policy`);
  }

  /** Differs whenever the policy in the working tree has been written. */
  policyStamp(): string {
    return POLICY_FILES.map((name) => statSync(`${this.root}/${name}`, { throwIfNoEntry: false })?.ctimeMs).join();
  }

  /** Deletes the records of runs that ended long ago. */
  tidy(): void {
    const folder = runsFolder(this.root);
    const isOld = (path: string): boolean =>
      Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > KEPT_DAYS * 86_400_000;
    for (const path of listDiskFolder(folder).map((name) => `${folder}/${name}`))
      if (isOld(path)) rmSync(path, { recursive: true, force: true });
  }

  private replace(name: string, write: (draft: string) => void): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = `${this.folder}/${name}.${process.pid}`;
    write(draft);
    renameSync(draft, `${this.folder}/${name}`);
  }
}
