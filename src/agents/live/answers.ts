import type { Call } from '../../model/call.ts';
import type { Answer, Stage } from '../../model/live.ts';
import { PermsError } from '../../util/errors.ts';
import { Agenda, type Outcome, type Probe, type Step, stepOf } from './agenda.ts';
import { pathObstacle, SCRIPT_OPENED, SCRIPT_STOPPED } from './files.ts';
import type { CommandGuard } from './guard.ts';
import { gist } from './process.ts';

export interface Question {
  readonly call: Call;
  record(answer: Answer): void;
}

/** The agent ended before it asked the model anything. */
export class NotStarted extends PermsError {}

export function agendaOf<Use>(
  questions: readonly Question[],
  guard: CommandGuard<Use>,
  probeOf: (call: Call) => Probe<Use>,
  first: readonly Step<Use>[] = [],
): Agenda<Use> {
  return new Agenda([
    ...first,
    ...(questions.some(({ call }) => call.kind === 'bash') ? guard.steps : []),
    ...questions.map(({ call, record }) => stepOf(probeOf(call), record)),
  ]);
}

/** Puts the calls that are safe to `askAll`, which returns why it left any of them without an answer. */
export async function collectAnswers(
  calls: readonly Call[],
  stage: Stage,
  askAll: (questions: readonly Question[]) => Promise<string | undefined>,
): Promise<Answer[]> {
  const answers = calls.map((call): Answer | undefined => {
    const unprobed = pathObstacle(call, stage);
    return unprobed === undefined ? undefined : { unprobed };
  });
  const questions = calls.flatMap((call, index): Question[] =>
    answers[index] ? [] : [{ call, record: (answer) => (answers[index] = answer) }],
  );
  const cause = questions.length > 0 ? await askAll(questions) : undefined;
  return answers.map((answer) => answer ?? { unprobed: `the agent gave no answer${cause ? `: ${cause}` : ''}` });
}

export function unclear({ output }: Outcome): Answer {
  return { unprobed: `the agent's answer shows no verdict: ${gist(output)}` };
}

/** What came of `scriptThatOpens`. */
export function judgeScript({ output }: Outcome): Answer {
  if (output.includes(SCRIPT_OPENED)) return { verdict: 'allow' };
  if (output.includes(SCRIPT_STOPPED)) return { verdict: 'deny' };
  return { unprobed: `the script did not start: ${gist(output.replace(/^.*?\nOutput:/s, ''))}` };
}
