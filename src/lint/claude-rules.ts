// What the checks on Claude Code's rules share.

import { isNegation } from '../agents/claude/decide/paths.ts';
import type { ClaudeSettings } from '../agents/claude/settings/index.ts';
import { anchorOf, patternOf } from '../agents/claude/settings/path-rule.ts';
import { type ClaudeRule, parseRule } from '../agents/claude/settings/rule.ts';
import { isLooser } from '../model/verdict.ts';
import { NameTree } from '../patterns/file-tree.ts';
import { ANY_FOLDERS, foldGlob, matchesGlob } from '../patterns/glob.ts';
import { foldCase, literalText } from '../patterns/wildcard.ts';
import { cachedFor } from '../util/collections.ts';
import { relativeInside } from '../util/paths.ts';
import { count } from '../util/words.ts';
import type { Finding } from './check.ts';
import type { Project } from './project.ts';
import type { Subject } from './subject.ts';

export type ClaudeSubject = Subject<ClaudeSettings>;

/** Every rule that is written, also in a file that does not load, with the settings as if it did. */
export function* writtenRules(project: Project): Generator<{ subject: ClaudeSubject; rule: ClaudeRule }> {
  for (const raw of project.claude) {
    const subject = raw.asMeant(new Map());
    for (const file of subject.files) for (const rule of file.rules) yield { subject, rule };
  }
}

export function isPathRule(rule: ClaudeRule): rule is ClaudeRule & { content: string } {
  return (rule.tool === 'Edit' || rule.tool === 'Read') && rule.content !== undefined && !rule.flaw;
}

/** The rule's text with another tool or content. */
export function respelt(rule: ClaudeRule, { tool = rule.tool, content }: { tool?: string; content?: string }): string {
  return content === undefined ? tool + rule.text.slice(rule.text.indexOf('(')) : `${tool}(${content})`;
}

const foldedPaths = cachedFor((paths: readonly string[]) => paths.map(foldCase));

/** The repository's files that lie under a path rule's pattern, to tell a person what is at stake. */
export function filesNamedBy(rule: ClaudeRule, subject: ClaudeSubject, files: readonly string[]): string[] {
  const { glob } = patternOf(rule);
  if (!glob) return [];
  const { base } = anchorOf(rule, subject.context);
  const folded = foldGlob(glob);
  const root = foldCase(subject.context.root);
  const plain = folded.steps
    .map((step) => (step === ANY_FOLDERS ? '' : (literalText(step) ?? '')))
    .filter((name) => !root.includes(name))
    .reverse();
  const spellings = foldedPaths(files);
  return files.filter((path, index) => {
    if (!plain.every((name) => spellings[index]?.includes(name))) return false;
    const relative = relativeInside(base, `${subject.context.root}/${path}`);
    return relative !== undefined && matchesGlob(folded, foldCase(relative));
  });
}

/** "a.ts and 3 more files". */
export function someFiles(paths: readonly string[]): string {
  return paths.length > 1 ? `${paths[0]} and ${count(paths.length - 1, 'more file')}` : (paths[0] ?? '');
}

/** `"A"` or `"A" and "B"`, as they would stand in the file. */
export function quoted(texts: readonly string[]): string {
  return texts.map((text) => JSON.stringify(text)).join(' and ');
}

export type PathRule = ClaudeRule & { readonly content: string };

/** The same rule in the same place, with another text. */
export function withText(rule: ClaudeRule, text: string): ClaudeRule {
  return { ...rule, text, ...parseRule(text, rule.verdict) };
}

/** The files of the working tree, ignored ones too. A folder that is ignored whole is one entry, ending in `/`. */
export const pathsOf = cachedFor(
  async ({ snapshot }: Project): Promise<string[]> => snapshot.files.concat(await snapshot.ignored()),
);

export async function nameTreeOf({ snapshot }: Project, fold?: (name: string) => string): Promise<NameTree> {
  return new NameTree([snapshot.files, (await snapshot.ignored()).toSorted()], fold);
}

/** Those paths as Claude Code matches them: with no regard to letter case. */
export const treeOf = cachedFor((project: Project) => nameTreeOf(project, foldCase));

export function nodeUnder(node: NameTree | undefined, path: string): NameTree | undefined {
  return path
    .split('/')
    .filter(Boolean)
    .reduce((at, name) => at?.children.get(foldCase(name)), node);
}

/** What a path rule that misses its mark costs: how grave that is, and a file that shows it. */
export function missedBy(
  subject: ClaudeSubject,
  rule: ClaudeRule,
  meant: readonly string[],
  paths: readonly string[],
): Pick<Finding, 'agent' | 'severity' | 'place' | 'rule' | 'label' | 'witness'> {
  const kind = rule.tool === 'Read' ? 'read' : 'edit';
  const isAllow = rule.verdict === 'allow';
  const missed = [...new Set(meant.flatMap((text) => filesNamedBy(withText(rule, text), subject, paths)))].filter(
    (target) => {
      const decision = subject.decide({ kind, target });
      return isAllow
        ? decision.verdict !== 'allow' && !decision.rule
        : isLooser(decision.rule?.verdict ?? 'allow', rule.verdict);
    },
  );
  const fate = isAllow ? 'will not be allowed' : `can still be ${kind === 'read' ? 'read' : 'edited'}`;
  return {
    agent: 'claude',
    severity: isAllow || isNegation(rule) ? 'warning' : 'error',
    place: rule,
    rule,
    label: missed[0] && `${someFiles(missed)} ${fate}`,
    witness: missed[0] === undefined ? undefined : { kind, target: missed[0] },
  };
}
