// The smallest whole agent. Its settings are three lists of rules, such as { "deny": ["edit deploy/**", "bash rm *"] }.
import { VERDICTS } from '../../../src/model/verdict.ts';
import { patternMatcher } from '../../../src/patterns/path-pattern.ts';
import { matchesCommandPattern } from '../../../src/policy/decide.ts';
import { itemsOf, nodeAt, parseJson } from '../../../src/util/json-tree.ts';

const FILE = '.toy/settings.json';

const callOf = ({ text }) => ({ kind: text.split(' ')[0], target: text.slice(text.indexOf(' ') + 1) });

function matches(rule, call) {
  const { kind, target: pattern } = callOf(rule);
  if (kind === 'bash') return call.kind === kind && matchesCommandPattern(pattern, call.target);
  const isAbout = kind === 'read' ? call.kind === kind || rule.verdict === 'deny' : call.kind !== 'read';
  return call.kind !== 'bash' && isAbout && patternMatcher(pattern)(call.target);
}

function decide({ rules }, call) {
  const rule = VERDICTS.toReversed()
    .map((verdict) => rules.find((each) => each.verdict === verdict && matches(each, call)))
    .find(Boolean);
  const verdict = rule?.verdict ?? (call.kind === 'read' ? 'allow' : 'ask');
  return { verdict, rule, certain: true, reason: rule ? 'a rule says so' : 'no rule matches' };
}

export const toy = {
  id: 'toy',
  title: 'Toy',
  manifest: { folder: '.toy', settingsFile: FILE },

  async read(snapshot, _context, scopes) {
    const text = scopes.includes('project') ? await snapshot.read(FILE) : undefined;
    if (text === undefined) return { files: [], rules: [] };
    const { tree, errors } = parseJson({ path: FILE, text }, 'json');
    const faults = errors.map((range) => ({ kind: 'syntax', range, message: 'this is not JSON' }));
    const file = { path: FILE, text, scope: 'project', faults };
    const rules = VERDICTS.flatMap((verdict) =>
      itemsOf(nodeAt(tree, [verdict])).map((node) => ({ file, range: node, text: node.value, verdict })),
    );
    return { files: [file], rules: faults.length > 0 ? [] : rules };
  },

  decide,

  compare(before, after) {
    const witnesses = [...before.rules, ...after.rules]
      .map(callOf)
      .map(({ kind, target }) => ({ kind, target: target.replace(/\*+/g, 'x') }))
      .map((call) => ({ call, before: decide(before, call), after: decide(after, call) }));
    return { witnesses: witnesses.filter((each) => each.before.verdict !== each.after.verdict), doubts: [] };
  },

  compile({ paths, commands }) {
    const rule = (verdict, text, reason) => ({ kind: 'rule', file: FILE, at: verdict, text, ...reason });
    const entries = [
      ...paths.map(({ verdict, access, pattern, reason }) => rule(verdict, `${access} ${pattern}`, reason)),
      ...commands.flatMap(({ verdict, patterns, except = [], reason }) => [
        ...patterns.map((pattern) => rule(verdict, `bash ${pattern}`, reason)),
        ...except.map((pattern) => rule('ask', `bash ${pattern}`, reason)),
      ]),
    ];
    return { entries: [...new Map(entries.map((each) => [each.text, each])).values()], losses: [] };
  },
};
