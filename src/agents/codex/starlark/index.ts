// Reads a `.rules` file, which is a Starlark program: evaluates its statements, and collects the rules that they make.

import type { Scope, SourceFile } from '../../../model/settings.ts';
import { refuseLargeSettings } from '../../../util/limits.ts';
import { nameOf } from '../../../util/paths.ts';
import type { Range } from '../../../util/source-file.ts';
import { refuseLongRule, refuseManyRules } from '../../shared/settings.ts';
import {
  type CommandRule,
  commandRuleText,
  DECISIONS,
  type RulesFile,
  type Unanalysed,
  verdictOfDecision,
} from '../settings/command-rule.ts';
import { checkExamples, choiceOf, listOf, nameArguments, stringsOf, textOf } from './arguments.ts';
import { type Argument, type Builtin, Evaluator } from './evaluate.ts';
import { boundNames, checkNames, descendantsOf, fail, type Node, type Parsed, rangeOf, Stop } from './node.ts';
import { parsePlainCalls } from './plain-calls.ts';

export async function readRulesFile(source: SourceFile, scope: Scope): Promise<RulesFile> {
  refuseLargeSettings(source);
  // The grammar is slow to load and to run, so it is used only for a file that needs it.
  return runRules(source, scope, parsePlainCalls(source.text) ?? (await import('./syntax.ts')).parseStarlark(source));
}
// Runs a file's statements, and collects the rules that they make.

function literalRange(argument: Argument | undefined): Range | undefined {
  if (!argument || argument.node.text.includes('#')) return undefined;
  const isComputed = descendantsOf(argument.node).some(({ name }) => /^(VariableName|FormatString)$/.test(name));
  return isComputed ? undefined : rangeOf(argument.node);
}

/** Only validated. These rules configure Codex's network proxy, and decide no command. */
const networkRule: Builtin = (args, call) => {
  const named = nameArguments(args, call, ['host', 'protocol', 'decision'], ['justification']);
  if (/[\s*/?#]/.test(textOf(named.host).trim()))
    fail(named.host.node, 'host must be one name, with no scheme, path or *');
  choiceOf(named.protocol, ['http', 'https', 'https_connect', 'http-connect', 'socks5_tcp', 'socks5_udp']);
  choiceOf(named.decision, [...Object.values(DECISIONS), 'deny']);
  if (named.justification) textOf(named.justification);
};

export function runRules(source: SourceFile, scope: Scope, { statements, faults, isPlain }: Parsed): RulesFile {
  const rules: CommandRule[] = [];
  const unanalysed: Unanalysed[] = [];
  const executables = new Map<string, string[]>();
  const file: RulesFile = { ...source, scope, rules, faults, unanalysed, executables };
  const exampleChecks: (() => void)[] = [];
  const ownStatements = new Set<Node | undefined>(
    statements.flatMap(({ name, children }) =>
      name === 'ExpressionStatement' && children.length === 1 ? children : [],
    ),
  );

  const prefixRule: Builtin = (args, call) => {
    const named = nameArguments(args, call, ['pattern'], ['decision', 'match', 'not_match', 'justification']);
    const verdict =
      (named.decision && verdictOfDecision(choiceOf(named.decision, Object.values(DECISIONS)))) ?? 'allow';
    const pattern = listOf(named.pattern).map((item) => stringsOf(item, named.pattern));
    if (pattern.length === 0) fail(named.pattern.node, 'pattern cannot be empty');
    const justification = named.justification && textOf(named.justification);
    const text = commandRuleText(pattern, verdict);
    refuseLongRule(source.path, text.length);
    const written = ownStatements.has(call)
      ? {
          pattern: named.match || named.not_match ? undefined : literalRange(named.pattern),
          decision: literalRange(named.decision),
        }
      : undefined;
    rules.push({ file, range: rangeOf(call), text, verdict, pattern, justification, written });
    refuseManyRules(source.path, rules.length);
    for (const examples of [named.match, named.not_match]) {
      const now = examples && { ...examples, value: [...listOf(examples)] };
      if (now) exampleChecks.push(() => checkExamples(now, pattern, executables));
    }
  };

  const hostExecutable: Builtin = (args, call) => {
    const named = nameArguments(args, call, ['name', 'paths'], []);
    const name = textOf(named.name);
    if (name.includes('/')) fail(named.name.node, 'name must be a bare name, with no folder');
    const paths = listOf(named.paths).map((value) => textOf({ ...named.paths, name: 'each path', value }));
    if (paths.some((path) => !/^(~?\/|[A-Za-z]:)/.test(path) || (!path.includes('\\') && nameOf(path) !== name)))
      fail(named.paths.node, `each path must be absolute and end in ${name}`);
    executables.set(name, paths);
  };

  const builtins = new Map<string, Builtin>([
    ['prefix_rule', prefixRule],
    ['host_executable', hostExecutable],
    ['network_rule', networkRule],
    ['fail', (_, call) => fail(call, 'the file calls fail')],
  ]);
  const evaluator = new Evaluator(builtins);
  const known = new Set([...builtins.keys(), ...(isPlain ? [] : boundNames(statements))]);
  // Codex stops at the first fault. Going on shows a person all of them, and the rules that they replacement.
  const attempt = (step: () => void): boolean => {
    try {
      step();
      return true;
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const { range, message, replacement } = error;
      if (error.kind === 'fault')
        faults.push({
          kind: 'value',
          range,
          message,
          mend: replacement ? [{ ...range, text: replacement }] : undefined,
        });
      else unanalysed.push({ range, message: `${message} is not analysed` });
      return false;
    }
  };
  for (const statement of statements) {
    const hasKnownNames = isPlain || attempt(() => checkNames(statement, known));
    const isEvaluated = hasKnownNames && attempt(() => evaluator.run(statement));
    if (!isEvaluated) evaluator.forget(statement);
  }
  for (const check of exampleChecks) attempt(check);
  faults.sort((a, b) => a.range.offset - b.range.offset);
  return file;
}
