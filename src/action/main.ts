// The GitHub Action, which action.yml runs. Its steps are diff, lint and `init --check`; each returns whether it passed.
import { diff } from '../commands/diff/index.ts';
import { inertMarkdown, MARKER, renderMarkdown } from '../commands/diff/markdown.ts';
import { headline, partsOf, renderDiff } from '../commands/diff/text.ts';
import { checkInit } from '../commands/init/check.ts';
import { renderCheck } from '../commands/init/text/check.ts';
import { renderGithub } from '../commands/lint/github.ts';
import { lint } from '../commands/lint/index.ts';
import { renderLint } from '../commands/lint/text.ts';
import { diffFails, lintFails } from '../commands/shared/fail-on.ts';
import { EXIT, type ExitCode } from '../commands/shared/flags.ts';
import { inert, print } from '../commands/shared/terminal.ts';
import { git, resolveCommit } from '../repo/git.ts';
import { groupBy } from '../util/collections.ts';
import { PermsError } from '../util/errors.ts';
import { codeSpan, count, listed } from '../util/words.ts';
import { ACCEPT, findAcceptance } from './acceptance.ts';
import { type Post, upsertComment } from './comment.ts';
import { annotate, errorLines, type Inputs, log, type PullRequest, readInputs, summarise } from './runner.ts';

const MOST_DRIFT_LINES = 10;

async function lintStep({ cwd, lintLevel }: Inputs): Promise<boolean> {
  // The index still has the commit's files, whatever earlier steps have left in the folder.
  const result = inert(await lint({ cwd, staged: true }));
  print(renderGithub(result));
  // GitHub shows only the first annotations of a step.
  log([...renderLint(result, false, true), ...result.notes]);
  if (result.findings.length > 0)
    summarise([`\`perms lint\` has ${count(result.findings.length, 'finding')}. The log shows each.`]);
  return !lintFails(result, lintLevel);
}

async function checkStep({ cwd, check }: Inputs): Promise<boolean> {
  if (!check) return true;
  const result = inert(await checkInit({ cwd }));
  const advice = `Run \`${result.command}\`.`;
  log([...renderCheck(result), ...result.warnings]);
  for (const [file, drift] of groupBy(result.drift, (each) => each.file)) {
    const lines = drift.slice(0, MOST_DRIFT_LINES).map(({ message }) => message);
    annotate('error', [`${file} is out of date. ${advice}`, ...lines], file);
  }
  if (result.drift.length > 0) summarise([`The settings are out of date. ${advice}`]);
  return result.drift.length === 0;
}

async function publish({ comment, token, pullRequest }: Inputs, post: Post): Promise<void> {
  summarise(post.lines);
  if (comment && token && pullRequest) await upsertComment(token, pullRequest, post);
}

/** A shallow clone hides a commit's parents from everything but the object itself. */
async function parentsOf(root: string, commit: string): Promise<string[]> {
  const [header = ''] = (await git(root, ['cat-file', 'commit', commit])).split('\n\n');
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent as string);
}

/**
 * What to compare the checkout of a pull request with. GitHub's test merge has its own base, which can be newer than
 * the event's. Compared with the event's, other people's changes would count as the pull request's.
 */
async function baseOfCheckout(root: string, pullRequest: PullRequest): Promise<string> {
  const isHead = (await resolveCommit(root, 'HEAD')) === pullRequest.head.sha;
  const [first, second] = await parentsOf(root, 'HEAD');
  const base = isHead ? pullRequest.base.sha : second === pullRequest.head.sha ? first : undefined;
  if (base === undefined) {
    throw new PermsError(
      'the checkout is neither this pull request nor its merge, so a diff would miss its changes',
      'run on `pull_request`, and leave `ref` of actions/checkout unset',
    );
  }
  if (await resolveCommit(root, base)) return base;
  throw new PermsError(
    'the checkout lacks the base of the pull request',
    `give actions/checkout \`fetch-depth: ${isHead ? 0 : 2}\``,
  );
}

async function baseOf({ cwd, base, pullRequest }: Inputs): Promise<string | undefined> {
  // Called even where a base is given, since it refuses a checkout that lacks the change.
  const own = pullRequest && (await baseOfCheckout(cwd, pullRequest));
  return base ?? own;
}

async function diffStep(inputs: Inputs): Promise<boolean> {
  const { cwd, thresholds, base, pullRequest } = inputs;
  if (!base && !pullRequest) {
    log(['There is no diff, since this is no pull request and the input `base` is not set.']);
    return true;
  }
  try {
    const result = inert(await diff({ cwd, base: await baseOf(inputs), head: 'HEAD' }));
    log([...renderDiff(result), ...result.notes]);
    const met = thresholds.filter((threshold) => diffFails(result, [threshold]));
    const widens = met.some((threshold) => threshold !== 'out-of-scope');
    const accepted = widens ? await findAcceptance(inputs) : undefined;
    const status = accepted
      ? `${inertMarkdown(codeSpan(accepted.reviewer))} accepted these widenings at \`${accepted.commit.slice(0, 8)}\`.`
      : `To accept these widenings, another person with write access approves with \`${ACCEPT}\` in the review, and reruns this job.`;
    const lines = [...renderMarkdown(result), ...(widens && pullRequest ? ['', status] : [])];
    await publish(inputs, { lines, isNews: partsOf(result).length > 0 });
    const failed = accepted ? met.filter((threshold) => threshold === 'out-of-scope') : met;
    if (failed.length > 0) annotate('error', [`This job fails on ${listed(failed)}. ${headline(result)}`]);
    return failed.length === 0;
  } catch (error) {
    // Replace any earlier comment, whose "no change" would seem to apply to this commit.
    const why = inert(errorLines(error)).map((line) => `- ${inertMarkdown(line)}`);
    await publish(inputs, { lines: [MARKER, '**perms could not compare this change.**', '', ...why], isNews: false });
    throw error;
  }
}

function failure(error: unknown): ExitCode {
  annotate('error', errorLines(error));
  return EXIT.failed;
}

async function run(): Promise<number> {
  const inputs = readInputs();
  const codes: ExitCode[] = [];
  // A step that fails must not keep the others' results from the reviewer.
  for (const step of [diffStep, lintStep, checkStep])
    codes.push(await step(inputs).then((passed) => (passed ? EXIT.fine : EXIT.found), failure));
  return Math.max(...codes);
}

process.exitCode = await run().catch(failure);
