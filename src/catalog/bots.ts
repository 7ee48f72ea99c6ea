// The programs that make commits. Names match whole, since Abbott, Talbot and Bot are people's names.

const PRODUCTS = [
  'renovate',
  'dependabot(-preview)?',
  'depfu',
  'greenkeeper(io)?',
  'snyk',
  'pyup',
  'scala[ -]steward',
  'pre-commit[ -]ci',
  'github[ -]?actions?',
  'gitlab[ -]ci',
  'travis[ -]ci',
  'imgbot',
  'allcontributors',
  '(hosted )?weblate',
  'crowdin',
  'transifex',
  'semantic-release',
  'release-please',
  'goreleaser',
];

const BOT_NAMES = [
  /\[bot\]$/i,
  /\(bot\)$/i,
  new RegExp(`^(${PRODUCTS.join('|')})([ _-]?bot)?$`, 'i'),
  // A project's own, such as "Acme Release Bot".
  /(^|[ _-])(release|ci|build|deploy|dependency|translations?|l10n|renovate)[ _-]?(ro)?bot$/i,
];

const BOT_ADDRESS =
  /\[bot\]@|^(bot@renovateapp\.com|renovate@whitesourcesoftware\.com|support@dependabot\.com|(github-)?actions?@github\.com)$/i;

/** Weblate names the translator as the author, and itself as the committer. */
const WEBLATE_ADDRESS = /^(hosted|noreply)@weblate\.org$/i;

export interface Authorship {
  readonly name: string;
  readonly address: string;
  readonly committerAddress: string;
}

/** Other committers do not count: a merge queue commits people's work. */
export function isByBot({ name, address, committerAddress }: Authorship): boolean {
  return (
    BOT_NAMES.some((pattern) => pattern.test(name)) ||
    BOT_ADDRESS.test(address) ||
    [address, committerAddress].some((each) => WEBLATE_ADDRESS.test(each))
  );
}
