// Git runs programs that its config names. In someone else's pull request, those may be their files.

/** For every call. */
export const SAFE_CONFIG = [
  // A folder with HEAD, objects and a config can be committed, and git would take it for a repository.
  'safe.bareRepository=explicit',
  'core.fsmonitor=',
  // `git diff` refreshes the index, which runs a hook; husky and its like keep hooks in the working tree.
  'core.hooksPath=/dev/null',
];

/** simple-git refuses to set these unless told that it may. We only ever switch them off. */
export const SWITCHED_OFF_KEYS = [...SAFE_CONFIG.map((setting) => setting.replace(/=.*/, '')), 'filter.*'];

/** A commit hook names the index that is about to be committed. Other `GIT_` variables could redirect git. */
export function safeEnvironment(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(environment).filter(([name]) => !/^GIT_(?!INDEX_FILE$)/i.test(name));
  // Its messages are told apart by their English, and `grep -i` folds letters beyond ASCII only in a UTF-8 locale.
  return { ...Object.fromEntries(kept), LC_ALL: 'C.UTF-8', LANGUAGE: 'C' };
}

/** Installed programs that run nothing from the repository. Without them, their files could look changed. */
const KNOWN_FILTER = /^(\S*\/)?"?git-(lfs|crypt)"? /;

export const FILTER_QUERY = ['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|process)$'];

/** Options that switch off the filters that `FILTER_QUERY` found. */
export function withoutFilters(entries: readonly string[]): string[] {
  return entries.flatMap((entry) => {
    const [key = '', command = ''] = entry.split('\n');
    return KNOWN_FILTER.test(command) ? [] : ['-c', `${key}=`, '-c', `${key.replace(/\w+$/, 'required')}=false`];
  });
}
