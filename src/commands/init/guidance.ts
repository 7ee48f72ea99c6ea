// Puts the action rules where each agent reads its instructions, and keeps it from rewriting them.
import { MCP_FILE, PROJECT_FILE } from '../../agents/claude/settings/locations.ts';
import { CONFIG_FILE } from '../../agents/codex/settings/locations.ts';
import type { Agent, Compiled } from '../../model/agent.ts';
import { type Entry, verdictOf } from '../../model/entry.ts';
import type { PathEntry, Policy, ToolEntry } from '../../model/policy.ts';
import { realInside, type Snapshot } from '../../model/snapshot.ts';
import { escapePattern } from '../../patterns/path-pattern.ts';
import { actionRules } from '../../policy/action-rules.ts';
import { editEntry } from '../../policy/always-denied.ts';
import { resolvePath } from '../../util/paths.ts';
import type { Request } from './request.ts';

const BLOCK = 'action-rules';
const EVIDENCE = "the agent's action rules";
/** Claude Code loads this too: where there is no CLAUDE.md, or where that imports it or links to it. */
const SHARED_FILE = 'AGENTS.md';
/** Codex reads this instead of AGENTS.md. */
const OVERRIDE_FILE = 'AGENTS.override.md';
/** Codex sends no more of its instructions than this, unless `project_doc_max_bytes` says so. */
const CODEX_BYTES = 32 * 1024;
const MARKER_BYTES = 200;

const AUDIENCES = {
  claude: { file: '.claude/rules/perms.md', rulesIn: PROJECT_FILE, serversIn: MCP_FILE, isConfined: false },
  codex: { file: SHARED_FILE, rulesIn: '.codex/', serversIn: CONFIG_FILE, isConfined: true },
} as const;

/** Keeps an agent from changing what it is told, under any of a file's names, and from renaming a gated server. */
export function guidanceGuards({ workspace: { snapshot }, agents }: Request, tools: readonly ToolEntry[]): PathEntry[] {
  const guards = agents.flatMap(({ id }) => {
    const { file } = AUDIENCES[id];
    const real = realInside(snapshot, file) ?? file;
    const aliases = ['CLAUDE.md', '.claude/CLAUDE.md'].filter((path) => realInside(snapshot, path) === real);
    const names = new Set([file, real, ...aliases, ...(id === 'codex' ? [OVERRIDE_FILE] : [])]);
    // People write in AGENTS.md too, and may want an agent's help with it.
    return [...names].map((path) => editEntry(id === 'codex' ? 'ask' : 'deny', 'guard', escapePattern(path), EVIDENCE));
  });
  const hasGatedServer = tools.some(({ file }) => file === MCP_FILE);
  return hasGatedServer ? [...guards, editEntry('ask', 'guard', MCP_FILE, 'it names the gated MCP servers')] : guards;
}

/** What the compiler chose for the scope. The fence of an unattended run only repeats that all else asks. */
function scopeOf(entries: readonly Entry[]): PathEntry[] {
  return entries.flatMap((entry) =>
    entry.kind === 'rule' && entry.edit && (verdictOf(entry) === 'allow' || ['coverage', 'task'].includes(entry.origin))
      ? editEntry(verdictOf(entry), entry.origin, entry.edit, entry.evidence)
      : [],
  );
}

/** Why writing there would do harm. */
async function obstacleAt(snapshot: Snapshot, file: string): Promise<string | undefined> {
  if (!realInside(snapshot, file)) return 'it leads out of the repository';
  const text = (await snapshot.read(file)) ?? '';
  const isPlainLink = /^[\w./-]+\.md$/.test(text) && snapshot.kindOf(resolvePath(snapshot.root, text)) === 'file';
  return isPlainLink ? `it is a link to ${text} that git checked out as text` : undefined;
}

/** Says so where Codex would not send the text. Returns whether a new block has to lead to be sent. */
async function mustLead({ workspace: { snapshot }, warnings }: Request, file: string, block: string): Promise<boolean> {
  if ((await snapshot.read(OVERRIDE_FILE))?.trim())
    warnings.push(`Codex reads ${OVERRIDE_FILE} instead of ${file}, so it will not see the action rules.`);
  const text = (await snapshot.read(file)) ?? '';
  const start = text.indexOf(`perms:begin ${BLOCK}`);
  const isCutOff = Buffer.byteLength((start < 0 ? text : text.slice(0, start)) + block) + MARKER_BYTES > CODEX_BYTES;
  if (isCutOff && start >= 0)
    warnings.push(`Codex reads only the first 32 KiB of ${file}. Move the action rules up, with their markers.`);
  return isCutOff;
}

/** Claude Code drops an HTML comment from its instructions, while Codex sends the file as it is. */
function inComment(text: string, { title }: Agent): string {
  // A path or a command could hold the end of a comment.
  const body = text.replace(/(?<=--!?)>/g, '\\u{3e}');
  return `<!-- ${title}: follow these rules. They stand in a comment only so that Claude Code, which has its own, skips them.\n${body}\n-->`;
}

/** The action rules for one agent. One person's scope gets none, since these files are the team's. */
export async function guidance(agent: Agent, request: Request, policy: Policy, compiled: Compiled): Promise<Entry[]> {
  if (request.store.isLocal) return [];
  const { file, serversIn, ...audience } = AUDIENCES[agent.id];
  const obstacle = await obstacleAt(request.workspace.snapshot, file);
  if (obstacle) {
    request.warnings.push(`${agent.title} is not told the action rules: ${file} was left alone, since ${obstacle}.`);
    return [];
  }
  const entries = [...compiled.entries, ...(compiled.withheld ?? [])];
  // An allow is only as wide as the rules that this agent could be given.
  const paths = [...policy.paths.filter(({ verdict }) => verdict !== 'allow'), ...scopeOf(entries)];
  const tools = policy.tools.filter((tool) => tool.file === serversIn);
  const rules = actionRules({ ...policy, paths, tools }, { ...audience, title: agent.title });
  const text = file === SHARED_FILE ? inComment(rules, agent) : rules;
  const leads = agent.id === 'codex' && (await mustLead(request, file, text));
  return [{ kind: 'block', file, at: BLOCK, text, leads, origin: 'guidance', evidence: EVIDENCE }];
}
