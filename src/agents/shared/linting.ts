// What the common checks in src/lint and the agents' own checks both need: questions to a session, and bits of wording.

import type { Interpreter } from '../../catalog/launchers.ts';
import { type Comparison, type Context, type Decision, withoutLinks, withoutPrompts } from '../../model/agent.ts';
import { bash } from '../../model/call.ts';
import type { Finding, Project, Route } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import { locationOf, type Rule, type Settings } from '../../model/settings.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { NameTree } from '../../patterns/file-tree.ts';
import { foldCase } from '../../patterns/wildcard.ts';
import { shellQuote } from '../../shell/word.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import type { SourceFile } from '../../util/source-file.ts';
import { count } from '../../util/words.ts';

/** A session's own files are those to report on. A file that loads in subfolders too belongs to the root's session. */
export function ownFiles<Loaded extends Settings>({ settings, folder }: Session<Loaded>): Loaded['files'][number][] {
  return settings.files.filter(({ path }) => folder === '' || path.startsWith(`${folder}/`));
}

const rulesOfOwnFiles = cachedFor((session: Session) => {
  const paths = ownFiles(session).map(({ path }) => path);
  return session.settings.rules.filter((rule) => paths.includes(rule.file.path));
});

/** The rules in force in `ownFiles`. */
export function ownRules<Loaded extends Settings>(session: Session<Loaded>): readonly Loaded['rules'][number][] {
  return rulesOfOwnFiles(session);
}

/** The session as if every file loaded, with rules replaced. */
export function amended<Loaded extends Settings>(
  session: Session<Loaded>,
  replacements: ReadonlyMap<Rule, readonly string[]>,
): Session<Loaded> {
  return session.withSettings(session.agent.amend?.(session.settings, replacements) ?? session.settings);
}

const withoutFaults = cachedFor((session: Session) => amended(session, new Map()));

/** The session as if every file loaded, so that a file's rules can be checked before its faults are fixed. */
export function asIfLoaded<Loaded extends Settings>(session: Session<Loaded>): Session<Loaded> {
  return withoutFaults(session) as Session<Loaded>;
}

export function withReplaced<Loaded extends Settings>(
  session: Session<Loaded>,
  rule: Rule,
  texts: readonly string[],
): Session<Loaded> {
  return amended(session, new Map([[rule, texts]]));
}

/** Compares with and without prompts. A person can switch modes, so an ask rule counts even where the default is to ask. */
export function compareInEveryMode({ agent, settings, context }: Session, after: Session): Comparison[] {
  return [context, withoutPrompts(context)].map((each) => agent.compare(settings, after.settings, each));
}

const decisionsOf = cachedFor((_: Session) => new Map<string, Decision>());

/** Decides a command line. Several checks try the same lines, so the decisions are kept. */
export function decideLine(session: Session, command: string): Decision {
  return getOrCreate(decisionsOf(session), command, () => session.decide(bash(command)));
}

/** The rules that match, whether or not they win. */
export function matchingRules({ rule, beaten = [] }: Decision): Rule[] {
  return rule ? [rule, ...beaten] : [...beaten];
}

/** Whether everyone who loads `rule` also loads `other`, in every project. */
export function loadsWith(rule: Rule, other: Rule): boolean {
  return rule.file.scope === 'local' || other.file.path === rule.file.path || other.file.scope === 'managed';
}

/** Whether `perms init` wrote the rule. It would put the rule back after a fix, so the place to change it is the config. */
export function isGenerated({ entries }: Project, rule: Rule): boolean {
  return entries.some((entry) => entry.kind === 'rule' && entry.file === rule.file.path && entry.text === rule.text);
}

/** Whether the rule comes from a pin in the config, which is the team's own decision. */
export function isPinned({ entries }: Project, rule: Rule | undefined): boolean {
  return entries.some((entry) => entry.origin === 'pin' && entry.kind === 'rule' && entry.text === rule?.text);
}

/** The files of the working tree, ignored ones too. A folder that is ignored whole is one path, ending in `/`. */
export const allPaths = cachedFor(
  async (snapshot: Snapshot): Promise<string[]> => snapshot.files.concat(await snapshot.ignored()),
);

async function treeWith(snapshot: Snapshot, fold?: (name: string) => string): Promise<NameTree> {
  return new NameTree([snapshot.files, (await snapshot.ignored()).toSorted()], fold);
}

/** `allPaths` as a tree, and as one whose names are in lower case. */
export const exactTree = cachedFor((snapshot: Snapshot) => treeWith(snapshot));
export const caselessTree = cachedFor((snapshot: Snapshot) => treeWith(snapshot, foldCase));

export function nodeUnder(node: NameTree | undefined, path: string, fold = foldCase): NameTree | undefined {
  return path
    .split('/')
    .filter(Boolean)
    .reduce((at, name) => at?.children.get(fold(name)), node);
}

/** The default mode, in which each rule gives its own verdict, with symbolic links not followed. */
export const withPrompts = cachedFor((context: Context): Context => ({ ...withoutLinks(context), mode: 'default' }));

/** No rule names this command, so a rule that lets it run lets anything run. */
export const ANY_COMMAND = 'any-command';

/** The lines that make an interpreter run a command, one for each way to quote it. */
export function routesThrough(
  { program, lead, code }: Interpreter,
  quotings: readonly Route[] = [shellQuote],
): Route[] {
  return quotings.map(
    (quote) => (command) =>
      [program, lead, quote(code?.(JSON.stringify(command)) ?? command)].filter(Boolean).join(' '),
  );
}

/** The fields of a finding that is about one rule. */
export function about(rule: Rule): Pick<Finding, 'place' | 'rule'> {
  return { place: rule, rule };
}

/** "Read(.env) at settings.json:4". */
export function named(rule: Rule): string {
  return `${rule.text} at ${locationOf(rule)}`;
}

/** "a.ts and 3 more files". */
export function someFiles(paths: readonly string[]): string {
  return paths.length > 1 ? `${paths[0]} and ${count(paths.length - 1, 'more file')}` : (paths[0] ?? '');
}

/** The finding for a file that `perms init` wrote and git ignores. `lost` is what other clones do not get. */
export function ignoredByGit(file: SourceFile, offset: number, lost: string): Finding {
  return {
    severity: 'error',
    place: { file, range: { offset, length: 1 } },
    message: `git ignores ${file.path}, so no other clone gets ${lost}`,
    help: `remove the pattern that \`git check-ignore -v ${file.path}\` shows, and commit the file`,
  };
}
