// Talks to the GitHub Actions runner: reads the inputs and the event, and writes the log, annotations and the summary.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withoutSecrets } from '../catalog/credentials.ts';
import { workflowCommand } from '../commands/lint/github.ts';
import { diffThresholds, LINT_LEVELS, type LintLevel } from '../commands/shared/fail-on.ts';
import { inert, print } from '../commands/shared/terminal.ts';
import { PermsError } from '../util/errors.ts';
import { listed } from '../util/words.ts';

export interface PullRequest {
  readonly number: number;
  readonly user?: { readonly login: string };
  readonly base: { readonly sha: string };
  readonly head: { readonly sha: string };
}

interface Event {
  readonly pull_request?: PullRequest;
  readonly merge_group?: { readonly base_sha: string };
}

export interface Inputs {
  readonly cwd: string;
  readonly thresholds: readonly string[];
  readonly lintLevel: LintLevel;
  readonly check: boolean;
  readonly comment: boolean;
  readonly token: string;
  /** By default, the base of the pull request. */
  readonly base: string | undefined;
  readonly pullRequest: PullRequest | undefined;
}

export function requireEnv(name: string): string {
  const value = process.env[name];
  if (!value) throw new PermsError(`${name} is not set`, 'this runs only in GitHub Actions; elsewhere, run `perms`');
  return value;
}

function input(name: string): string {
  return process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() ?? '';
}

function oneOf<Choice extends string>(name: string, choices: readonly Choice[]): Choice {
  const chosen = choices.find((choice) => choice === input(name).toLowerCase());
  if (!chosen) throw new PermsError(`the input ${name} takes ${listed(choices, 'or')}, not "${input(name)}"`);
  return chosen;
}

/** In a subfolder, git could take committed files for a bare repository, and obey the config among them. */
function checkoutRoot(): string {
  const folder = resolve(requireEnv('GITHUB_WORKSPACE'), input('path'));
  if (existsSync(join(folder, '.git'))) return folder;
  throw new PermsError(
    `"${input('path')}" is not the root of a git checkout`,
    'run actions/checkout first, and give both steps the same `path`',
  );
}

export function readInputs(): Inputs {
  const event: Event = JSON.parse(readFileSync(requireEnv('GITHUB_EVENT_PATH'), 'utf8'));
  const token = input('token');
  // Otherwise every git process would inherit the token.
  delete process.env.INPUT_TOKEN;
  return {
    cwd: checkoutRoot(),
    thresholds: diffThresholds(
      input('fail-on')
        .split(/[\s,]+/)
        .filter(Boolean),
      'the input fail-on',
    ),
    lintLevel: oneOf('lint-fail-on', LINT_LEVELS),
    check: oneOf('check', ['true', 'false']) === 'true',
    comment: oneOf('comment', ['true', 'false']) === 'true',
    token,
    base: input('base') || event.merge_group?.base_sha,
    pullRequest: event.pull_request,
  };
}

export function annotate(level: 'error' | 'warning' | 'notice', lines: readonly string[], file?: string): void {
  print([workflowCommand(level, { ...(file && { file: inert(file) }), title: 'perms' }, inert(lines))]);
}

/** The runner obeys commands that it finds in the log, so it is told to stop for the repository's text. */
export function log(lines: readonly string[]): void {
  const token = randomUUID();
  print([`::stop-commands::${token}`, ...lines, `::${token}::`]);
}

export function summarise(lines: readonly string[]): void {
  appendFileSync(requireEnv('GITHUB_STEP_SUMMARY'), `${lines.join('\n')}\n\n`);
}

export function errorLines(error: unknown): string[] {
  const help = error instanceof PermsError && error.help ? [`help: ${error.help}`] : [];
  return withoutSecrets([error instanceof Error ? error.message : String(error), ...help]);
}
