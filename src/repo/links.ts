import { isAbsolute, parentOf } from '../util/paths.ts';

/** As many as Linux follows before it reports a loop. */
const MOST_LINKS = 40;

/** Resolves an absolute path name by name, so that a link to something that does not exist yet is followed too. */
export function followLinks(path: string, targetOf: (path: string) => string | undefined): string {
  let [resolved = '', ...pending] = path.split('/');
  let followed = 0;
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    if (name === '' || name === '.') continue;
    const next: string = name === '..' ? parentOf(resolved) : `${resolved}/${name}`;
    const target = name === '..' ? undefined : targetOf(next);
    if (target === undefined) {
      resolved = next;
      continue;
    }
    if (++followed > MOST_LINKS) return path;
    const names = target.split('/');
    if (isAbsolute(target)) resolved = names.shift() ?? '';
    pending = [...names, ...pending];
  }
  return resolved || '/';
}
