import { withoutPrompts } from '../../../model/agent.ts';
import type { Call } from '../../../model/call.ts';
import { isSame } from '../../../model/comparison.ts';
import type { AgentCheck, Finding } from '../../../model/lint.ts';
import { listed } from '../../../util/words.ts';
import { about, asIfLoaded, caselessTree, compareInEveryMode, someFiles, withReplaced } from '../../shared/linting.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import type { ClaudeRule } from '../settings/rule.ts';
import { reanchored } from './anchors.ts';
import type { ClaudeSession } from './faults.ts';
import { filesNamedBy, writtenRules } from './paths.ts';
import { correctedTexts } from './patterns.ts';
import { exampleWith, quoted, respelt, withText } from './rewrite.ts';

/** Tools whose path rules Claude Code never consults, with the tool whose rules it does. */
const CONSULTED: ReadonlyMap<string, 'Edit' | 'Read'> = new Map([
  ['Write', 'Edit'],
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['Glob', 'Read'],
]);

/** The rule's pattern as a person would say it: `billing/` for `/billing/**`. */
function pathIn({ content = '' }: ClaudeRule): string {
  return content.replace(/^\.?\//, '').replace(/(?<=\/)\*\*$/, '');
}

function isDecidedAnew({ agent, settings, context }: ClaudeSession, fixed: ClaudeSession, call: Call): boolean {
  return [context, withoutPrompts(context)].some(
    (each) => agent.decide(settings, call, each).verdict !== agent.decide(fixed.settings, call, each).verdict,
  );
}

function findingOf(
  session: ClaudeSession,
  rule: ClaudeRule,
  kind: 'edit' | 'read',
  replacement: readonly string[],
  paths: readonly string[],
): Omit<Finding, 'place'> {
  const ignored = `Claude Code never consults ${rule.tool}(path)`;
  const fixed = withReplaced(session, rule, replacement);
  const files = [...new Set(replacement.flatMap((text) => filesNamedBy(withText(rule, text), session, paths)))].filter(
    (target) =>
      session.decide({ kind, target }).rule?.verdict !== rule.verdict &&
      replacement.includes(fixed.decide({ kind, target }).rule?.text ?? ''),
  );
  // A file that shows the difference saves the search for one.
  const isShown = files[0] !== undefined && isDecidedAnew(session, fixed, { kind, target: files[0] });
  const comparisons = isShown ? [] : compareInEveryMode(session, fixed);
  if (!isShown && comparisons.every(isSame)) {
    const message = `${ignored}, and ${listed(replacement)} would add nothing to the other rules`;
    return { severity: 'info', message, help: 'remove it', replacement: [] };
  }
  const what = pathIn(replacement.length === 1 ? withText(rule, replacement[0] ?? '') : rule);
  const calls = comparisons.flatMap(({ witnesses }) => witnesses.map(({ call }) => call));
  const help = `use ${quoted(replacement)}`;
  if (rule.verdict === 'deny' && calls[0] && calls.every((call) => call.kind === 'bash' || call.kind === 'script')) {
    const message = `${ignored}: other rules keep the file tools from ${what}, but not the shell`;
    return { severity: 'warning', message, help, witness: calls[0], replacement };
  }
  const isAllow = rule.verdict === 'allow';
  const consequence = isAllow ? 'will still ask' : `can still be ${kind === 'edit' ? 'edited' : 'read'}`;
  return {
    severity: isAllow ? 'warning' : 'error',
    message: `${ignored}, so ${what} is not ${isAllow ? 'allowed' : 'protected'}`,
    label: files[0] && `${someFiles(files)} ${consequence}`,
    help,
    witness: files[0] === undefined ? calls[0] : { kind, target: files[0] },
    replacement,
  };
}

export const writeRule: AgentCheck<ClaudeSettings> = {
  id: 'write-rule',
  stage: 'text',
  summary: 'a path given to Write, MultiEdit, NotebookEdit or Glob, which binds nothing',
  explanation:
    'Claude Code checks paths only against Edit(…) and Read(…) rules, and Edit(…) binds every editing tool. A deny or ask written with Write(…) is an error, an allow a warning, as is a deny that leaves only the shell open, and one that another rule makes up for is only untidy.',
  example: exampleWith({ deny: ['Write(/billing/**)'] }, { 'billing/charge.ts': '' }),
  async *run(written, { snapshot }) {
    const session = asIfLoaded(written);
    const tree = await caselessTree(snapshot);
    for (const rule of writtenRules(session)) {
      const tool = CONSULTED.get(rule.tool);
      if (!tool || rule.content === undefined || rule.flaw) continue;
      const forms = correctedTexts(withText(rule, respelt(rule, { tool })), session, snapshot.files);
      const replacement = forms.map((text) => reanchored(withText(rule, text), session, tree));
      // Another anchor is a guess at what was meant.
      const isGuess = replacement.some((text, index) => text !== forms[index]);
      const finding = findingOf(session, rule, tool === 'Edit' ? 'edit' : 'read', replacement, snapshot.files);
      // The rule does nothing today, so only an allow or an exception in its place can loosen anything.
      const added = finding.replacement ?? [];
      const grants = rule.verdict === 'allow' && added.length > 0;
      const isProven = !grants && !added.some((text) => text.includes('(!'));
      yield { ...about(rule), ...finding, isRisky: isGuess || grants, isProven };
    }
  },
};
