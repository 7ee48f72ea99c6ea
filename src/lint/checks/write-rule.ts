import type { ClaudeRule } from '../../agents/claude/settings/rule.ts';
import { isSame } from '../../model/comparison.ts';
import { listed } from '../../util/words.ts';
import { type Check, claudeExample, type Finding } from '../check.ts';
import { filesNamedBy, quoted, respelt, someFiles, treeOf, withText, writtenRules } from '../claude-rules.ts';
import { reanchored } from './misanchored-path.ts';
import { properForms } from './unsupported-pattern.ts';

/** Tools whose path rules Claude Code never consults, with the tool whose rules it does. */
const CONSULTED: ReadonlyMap<string, 'Edit' | 'Read'> = new Map([
  ['Write', 'Edit'],
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['Glob', 'Read'],
]);

/** The rule's pattern as a person would name the place. */
function pathIn({ content = '' }: ClaudeRule): string {
  return content.replace(/^\.?\//, '').replace(/(?<=\/)\*\*$/, '');
}

export const writeRule: Check = {
  id: 'write-rule',
  stage: 'text',
  summary: 'a path given to Write, MultiEdit, NotebookEdit or Glob, which binds nothing',
  explanation:
    'Claude Code checks paths only against Edit(…) and Read(…) rules, and Edit(…) binds every editing tool. A deny or ask written with Write(…) is an error, an allow a warning, as is a deny that leaves only the shell open, and one that another rule makes up for is only untidy.',
  example: claudeExample({ deny: ['Write(/billing/**)'] }, { 'billing/charge.ts': '' }),
  async run(project): Promise<Finding[]> {
    const tree = await treeOf(project);
    const findings: Finding[] = [];
    for (const { subject, rule } of writtenRules(project)) {
      const tool = CONSULTED.get(rule.tool);
      if (!tool || rule.content === undefined || rule.flaw) continue;
      const forms = properForms(withText(rule, respelt(rule, { tool })), subject, project.snapshot.files);
      const meant = forms.map((text) => reanchored(withText(rule, text), subject, tree));
      // Another anchor is a guess at what was meant.
      const isRisky = meant.some((text, index) => text !== forms[index]);
      const ignored = `Claude Code never consults ${rule.tool}(path)`;
      const common = { agent: 'claude', place: rule, rule, isRisky } as const;
      const mended = subject.replacing(rule, meant);
      const comparisons = subject.compareInEveryMode(mended);
      if (comparisons.every(isSame)) {
        const message = `${ignored}, and ${listed(meant)} would add nothing to the other rules`;
        findings.push({ ...common, severity: 'info', message, help: 'remove it', meant: [] });
        continue;
      }
      const kind = tool === 'Edit' ? 'edit' : 'read';
      const files = [
        ...new Set(meant.flatMap((text) => filesNamedBy(withText(rule, text), subject, project.snapshot.files))),
      ].filter(
        (target) =>
          subject.decide({ kind, target }).rule?.verdict !== rule.verdict &&
          meant.includes(subject.decide({ kind, target }, mended).rule?.text ?? ''),
      );
      const isAllow = rule.verdict === 'allow';
      const what = meant.length === 1 ? pathIn(withText(rule, meant[0] ?? '')) : pathIn(rule);
      const witnesses = comparisons.flatMap((comparison) => comparison.witnesses);
      if (
        rule.verdict === 'deny' &&
        witnesses[0] &&
        witnesses.every(({ call }) => call.kind === 'bash' || call.kind === 'script')
      ) {
        findings.push({
          ...common,
          severity: 'warning',
          message: `${ignored}: other rules keep the file tools from ${what}, but not the shell`,
          help: `use ${quoted(meant)}`,
          witness: witnesses[0].call,
          meant,
        });
        continue;
      }
      findings.push({
        ...common,
        severity: isAllow ? 'warning' : 'error',
        message: `${ignored}, so ${what} is not ${isAllow ? 'allowed' : 'protected'}`,
        label:
          files[0] &&
          `${someFiles(files)} ${isAllow ? 'will still ask' : `can still be ${kind === 'edit' ? 'edited' : 'read'}`}`,
        help: `use ${quoted(meant)}`,
        witness:
          files[0] === undefined
            ? comparisons.flatMap(({ witnesses }) => witnesses)[0]?.call
            : { kind, target: files[0] },
        meant,
      });
    }
    return findings;
  },
};
