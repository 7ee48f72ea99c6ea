import { ANY_COMMAND, about, decideLine, matchingRules, ownRules, routesThrough } from '../../agents/shared/linting.ts';
import { INTERPRETERS } from '../../catalog/launchers.ts';
import { bash } from '../../model/call.ts';
import type { CommandSyntax, Linter, Route } from '../../model/lint.ts';
import type { Session } from '../../model/session.ts';
import type { Rule } from '../../model/settings.ts';
import { cachedFor, getOrCreate } from '../../util/collections.ts';
import { sample } from '../../util/words.ts';
import type { Check } from '../project.ts';

const EVERY_ROUTE = INTERPRETERS.flatMap((interpreter) => routesThrough(interpreter));

const knownRoutes = cachedFor((_: Session) => new Map<readonly Route[], Map<Rule, Route>>());

/** A route, such as `sh -c COMMAND`, by which the rule lets any command run with no prompt. */
export function routeOf(session: Session, { commands }: Linter, rule: Rule): Route | undefined {
  const routes = commands?.routes(session, rule) ?? EVERY_ROUTE;
  return getOrCreate(knownRoutes(session), routes, () => {
    const byRule = new Map<Rule, Route>();
    for (const route of routes) {
      const decision = decideLine(session, route(ANY_COMMAND));
      if (decision.verdict !== 'allow' || !(decision.certain || commands?.trustsUncertainAllow)) continue;
      for (const matching of matchingRules(decision)) getOrCreate(byRule, matching, () => route);
    }
    return byRule;
  }).get(rule);
}

export const broadAllow: Check = {
  id: 'broad-allow',
  stage: 'effect',
  summary: 'an allow that amounts to running anything',
  explanation:
    'A shell, an interpreter or a package runner does whatever its arguments say, and no deny looks inside them. An error where that undoes a deny, otherwise a warning. Path denies do not count as undone while the sandbox is on.',
  *run(session, linter) {
    const { commands } = linter;
    let denies: ReturnType<CommandSyntax['bypassedDenies']> | undefined;
    const catchAlls = ownRules(session).filter((rule) => commands?.allowsEverything?.(rule));
    for (const rule of ownRules(session)) {
      const route = routeOf(session, linter, rule);
      // Beside a rule that allows everything, the narrower ones are not the cause.
      const cause = catchAlls.find(({ file }) => file.path === rule.file.path) ?? rule;
      if (!route || cause !== rule) continue;
      denies ??= commands?.bypassedDenies(session) ?? { names: [], commands: [] };
      const witness =
        denies.commands.map(route).find((line) => decideLine(session, line).verdict === 'allow') ?? route(ANY_COMMAND);
      const { isConfined = false } = decideLine(session, witness);
      const undone = isConfined || denies.names.length === 0 ? undefined : sample(denies.names, 2);
      const wording = commands?.describeBroadAllow(undone, isConfined);
      yield {
        ...about(rule),
        severity: undone === undefined ? 'warning' : 'error',
        message: `this lets ${session.agent.title} run any command with no prompt${wording?.consequence ?? ''}`,
        label: `it allows \`${witness}\``,
        help: wording?.help ?? 'allow only the commands that the work needs',
        witness: bash(witness),
      };
    }
  },
};
