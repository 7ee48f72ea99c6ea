import type { Call } from '../../core/call.ts';
import type { Answer, Stage } from '../../core/live.ts';
import type { Outcome } from './agenda.ts';
import { pathObstacle, SCRIPT_OPENED, SCRIPT_STOPPED } from './files.ts';
import { gist } from './process.ts';

export interface Question {
  readonly call: Call;
  record(answer: Answer): void;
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
  return { unprobed: `the script did not start: ${gist(output)}` };
}
