import { parseSettingsFile } from '../../src/agents/claude/settings/file.ts';
import { readConfigFile } from '../../src/agents/codex/settings/file.ts';
import { readRulesFile } from '../../src/agents/codex/starlark/index.ts';
import { AGENTS } from '../../src/agents/index.ts';
import { readTargets } from '../../src/cap/targets.ts';
import { codecovEntries } from '../../src/facts/features/maps/codecov.ts';
import { codeownersEntries } from '../../src/facts/features/maps/codeowners.ts';
import { readLabeler } from '../../src/facts/features/maps/labeler.ts';
import { parseComposer, parseJustfile, parseMakefile, parseTaskfile } from '../../src/facts/tasks/recipe-formats.ts';
import { parseConfig } from '../../src/project/config.ts';
import { splitShell } from '../../src/shell/split.ts';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A small, valid file of each kind that people write, by its place in a repository. */
export const SAMPLES = {
  '.claude/settings.json': json({
    permissions: {
      allow: ['Edit(/src/**/*.js)', 'Bash(npm run test:*)', 'WebFetch(domain:example.com)', 'mcp__db__query'],
      ask: ['Bash(git push *)'],
      deny: ['Write(/deploy/**)', 'Read(./.env)', 'Edit(/src/café/[a-z]*)', 'Bash(curl *)'],
    },
    sandbox: { enabled: true, filesystem: { denyWrite: ['./deploy'] } },
    hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'sh deploy/prod.sh' }] }] },
  }),
  '.codex/config.toml': `default_permissions = "team"
approval_policy = "on-request"

[permissions.team]
extends = ":workspace"

[permissions.team.filesystem.":workspace_roots"]
"deploy" = "read"
"**/*.env" = "deny"

[mcp_servers.db]
command = "db"
disabled_tools = ["drop"]
`,
  '.codex/rules/team.rules': `TOOLS = ["curl", "wget"]
for tool in TOOLS:
    prefix_rule(pattern = [tool], decision = "forbidden", justification = "no %s" % tool)
prefix_rule(pattern = ["git", ["push", "tag"]], decision = "prompt", match = ["git push"])
`,
  '.perms/config.jsonc': json({
    version: 1,
    byCoverage: { allowAt: 80 },
    features: { shop: ['src/{cart,pay}/**'] },
    pins: { 'src/pay/*.js': 'deny' },
    tests: [{ edit: 'deploy/prod.sh', expect: 'deny' }],
  }),
  '.mcp.json': json({ mcpServers: { stripe: { command: 'npx', args: ['-y', '@stripe/mcp'] } } }),
  '.github/labeler.yml': `cart:
  - changed-files:
      - any-glob-to-any-file: ['src/cart/**', 'src/pay/*.js']
`,
  'codecov.yml': `component_management:
  individual_components:
    - component_id: cart
      paths:
        - src/cart/**
        - ^src/pay/.*
`,
  CODEOWNERS: '# Owners\n/src/cart/ @shop/cart\n*.sh @shop/ops\n',
  'package.json': json({ name: 'shop', scripts: { ship: 'npm run up -- --prod', up: 'X=1 terraform apply' } }),
  Makefile: 'TOOL := kubectl\nlive: build\n\t@$(TOOL) apply \\\n\t  -f .\nbuild:\n\techo done\n',
  justfile: 'tool := "helm"\nroll env="prod": check\n    {{tool}} upgrade {{env}}\ncheck:\n    echo done\n',
  'Taskfile.yml': 'version: "3"\nvars:\n  T: pulumi\ntasks:\n  raise:\n    cmds:\n      - "{{.T}} up"\n',
  'composer.json': json({ scripts: { out: ['@in', 'fly deploy'], in: 'echo done' } }),
  'deploy/prod.sh':
    'set -e\nfor x in a b; do sudo env A="$(cat "$x")" kubectl apply -f - <<EOF\n$x\nEOF\ndone | tee log\n',
  'people.csv': 'name,email\n"Doe, J",j@example.com\nÅsa,a@example.com\n',
};

/** The readers that take a text alone. */
export const READERS = {
  '.claude/settings.json': (file) => parseSettingsFile(file, 'project'),
  '.codex/config.toml': (file) => readConfigFile(file, 'project'),
  '.codex/rules/team.rules': (file) => readRulesFile(file, 'project'),
  '.perms/config.jsonc': (file) => parseConfig(file, AGENTS),
  '.github/labeler.yml': ({ text }) => readLabeler(text),
  'codecov.yml': ({ text }) => codecovEntries(text),
  CODEOWNERS: ({ text }) => [codeownersEntries(text, false), codeownersEntries(text, true)],
  Makefile: ({ text, path }) => parseMakefile(text, path),
  justfile: ({ text }) => parseJustfile(text),
  'Taskfile.yml': ({ text, path }) => parseTaskfile(text, path),
  'composer.json': ({ text, path }) => parseComposer(text, path),
  'deploy/prod.sh': ({ text }) => splitShell(text),
  'people.csv': (file) => readTargets(file, 'email'),
};
