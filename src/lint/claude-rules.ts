// What the checks on Claude Code's rules share.
import { anchorOf } from '../agents/claude/paths/anchor.ts';
import { patternOf } from '../agents/claude/paths/pattern.ts';
import type { ClaudeRule } from '../agents/claude/rule.ts';
import type { ClaudeSettings } from '../agents/claude/settings.ts';
import { ANY_FOLDERS, foldGlob, matchesGlob } from '../core/glob.ts';
import { relativeInside } from '../core/paths.ts';
import { foldCase, literalText } from '../core/wildcard.ts';
import { count } from '../core/words.ts';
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

/** The repository's files that lie under a path rule's pattern, to tell a person what is at stake. */
export function filesNamedBy(rule: ClaudeRule, subject: ClaudeSubject, files: readonly string[]): string[] {
  const { glob } = patternOf(rule);
  if (!glob) return [];
  const { base } = anchorOf(rule, subject.context);
  const folded = foldGlob(glob);
  const plain =
    folded.steps
      .map((step) => (step === ANY_FOLDERS ? '' : (literalText(step) ?? '')))
      .sort((a, b) => b.length - a.length)[0] ?? '';
  return files.filter((path) => {
    if (!foldCase(`${subject.context.root}/${path}`).includes(plain)) return false;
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
