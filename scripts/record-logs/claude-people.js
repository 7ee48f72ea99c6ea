// The scripted person, at either of Claude Code's two fronts. Each plays the turns of one start of the program.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

function responseTo({ input, permission_suggestions }, answer) {
  if (answer === 'once') return { behavior: 'allow', updatedInput: input };
  if (answer === 'always')
    return { behavior: 'allow', updatedInput: input, updatedPermissions: permission_suggestions };
  return { behavior: 'deny', message: 'CANARY-reason', interrupt: answer === 'stop' };
}

/** As an editor or the SDK talks to it. Returns the session's id. */
export async function overPipes({ binary, args, options, turns, isAlone }, script) {
  const format = ['--print', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'];
  const prompts = isAlone ? [] : ['--permission-prompt-tool', 'stdio'];
  const child = spawn(binary, [...format, ...prompts, ...args], { ...options, timeout: 40_000 });
  const closed = once(child, 'close');
  child.stderr.pipe(process.stderr);
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  script.interrupt = () => send({ type: 'control_request', request_id: 'stop', request: { subtype: 'interrupt' } });
  const left = [...turns];
  script.say = (content) => send({ type: 'user', message: { role: 'user', content } });
  const speak = () => (left.length > 0 ? script.say(script.begin(left.shift())) : child.stdin.end());
  let session;
  speak();
  for await (const line of createInterface({ input: child.stdout })) {
    const { type, request, request_id, session_id } = JSON.parse(line);
    session = session_id ?? session;
    if (type === 'result') setTimeout(speak, 300);
    if (request?.subtype !== 'can_use_tool') continue;
    const answer = script.asked();
    const response = { subtype: 'success', request_id, response: responseTo(request, answer) };
    if (answer === 'escape') script.interrupt();
    else send({ type: 'control_response', response });
  }
  await closed;
  return session;
}

const KEYS = { once: '1', always: '2', stop: 'Escape' };

/** The interactive program, in a tmux server of its own. */
export async function inTerminal({ binary, args, options, turns }, script) {
  const socket = `${options.env.TMPDIR}/tmux`;
  const tmux = (...rest) => execFileSync('tmux', ['-S', socket, '-f', '/dev/null', ...rest], options).toString();
  const screen = () => tmux('capture-pane', '-p');
  async function until(holds) {
    for (let tries = 0; !holds(); tries++) {
      if (tries > 80) throw new Error(`the terminal stays at:\n${screen().trim()}`);
      await sleep(250);
    }
    await sleep(1000);
  }
  tmux('new-session', '-d', '-x', '140', '-y', '60', binary, ...args);
  script.interrupt = () => tmux('send-keys', 'Escape');
  try {
    await until(() => /for shortcuts|Try "|❯ *$/m.test(screen()));
    for (const turn of turns) {
      const text = script.begin(turn);
      tmux('send-keys', '-l', text);
      await until(() => screen().includes(text));
      tmux('send-keys', 'Enter');
      for (const call of turn.calls.filter(({ answer }) => answer)) {
        await until(() => script.current === call && /Do you want to/.test(screen()));
        tmux('send-keys', KEYS[script.asked()]);
      }
      await sleep(turn.interrupt ? 5000 : 2000);
    }
  } finally {
    tmux('kill-server');
    await sleep(1000);
  }
}
