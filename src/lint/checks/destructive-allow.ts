import { about, decideLine, isGenerated, ownRules } from '../../agents/shared/linting.ts';
import { bash } from '../../model/call.ts';
import type { Check } from '../project.ts';

/** What no commit brings back. */
const LOSSES: readonly (readonly [line: string, does: string])[] = [
  ['rm -rf src', 'deletes files that git may not have'],
  ['psql -c "DROP TABLE users"', 'destroys data'],
  ['mysql -e "DROP TABLE users"', 'destroys data'],
  ['mongosh --eval "db.dropDatabase()"', 'destroys data'],
  ['redis-cli FLUSHALL', 'destroys data'],
  ['dropdb app', 'destroys data'],
  ['docker volume rm data', 'destroys data'],
  ['docker compose down -v', 'destroys data'],
  ['git reset --hard', 'discards uncommitted work'],
  ['git clean -fd', 'deletes untracked files'],
];

export const destructiveAllow: Check = {
  id: 'destructive-allow',
  stage: 'effect',
  summary: 'an allow that lets the agent destroy data or uncommitted work',
  explanation:
    'An allow for a whole program, such as `rm` or `psql`, covers its worst use too. It is not reported where an ask or deny rule holds that use. A warning.',
  *run(session, { commands, verdictNames }, project) {
    const starts = commands?.allowed(session).starts ?? [''];
    const own = new Set(ownRules(session));
    for (const [line, does] of LOSSES.filter(([each]) => starts.some((start) => each.startsWith(start)))) {
      const { verdict, rule, isConfined } = decideLine(session, line);
      if (verdict !== 'allow' || isConfined || !rule || !own.has(rule) || isGenerated(project, rule)) continue;
      // A rule that spells the command out was written with open eyes.
      if (rule.text.includes(line)) continue;
      yield {
        ...about(rule),
        severity: 'warning',
        message: `${session.agent.title} runs \`${line}\` with no prompt, which ${does}`,
        help: `allow only the harmless uses, or set that one to "${verdictNames?.ask ?? 'ask'}"`,
        witness: bash(line),
      };
    }
  },
};
