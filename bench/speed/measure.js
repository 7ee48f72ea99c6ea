import { spawnSync } from 'node:child_process';

function run([program, ...args], { cwd, env, input, prints = /^/, statuses = [0, 1], reset }) {
  const start = performance.now();
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const milliseconds = performance.now() - start;
  reset?.();
  if (error) throw error;
  if (!statuses.includes(status) || !prints.test(stdout + stderr))
    throw new Error(`${args.join(' ')} did not do its work in ${cwd} (exit ${status})\n${stdout}${stderr}`);
  return { milliseconds, stderr };
}

/** GNU time gives the memory of the largest process, which may be git. */
function countedRun(command) {
  const { milliseconds, stderr } = run(['time', '-f', '\n%M', process.execPath, ...command.args], command);
  return { milliseconds, megabytes: Number(stderr.trim().split('\n').at(-1)) / 1024 };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The commands take turns, so that a busy moment slows them alike. With no rounds, the counted run's time stands. */
export function sideBySide(commands, rounds) {
  const times = Array.from({ length: rounds }, () =>
    commands.map((command) => run([process.execPath, ...command.args], command).milliseconds),
  );
  // Last, so that filling caches is not counted.
  return commands.map(countedRun).map((counted, index) => ({
    ...counted,
    milliseconds: median(times.map((round) => round[index])) ?? counted.milliseconds,
  }));
}
