// The action's three jobs. Each says whether it passed.
import { diff } from '../commands/diff/index.ts';
import { inertMarkdown } from '../commands/diff/inert-markdown.ts';
import { MARKER, renderMarkdown } from '../commands/diff/markdown.ts';
import { headline, partsOf } from '../commands/diff/outline.ts';
import { renderDiff } from '../commands/diff/text.ts';
import { checkInit } from '../commands/init/check.ts';
import { renderCheck } from '../commands/init/text/check.ts';
import { renderGithub } from '../commands/lint/github.ts';
import { lint } from '../commands/lint/index.ts';
import { renderLint } from '../commands/lint/text.ts';
import { diffFails, lintFails } from '../commands/shared/fail-on.ts';
import { inert, print } from '../commands/shared/terminal.ts';
import { groupBy } from '../util/collections.ts';
import { count, listed } from '../util/words.ts';
import { keepComment, type Post } from './comment.ts';
import type { Inputs } from './inputs.ts';
import { baseOfCheckout } from './merge-commit.ts';
import { annotate, errorLines, log, summarise } from './runner.ts';

const MOST_DRIFT_LINES = 10;

export async function lintStep({ cwd, lintLevel }: Inputs): Promise<boolean> {
  // The index holds the commit, whatever earlier steps have left in the folder.
  const result = inert(await lint({ cwd, staged: true }));
  print(renderGithub(result));
  // GitHub shows only the first annotations of a step.
  log([...renderLint(result, false), ...result.notes]);
  if (result.findings.length > 0)
    summarise([`\`perms lint\` has ${count(result.findings.length, 'finding')}. The log shows each.`]);
  return !lintFails(result, lintLevel);
}

export async function checkStep({ cwd, check }: Inputs): Promise<boolean> {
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
  if (comment && token && pullRequest) await keepComment(token, pullRequest, post);
}

async function baseOf({ cwd, base, pullRequest }: Inputs): Promise<string | undefined> {
  // Asked even where a base is given, since it refuses a checkout that lacks the change.
  const own = pullRequest && (await baseOfCheckout(cwd, { base: pullRequest.base.sha, head: pullRequest.head.sha }));
  return base ?? own;
}

export async function diffStep(inputs: Inputs): Promise<boolean> {
  const { cwd, thresholds, base, pullRequest } = inputs;
  if (!base && !pullRequest) {
    log(['There is no diff, since this is no pull request and the input `base` is not set.']);
    return true;
  }
  try {
    const result = inert(await diff({ cwd, base: await baseOf(inputs), head: 'HEAD' }));
    log([...renderDiff(result), ...result.notes]);
    await publish(inputs, { lines: renderMarkdown(result), isNews: partsOf(result).length > 0 });
    const failed = thresholds.filter((threshold) => diffFails(result, [threshold]));
    if (failed.length > 0) annotate('error', [`This job fails on ${listed(failed)}. ${headline(result)}`]);
    return failed.length === 0;
  } catch (error) {
    // An earlier "no change" must not stand for a commit that nobody compared.
    const why = inert(errorLines(error)).map((line) => `- ${inertMarkdown(line)}`);
    await publish(inputs, { lines: [MARKER, '**perms could not compare this change.**', '', ...why], isNews: false });
    throw error;
  }
}
