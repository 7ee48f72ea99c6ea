import type { ConfigFile } from '../../agents/codex/settings/file.ts';
import { pathFault } from '../../agents/codex/settings/path-rule.ts';
import { tomlString } from '../../agents/codex/settings/table.ts';
import type { Context } from '../../model/agent.ts';
import { parentOf, resolvePath } from '../../util/paths.ts';
import type { Finding } from '../check.ts';
import { type CodexSubject, isRelative, writableRoots } from './config-files.ts';

// Codex starts with one file made writable, but its sandbox then does not.

function isFile({ disk, home }: Context, folder: string, path: string): boolean {
  const expanded = path.replace(/^~(?=\/)/, () => home);
  return disk.kindOf(resolvePath(folder, expanded)) === 'file';
}

function isFileMessage(path: string): string {
  return `${path} is a file, and making one file writable breaks every sandboxed command of Codex on Linux`;
}

export function* singleFileRoots(
  { context, settings: { selection } }: CodexSubject,
  file: ConfigFile,
): Generator<Finding> {
  if (selection.isProfile || selection.base !== ':workspace') return;
  const folder = parentOf(resolvePath(context.root, file.path));
  for (const { path, place } of writableRoots(file)) {
    if (!isFile(context, folder, path)) continue;
    yield {
      agent: 'codex',
      severity: 'error',
      place,
      message: isFileMessage(path),
      help: 'name a folder, or remove it',
    };
  }
}

export function* singleFileGrants(subject: CodexSubject, file: ConfigFile): Generator<Finding> {
  const { cwd, home } = subject.context;
  const inForce = new Set(
    subject.asMeant(new Map()).rules.flatMap((rule) => (rule.file.path === file.path ? rule.range.offset : [])),
  );
  for (const rule of file.rules) {
    if (rule.access !== 'write' || !inForce.has(rule.range.offset) || pathFault(rule)) continue;
    const path = rule.path.replace(/\/\*\*$/, '');
    const base = isRelative(rule) ? cwd : (rule.root ?? '/').replace(/^~/, () => home);
    if (base.startsWith(':') || !isFile(subject.context, base, path)) continue;
    yield {
      agent: 'codex',
      severity: 'error',
      place: rule,
      rule,
      message: isFileMessage(path),
      help: `remove it, or grant ${tomlString(parentOf(path) || '.')} and mark the rest of that folder "read"`,
      meant: [],
      isRisky: true,
    };
  }
}
