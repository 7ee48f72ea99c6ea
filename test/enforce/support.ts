import { enforce } from '../../src/commands/enforce/index.ts';
import { byCoverage, contents, lcov, REPORT } from '../policy/support.ts';
import { repository } from '../support/repository.ts';

export const FIGURES = {
  'src/good.js': 100,
  'src/mid.js': 60,
  'src/weak.js': 41,
  'lib/fine.js': 100,
  'lib/old/bad.js': 0,
};
const OTHERS = ['db/migrations/1_a.sql', 'deploy/run.sh', 'lib/style.css', 'README.md', 'test/a.js'];

let sessions = 0;

/** A repository with the hook, and ways to send it events in one session. */
export async function enforced(config = {}, options = {}) {
  const repo = repository({
    '.gitignore': 'coverage/\n*.log\nnode_modules/\n.env\n',
    '.perms/config.jsonc': { version: 1, ...config },
    'package.json': { scripts: { ship: 'npm publish' } },
    ...contents([...Object.keys(FIGURES), ...OTHERS], 'run();\n'),
  });
  repo.write({ [REPORT]: lcov(FIGURES) });
  await byCoverage(repo, { enforce: true, agent: 'all', ...options });
  repo.commit();
  return { repo, ...sessionIn(repo) };
}

export function sessionIn(repo) {
  const session_id = `s${sessions++}`;
  let calls = 0;
  const send = (hook_event_name, fields = {}, agent = 'claude') =>
    enforce(
      agent,
      JSON.stringify({ hook_event_name, session_id, cwd: repo.root, permission_mode: 'default', ...fields }),
    );
  const use = (tool_name, tool_input, fields = {}, agent = 'claude') =>
    send('PreToolUse', { tool_name, tool_input, tool_use_id: `t${calls++}`, ...fields }, agent);
  return {
    send,
    use,
    edit: async (path, fields) => verdictOf(await use('Write', { file_path: `${repo.root}/${path}` }, fields)),
    bash: async (command, fields, agent) => verdictOf(await use('Bash', { command }, fields, agent)),
  };
}

export const verdictOf = (answer) => answer?.hookSpecificOutput?.permissionDecision ?? 'none';
export const patchOf = (...lines) => ({ command: ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n') });
