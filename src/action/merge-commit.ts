import { git, resolveCommit } from '../repo/git.ts';
import { PermsError } from '../util/errors.ts';

export interface PullRequestTips {
  readonly base: string;
  readonly head: string;
}

/** A shallow clone hides a commit's parents from everything but the object itself. */
async function parentsOf(root: string, commit: string): Promise<string[]> {
  const [header = ''] = (await git(root, ['cat-file', 'commit', commit])).split('\n\n');
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent as string);
}

/**
 * What to compare the checkout of a pull request with. A trial merge names its own base, which can be newer than the
 * event's: against that one, other people's changes would count as the pull request's.
 */
export async function baseOfCheckout(root: string, tips: PullRequestTips): Promise<string> {
  const isHead = (await resolveCommit(root, 'HEAD')) === tips.head;
  const [first, second] = await parentsOf(root, 'HEAD');
  const base = isHead ? tips.base : second === tips.head ? first : undefined;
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
