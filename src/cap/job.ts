// A job is a folder in `.perms/jobs` or the config's `capFolder`, with what a person approved and a ledger of what was done.

import { closeSync, existsSync, lstatSync, mkdirSync, openSync, readdirSync, readFileSync } from 'node:fs';
import validate from '../../schemas/job.schema.json?validator';
import { AGENTS } from '../agents/index.ts';
import { JOBS_FOLDER } from '../model/policy.ts';
import { jobsFolder } from '../project/store.ts';
import { parseStoredFile } from '../project/stored-file.ts';
import { writeWhole } from '../project/write-whole.ts';
import { gitFields } from '../repo/git.ts';
import { PermsError, systemErrorCode } from '../util/errors.ts';
import { parentOf } from '../util/paths.ts';
import { sha256 } from './frozen.ts';
import { Ledger } from './ledger.ts';
import type { Tree } from './tree.ts';

export interface Approval {
  readonly version: 1;
  readonly max: number;
  readonly command: readonly string[];
  /** Where it runs, from the root. */
  readonly folder: string;
  /** The PATH that it runs with. */
  readonly path: string;
  /** SHA-256 by path: from the root, or absolute outside it. */
  readonly frozen: Readonly<Record<string, string>>;
  /** The rest of the repository. An older approval lacks it, and freezes only `frozen`. */
  readonly tree?: { readonly digest: string; readonly list: string; readonly unfrozen: readonly string[] };
  /** One of `frozen`. Its values are never copied. */
  readonly envFile?: string | undefined;
  readonly column?: string | undefined;
  readonly targets: readonly string[];
}

export function jobNames(root: string): string[] {
  const folder = jobsFolder(root, AGENTS).location;
  return existsSync(folder)
    ? readdirSync(folder)
        .filter((name) => existsSync(`${folder}/${name}/approval.json`))
        .sort()
    : [];
}

export class Job {
  readonly root: string;
  readonly name: string;
  readonly folder: string;
  /** The folder as a message names it. */
  private readonly shown: string;

  private constructor(root: string, name: string) {
    this.root = root;
    this.name = name;
    const { shown, location } = jobsFolder(root, AGENTS);
    this.folder = `${location}/${name}`;
    this.shown = `${shown}/${name}`;
  }

  /** Refuses a job that git tracks or that is behind a link, since someone else may have written its approval. */
  static async open(root: string, name: string): Promise<Job> {
    if (!/^[\p{L}\d][\p{L}\d._-]{0,99}$/u.test(name))
      throw new PermsError(`"${name}" cannot name a job`, 'use letters, digits, ".", "_" and "-"');
    const linked = [
      '.perms',
      JOBS_FOLDER,
      `${JOBS_FOLDER}/.gitignore`,
      ...['', '/approval.json', '/files.json', '/ledger.jsonl'].map((file) => `${JOBS_FOLDER}/${name}${file}`),
    ].find((path) => lstatSync(`${root}/${path}`, { throwIfNoEntry: false })?.isSymbolicLink());
    if (linked) throw new PermsError(`${linked} is a link`, 'a job has to lie in the repository itself');
    const [tracked] = await gitFields(root, ['ls-files', '-z', '--', `:(icase,literal)${JOBS_FOLDER}/${name}`]);
    if (tracked)
      throw new PermsError(
        `git tracks ${tracked}, so it may not be your approval`,
        `run \`git rm -r --cached ${JOBS_FOLDER}\`, and approve the job again`,
      );
    return new Job(root, name);
  }

  approval(): Approval | undefined {
    if (!existsSync(`${this.folder}/approval.json`)) return undefined;
    const file = {
      path: `${this.shown}/approval.json`,
      text: readFileSync(`${this.folder}/approval.json`, 'utf8'),
    };
    return parseStoredFile(file, validate, 'a person has to approve the job again') as Approval;
  }

  /** Undefined where files.json is not the one that was approved, as after an approval that was cut short. */
  tree(digest: string): Tree | undefined {
    const location = `${this.folder}/files.json`;
    const text = existsSync(location) ? readFileSync(location, 'utf8') : '';
    return sha256(text) === digest ? JSON.parse(text) : undefined;
  }

  get hasLedger(): boolean {
    return existsSync(`${this.folder}/ledger.jsonl`);
  }

  /** The ledger stays, so approving again never forgets what was done. */
  approve(approval: Approval, treeText: string): void {
    try {
      this.write(approval, treeText);
    } catch (error) {
      if (!systemErrorCode(error)) throw error;
      throw new PermsError(
        `cannot write ${this.shown} (${systemErrorCode(error)})`,
        'a person approves a job, outside any sandbox',
      );
    }
  }

  private write(approval: Approval, treeText: string): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeWhole(`${parentOf(this.folder)}/.gitignore`, '*\n');
    closeSync(openSync(`${this.folder}/ledger.jsonl`, 'a', 0o600));
    writeWhole(`${this.folder}/files.json`, treeText, 0o600);
    writeWhole(`${this.folder}/approval.json`, `${JSON.stringify(approval, null, 1)}\n`, 0o600);
  }

  async withLedger<Result>(
    access: 'read' | 'append',
    use: (ledger: Ledger) => Result | Promise<Result>,
  ): Promise<Result> {
    const ledger = this.openLedger(access);
    try {
      return await use(ledger);
    } finally {
      ledger.close();
    }
  }

  private openLedger(access: 'read' | 'append'): Ledger {
    try {
      return new Ledger(`${this.folder}/ledger.jsonl`, access);
    } catch (error) {
      const code = systemErrorCode(error);
      if (code === 'ENOENT')
        throw new PermsError(
          `the ledger of "${this.name}" is gone, so what was done is not known`,
          'a person has to find that out, and approve the rest as a new job',
        );
      if (code !== 'EROFS' && code !== 'EACCES' && code !== 'EPERM') throw error;
      throw new PermsError(
        `the ledger of "${this.name}" cannot be written here, as in a sandbox, so nothing was done`,
        'a person must run it, or approve a request to run it outside the sandbox',
      );
    }
  }
}
