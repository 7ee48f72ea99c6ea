// Tries calls on a real agent, for `perms test --live`. A scripted model asks the agent to make each call, and the
// agent's prompt or result shows its verdict. Each agent's live/ folder supplies the protocol and the probes.
import type { Call } from '../../../model/call.ts';
import type { Answer, LiveRun, Stage } from '../../../model/live.ts';
import { PermsError } from '../../../util/errors.ts';
import { Agenda, type CommandGuard, type Probe, type Step, stepOf } from './agenda.ts';
import { type McpTools, type Model, type ModelEvent, mcpToolsOf, withModel } from './model.ts';
import { type Launch, type Pipes, withAgent } from './process.ts';
import { pathObstacle } from './stage.ts';

export interface Question {
  readonly call: Call;
  record(answer: Answer): void;
}

/** The agent ended before it asked the model anything. */
export class NotStarted extends PermsError {}

/** Passes the calls that are safe to try to `askAll`, which returns why it left any of them without an answer. */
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

/** An agent's protocol for one run of its program. `Use` is a tool call, and `Request` what it sends its model. */
interface Conversation<Use, Request> {
  readonly guard: CommandGuard<Use>;
  /** Steps that come before all probes. */
  readonly first?: readonly Step<Use>[];
  /** The path that the agent posts to, below the model's address. */
  readonly endpoint: string;
  /** What to try if the agent does not start. */
  readonly hint?: string;
  probeOf(call: Call): Probe<Use>;
  launch(model: Model, tools: McpTools): Launch;
  /** Plays the model. */
  reply(request: Request, agenda: Agenda<Use>): ModelEvent[];
  /** Answers the agent's prompts as a user would, and returns why the conversation ended. */
  converse(pipes: Pipes, agenda: Agenda<Use>): Promise<string>;
}

/** Starts the agent once and records its answer to each question. Returns why the conversation ended. */
export async function askInOneProcess<Use, Request>(
  questions: readonly Question[],
  run: LiveRun,
  conversation: Conversation<Use, Request>,
): Promise<string> {
  const { guard, first = [], endpoint, hint, probeOf, launch, reply, converse } = conversation;
  const agenda = new Agenda([
    ...first,
    ...(questions.some(({ call }) => call.kind === 'bash') ? guard.steps : []),
    ...questions.map(({ call, record }) => stepOf(probeOf(call), record)),
  ]);
  const tools = mcpToolsOf(questions.map(({ call }) => call));
  return withModel({ endpoint, tools, reply: (request: Request) => reply(request, agenda) }, (model) =>
    withAgent(run, launch(model, tools), async (pipes) => {
      const ending = await converse(pipes, agenda);
      if (!agenda.hasBegun) throw new NotStarted(`${run.agent.title} did not start: ${ending}`, hint);
      return ending;
    }),
  ).finally(() => agenda.restore());
}
