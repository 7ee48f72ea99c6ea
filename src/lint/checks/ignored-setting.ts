import type { ClaudeFile } from '../../agents/claude/settings/file.ts';
import { keyMeantBy, SECTIONS, type Section } from '../../agents/claude/settings/keys.ts';
import { cannotSetMode, MODE_PATH, modeOf, writtenMode } from '../../agents/claude/settings/mode.ts';
import { GUARD_EVENTS } from '../../agents/claude/settings/validate.ts';
import { hasFile } from '../../repo/listing.ts';
import { insertionAt, removalOf, replacing } from '../../util/json-edit.ts';
import { itemsOf, type JsonNode, nodeAt, propertiesOf, rangeOf } from '../../util/json-tree.ts';
import type { TextEdit } from '../../util/source-file.ts';
import { count } from '../../util/words.ts';
import type { Check, Finding } from '../check.ts';
import { guardsIn, isRuleList, legibleFiles, lostWithRules, mergeInto, sourceOf } from '../claude-files.ts';
import type { ClaudeSubject } from '../claude-rules.ts';
import { codexFindings } from '../codex/ignored-setting.ts';
import type { Project } from '../project.ts';

type Property = ReturnType<typeof propertiesOf>[number];

/** Keys that exist to hold the agent back, beside the deny and ask lists. */
const PROTECTIVE = /^(sandbox|enabled|deny[A-Z]\w+|denied\w+|block\w+|disable(BypassPermissions|Auto)Mode)$/;
const PATH_LIST = /^ignore_?patterns$/i;

function isEmpty(node: JsonNode): boolean {
  return node.type === 'null' || node.children?.length === 0;
}

/** Renames the key, or moves its value, where that overwrites nothing. */
function move(file: ClaudeFile, { key, value }: Property, path: readonly string[]): TextEdit[] | undefined {
  const [from, to, present] = [key.parent?.parent, nodeAt(file.tree, path.slice(0, -1)), nodeAt(file.tree, path)];
  if (!from || !key.parent || (isRuleList(path) && value.type !== 'array')) return undefined;
  const name = JSON.stringify(path.at(-1));
  const removal = removalOf(file.text, from, new Set([key.parent]));
  if (present) {
    const areLists = present.type === 'array' && value.type === 'array';
    return areLists ? [...removal, ...mergeInto(file, present, itemsOf(value))] : undefined;
  }
  if (to === from) return [replacing(key, name)];
  const property = `${name}: ${sourceOf(file, value)}`;
  if (!to && from === file.tree && path.length === 2)
    return [replacing(key.parent, `${JSON.stringify(path[0])}: { ${property} }`)];
  return to?.type === 'object'
    ? [...removal, insertionAt(file.text, to, to.children?.length ?? 0, [property])]
    : undefined;
}

function strayKey(subject: ClaudeSubject, file: ClaudeFile, section: Section, property: Property): Finding | undefined {
  const { name, key, value } = property;
  const path = keyMeantBy(name, section);
  const meant = path?.at(-1);
  const isForRules = path ? path[0] === 'permissions' : section.path[0] === 'permissions' && /^[a-z]/i.test(name);
  const guards = isForRules ? guardsIn(meant ?? name, value) : { deny: [], ask: [] };
  const lost = guards.deny.length + guards.ask.length;
  if (!path && lost === 0 && !(isForRules && itemsOf(nodeAt(value, ['allow'])).length > 0)) return undefined;
  const isProtective =
    lost > 0 ||
    (meant !== undefined && value.value !== false && (PROTECTIVE.test(meant) || GUARD_EVENTS.includes(meant)));
  const isPathList = PATH_LIST.test(name);
  const effect = lost > 0 ? `its ${count(lost, 'entry protects', 'entries protect')} nothing` : 'it has no effect';
  const where = section.path.length > 0 ? `under ${section.path.join('.')}` : 'at the top level';
  const rules = isPathList ? { deny: guards.deny.map((pattern) => `Read(${pattern})`) } : guards;
  return {
    agent: 'claude',
    severity: isEmpty(value) ? 'info' : isProtective ? 'error' : 'warning',
    place: { file, range: rangeOf(key) },
    message: `Claude Code does not read ${JSON.stringify(name)} ${where}, so ${effect}`,
    help:
      !path || isPathList
        ? 'write rules such as "Read(.env)" in permissions.deny, permissions.ask or permissions.allow'
        : `use ${path.length > 1 ? path.join('.') : `"${meant}" at the top level`}`,
    witness: lost > 0 ? lostWithRules(subject, file, rules) : undefined,
    edits: path && !isPathList ? move(file, property, path) : undefined,
    isRisky: !path || !isRuleList(path),
  };
}

function* strayKeys(subject: ClaudeSubject, file: ClaudeFile): Generator<Finding> {
  for (const section of SECTIONS) {
    for (const property of propertiesOf(nodeAt(file.tree, section.path))) {
      const { offset, length } = property.value;
      // A hook out of place makes the whole file invalid, which is the graver thing to say.
      const isInvalid = file.faults.some(
        ({ kind, range }) => kind === 'value' && range.offset >= offset && range.offset < offset + length,
      );
      const finding = !isInvalid && !section.keys.includes(property.name) && strayKey(subject, file, section, property);
      if (finding) yield finding;
    }
  }
}

function* beyondScope(subject: ClaudeSubject, file: ClaudeFile): Generator<Finding> {
  const mode = nodeAt(file.tree, MODE_PATH);
  if (mode && cannotSetMode(file)) {
    const actual = modeOf(subject.asMeant(new Map()).settings, undefined);
    yield {
      agent: 'claude',
      severity: 'warning',
      place: { file, range: rangeOf(mode) },
      message: `a file in the repository cannot set ${writtenMode(file)} mode, so Claude Code ${actual === writtenMode(file) ? 'takes it from your user settings alone' : 'does not start in it'}`,
      help: 'remove it, and choose the mode in your user settings or with --permission-mode',
    };
  }
  const managedOnly = nodeAt(file.tree, ['allowManagedPermissionRulesOnly']);
  if (managedOnly?.value === true && file.scope !== 'managed') {
    yield {
      agent: 'claude',
      severity: 'error',
      place: { file, range: rangeOf(managedOnly) },
      message:
        'Claude Code reads allowManagedPermissionRulesOnly in managed settings alone, so every other file can still allow',
      help: 'move it to the managed settings, or remove it',
    };
  }
}

function* unshared({ lock, snapshot }: Project, file: ClaudeFile): Generator<Finding> {
  const rules = lock?.entries.filter((entry) => entry.kind === 'rule' && entry.file === file.path) ?? [];
  if (file.scope !== 'project' || rules.length === 0 || hasFile(snapshot.files, file.path)) return;
  yield {
    agent: 'claude',
    severity: 'error',
    place: { file, range: { offset: file.tree?.offset ?? 0, length: 1 } },
    message: `git ignores ${file.path}, so no other clone gets the ${count(rules.length, 'rule')} that \`perms init\` wrote`,
    help: `remove the pattern that \`git check-ignore -v ${file.path}\` shows, and commit the file`,
  };
}

function* claudeFindings(project: Project): Generator<Finding> {
  for (const { subject, file } of legibleFiles(project)) {
    yield* strayKeys(subject, file);
    yield* beyondScope(subject, file);
    yield* unshared(project, file);
  }
}

export const ignoredSetting: Check = {
  id: 'ignored-setting',
  stage: 'text',
  summary:
    'a misplaced, misspelt or retired key, a setting that this file cannot make, or generated settings that git ignores',
  explanation:
    'Claude Code passes over a key that it does not know, and loads the rest. A key that is merely unknown is not reported, since a newer release may read it. An error where the setting was meant to protect, otherwise a warning, and info where it is empty. For Codex it also finds a top-level key that has slipped under a table, and `sandbox_mode` settings and profiles that displace each other.',
  example: { '.claude/settings.json': { deny: ['Read(.env)'] } },
  run: (project) => [...claudeFindings(project), ...codexFindings(project)],
};
