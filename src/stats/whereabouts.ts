import { loggedPath } from '../agents/shared/log-fields.ts';
import { namedCheckout } from './checkouts.ts';
import { remember } from './remember.ts';
import type { Sources } from './sources.ts';

/** Which runs took place in this repository, as their events stream by. */
export class Whereabouts {
  /** By run. */
  readonly checkouts = new Map<string, string>();
  /** The folder where each of the other runs began. One may still come here later. */
  readonly strangers = new Map<string, string>();
  private readonly names: Sources['names'];
  private readonly locate: Sources['locate'];

  constructor({ names, locate }: Sources) {
    this.names = names;
    this.locate = remember((folder) => locate(loggedPath(folder)));
  }

  /** Notes that a run is in a folder, and gives its checkout if it has one. */
  visit(run: string, cwd: string): string | undefined {
    // A run stays ours when the agent changes to a folder outside.
    const earlier = this.checkouts.get(run);
    // Only where it begins is a run known by a folder's name, which a package inside may have too.
    const isNew = earlier === undefined && !this.strangers.has(run);
    const checkout = this.locate(cwd) ?? (isNew ? namedCheckout(this.names, loggedPath(cwd)) : earlier);
    if (checkout !== undefined) this.checkouts.set(run, checkout);
    else if (isNew) this.strangers.set(run, loggedPath(cwd));
    return checkout;
  }
}
