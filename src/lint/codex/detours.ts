// Ways in which Codex reaches a file that its entry seems to protect.

import { movableAbove } from '../../agents/codex/decide/paths.ts';
import { sandboxOf } from '../../agents/codex/decide/sandbox.ts';
import type { PathRule } from '../../agents/codex/settings/file.ts';
import { isGlob, pathRuleText } from '../../agents/codex/settings/path-rule.ts';
import type { PathPattern } from '../../model/policy.ts';
import { literalPath } from '../../patterns/path-pattern.ts';
import { uniqueBy } from '../../util/collections.ts';
import { foldersAbove, isInside } from '../../util/paths.ts';
import { listed } from '../../util/words.ts';
import type { Finding } from '../check.ts';
import { isGenerated } from '../fix.ts';
import { isPinned, type Project } from '../project.ts';
import { type CodexSubject, isRelative } from './config-files.ts';

function isHidingGlob({ access, path }: PathRule): boolean {
  return access === 'deny' && isGlob(path);
}

/** The entry that people wrote to keep scripts from a file, if one does. */
function protectorOf(project: Project, subject: CodexSubject, target: string): PathRule | undefined {
  const { verdict, rule } = subject.decide({ kind: 'script', target });
  return verdict === 'deny' && rule && !isGenerated(project, rule) ? (rule as PathRule) : undefined;
}

/** A command in the sandbox may rename any writable folder that has no entry, and make a new one in its place. */
export function renameFindings(project: Project, subject: CodexSubject, paths: readonly string[]): Finding[] {
  const { root, cwd } = subject.context;
  const sandbox = sandboxOf(subject.settings, subject.context);
  const open = paths.flatMap((path) => {
    const rule = isInside(subject.folder, path) ? protectorOf(project, subject, path) : undefined;
    const folder = rule && isRelative(rule) && movableAbove(sandbox, `${root}/${path}`);
    return folder && !isHidingGlob(rule) ? { path, rule, folder } : [];
  });
  return uniqueBy(open, ({ folder }) => folder).map(({ path, rule, folder }): Finding => {
    const pins = foldersAbove(rule.path.replace(/\/(\*\*)?$/, ''))
      .filter((above) => !sandbox.grants.has(`${cwd}/${above}`))
      .filter((above) => subject.decide({ kind: 'script', target: `${cwd}/${above}` }).verdict === 'allow')
      .map((above) => pathRuleText(above, 'write'));
    return {
      agent: 'codex',
      severity: 'warning',
      place: rule,
      rule,
      message: `a command that Codex runs with no prompt can replace ${path} by renaming ${folder}`,
      label: 'holds only while the folders above it stay in place',
      help: `add ${listed(pins)}, since a folder with an entry of its own cannot be renamed`,
      meant: [...pins, rule.text],
    };
  });
}

/** A glob hides the files that exist, and lets a new one be made beside them. */
export function newFileFindings(
  project: Project,
  subject: CodexSubject,
  places: readonly { readonly pattern: PathPattern; readonly files: readonly string[] }[],
): Finding[] {
  return places.flatMap(({ pattern, files: [existing] }): Finding[] => {
    const place = literalPath(pattern);
    if (!place?.isFolder || existing === undefined || !isInside(subject.folder, existing)) return [];
    const rule = protectorOf(project, subject, existing);
    const target = existing.replace(/[^/]*$/, 'new-$&');
    const created = subject.decide({ kind: 'write', target });
    if (!rule || !isHidingGlob(rule) || created.verdict !== 'allow' || isPinned(project, created.rule)) return [];
    return [
      {
        agent: 'codex',
        severity: 'warning',
        place: rule,
        rule,
        message: `Codex can add a file to ${place.path} with no prompt`,
        label: 'a glob holds only for files that already exist',
        help: subject.adviseDeny('edit', [pattern]).text,
        witness: { kind: 'write', target },
      },
    ];
  });
}
