// Rules that are well formed, and still reach other calls than their author meant.

import type { AgentCheck } from '../../../model/lint.ts';
import { nodeAt, parseJson, propertiesOf } from '../../../util/json-tree.ts';
import { joinPath } from '../../../util/paths.ts';
import { nearest } from '../../../util/words.ts';
import { about, decideLine, isGenerated, matchingRules, named, ownRules } from '../../shared/linting.ts';
import type { ClaudeSettings } from '../settings/index.ts';
import { MCP_FILE } from '../settings/locations.ts';
import { commandFor } from './dead-command.ts';
import { exampleWith, quoted } from './rewrite.ts';

export const unknownServer: AgentCheck<ClaudeSettings> = {
  id: 'unknown-server',
  stage: 'text',
  needsRepository: true,
  summary: 'a deny or ask for an MCP server whose name is nearly that of one in .mcp.json',
  explanation:
    'A server is matched by its whole name. People also have servers of their own, so only a near miss is reported. A warning.',
  example: exampleWith(
    { deny: ['mcp__tracker'] },
    { [MCP_FILE]: { mcpServers: { tracker_server: { command: 'x' } } } },
  ),
  async *run(session, { snapshot }) {
    const path = joinPath(session.folder, MCP_FILE);
    const { tree } = parseJson({ path, text: (await snapshot.read(path)) ?? '' }, 'jsonc');
    const servers = propertiesOf(nodeAt(tree, ['mcpServers'])).map(({ name }) => name.replace(/[^\w-]/g, '_'));
    const hasRule = (server: string): boolean =>
      session.settings.rules.some(({ tool }) => tool.split('__')[1] === server);
    for (const rule of ownRules(session)) {
      const [prefix, name = '', ...rest] = rule.text.split('__');
      if (prefix !== 'mcp' || rule.verdict === 'allow' || !/^[\w-]+$/.test(name) || servers.includes(name)) continue;
      const words = (text: string): string =>
        text
          .toLowerCase()
          .split(/[_-]/)
          .filter((word) => !/^(mcp|server)$/.test(word))
          .join();
      // One underscore too few joins the tool's name to the server's.
      const joined = rest.length === 0 ? servers.find((server) => name.startsWith(`${server}_`)) : undefined;
      const near = servers.find((server) => words(server) === words(name)) ?? nearest(name, servers);
      const meant = near ?? joined;
      if (meant === undefined || (near && hasRule(near))) continue;
      const replacement = [[prefix, meant, ...(near ? rest : [name.slice(meant.length + 1)])].join('__')];
      yield {
        ...about(rule),
        severity: 'warning',
        message: `${path} calls the server "${meant}", so this rule does not bind it`,
        help: `use ${quoted(replacement)}`,
        replacement,
        isRisky: true,
      };
    }
  },
};

/** A command, and the same with an ordinary name that happens to contain an option or a dot. */
const ORDINARY_USES: readonly (readonly [plain: string, ordinary: string])[] = [
  ['git push origin topic', 'git push origin my-feature'],
  ['git push origin topic', 'git push origin fix-docs'],
  ['git checkout topic', 'git checkout my-feature'],
  ['git branch topic', 'git branch fix-docs'],
  ['git commit -m topic', 'git commit -m add-new-page'],
  ['git add topic', 'git add .gitignore'],
  ['rm topic.txt', 'rm old-report.txt'],
];

export const overbroadDeny: AgentCheck<ClaudeSettings> = {
  id: 'overbroad-deny',
  stage: 'effect',
  summary: 'a deny for an option that also catches ordinary names',
  explanation: 'A star matches inside words, so `*-f*` matches the branch `my-feature`. A warning.',
  example: exampleWith({ deny: ['Bash(git push*-f*)'] }),
  *run(session, project) {
    // Only a star right after part of a word can match inside another.
    if (
      !ownRules(session).some(
        ({ verdict, tool, text }) => verdict === 'deny' && tool === 'Bash' && /[^ :]\*|\*[^ )]/.test(text),
      )
    )
      return;
    for (const [plain, ordinary] of ORDINARY_USES) {
      const { verdict, rule } = decideLine(session, ordinary);
      if (verdict !== 'deny' || !rule?.text.startsWith('Bash(') || decideLine(session, plain).verdict === 'deny')
        continue;
      if (isGenerated(project, rule) || !ownRules(session).some((own) => own === rule)) continue;
      yield {
        ...about(rule),
        severity: 'warning',
        message: `this also refuses \`${ordinary}\``,
        help: 'put a space on each side of what it is to catch',
        witness: { kind: 'bash', target: ordinary },
      };
    }
  },
};

export const powershellBypass: AgentCheck<ClaudeSettings> = {
  id: 'powershell-bypass',
  stage: 'effect',
  summary: 'a PowerShell allow for a command that a Bash rule denies',
  explanation: 'No Bash rule binds the PowerShell tool, which Claude Code has on Windows. An error.',
  example: exampleWith({ allow: ['PowerShell(git *)'], deny: ['Bash(git push *)'] }),
  *run(session) {
    const allows = ownRules(session).filter(({ tool, verdict }) => tool === 'PowerShell' && verdict === 'allow');
    for (const deny of allows.length > 0 ? session.settings.rules : []) {
      if (deny.tool !== 'Bash' || deny.verdict !== 'deny' || deny.content === undefined) continue;
      const command = commandFor(deny.content);
      const witness = { kind: 'tool', target: `PowerShell(${command})` } as const;
      const decision = session.decide(witness);
      const rule = allows.find((each) => matchingRules(decision).includes(each));
      if (decision.verdict !== 'allow' || !rule) continue;
      yield {
        ...about(rule),
        severity: 'error',
        message: `PowerShell runs \`${command}\` with no prompt, in spite of ${named(deny)}`,
        help: `repeat each Bash deny for PowerShell, as in "PowerShell(${deny.content})"`,
        witness,
      };
    }
  },
};
