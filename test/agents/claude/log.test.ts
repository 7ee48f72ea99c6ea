import { readFileSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { claudeLog } from '../../../src/agents/claude/log/index.ts';
import { SeenLines } from '../../../src/agents/claude/log/transcript.ts';
import { callToJson } from '../../../src/model/call.ts';
import { CURRENT, OLD, recording, recordings } from '../../support/claude-logs.ts';
import { repository } from '../../support/repository.ts';

const scratch = repository({}, { commit: false });

async function eventsOf(files) {
  const events = [];
  await claudeLog.read(files, (event) => events.push(event));
  return events;
}

function saved(text, name = 'log.jsonl') {
  scratch.write({ [name]: text });
  return scratch.locate(name);
}

const textOf = (version, name) => readFileSync(recording(version, name).files[0], 'utf8');
const sorted = (events) =>
  events.map((event) => JSON.stringify(event, Object.keys({ ...event, ...event.call }).sort())).sort();
const plain = ({ kind, branch, calls, outcome }) => ({
  kind,
  branch,
  ...(calls && { call: callToJson(calls[0]), outcome }),
});

describe('recorded runs', () => {
  it.each(recordings)('$version $name: one run with exactly the scripted events', async ({ files, truth }) => {
    for (const order of [files, files.toReversed(), [...files, ...files]]) {
      const events = await eventsOf(order);
      expect(sorted(events.map(plain))).toEqual(sorted(truth));
      expect(new Set(events.map(({ run }) => run)).size).toBe(1);
      expect(JSON.stringify(events)).not.toMatch(/CANARY-(prompt|content|new|reason|aside)/);
    }
    for (const file of files) expect(await claudeLog.recognises(file)).toBe(true);
  });

  it('keeps runs apart', async () => {
    const events = await eventsOf(recordings.flatMap(({ files }) => files));
    expect(new Set(events.map(({ run }) => run)).size).toBe(recordings.length);
  });
});

describe('other shapes of a log', () => {
  it('counts a cut line, and keeps the decision on its call', async () => {
    const text = textOf(CURRENT, 'branch').replace(/"type":"tool_use".*/, '');
    const events = await eventsOf([saved(text)]);
    expect(events.map(({ kind }) => kind)).toEqual(['prompt', 'broken-line', 'call', 'follow-up']);
    expect(events[2]).toMatchObject({ calls: [], outcome: 'approved' });
  });

  it('reads Windows paths', async () => {
    const text = textOf(CURRENT, 'branch').replace(/\/home\/user[^"]*/g, (path) => `c:${path.replaceAll('/', '\\\\')}`);
    expect((await eventsOf([saved(text)]))[1]).toMatchObject({
      cwd: 'C:/home/user/project',
      calls: [{ kind: 'write', target: 'C:/home/user/project/docs/epic.txt' }],
    });
  });

  it('keeps the decision on a call with a huge result', async () => {
    const text = textOf(CURRENT, 'branch').replace('File created', 'x'.repeat(2 ** 24));
    expect(await eventsOf([saved(text)])).toEqual(await eventsOf(recording(CURRENT, 'branch').files));
  });

  it("does not take a failed command's output for a decision", async () => {
    const text = textOf(OLD, 'approvals').replaceAll('did not match', 'Permission to use Bash has been denied.');
    expect((await eventsOf([saved(text)])).at(-1).outcome).toBe('ran');
  });

  it('leaves out the calls of a subagent that only warms the cache', async () => {
    const file = recording(CURRENT, 'subagent').files.find((path) => path.includes('subagents'));
    expect(await eventsOf([file])).toHaveLength(2);
    expect(await eventsOf([saved(readFileSync(file, 'utf8').replace('CANARY-prompt-1', 'Warmup'))])).toEqual([]);
  });

  it('bears any value in any field', () => {
    const lines = textOf(CURRENT, 'terminal').trim().split('\n');
    const fields = [
      'type',
      'message',
      'content',
      'input',
      'name',
      'text',
      'cwd',
      'timestamp',
      'permissionDecision',
      'origin',
    ];
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), async (field, other) => {
        const changed = lines.map((line) =>
          JSON.stringify(JSON.parse(line), (key, value) => (key === field ? other : value)),
        );
        for (const event of await eventsOf([saved(changed.join('\n'))]))
          expect(event.kind === 'broken-line' || Number.isFinite(event.time)).toBe(true);
      }),
    );
  });

  it.each(['', 'text\n', '{"type":"session_meta","payload":{"id":"1"}}\n', '{"display":"hi","sessionId":"1"}\n'])(
    'does not recognise %j',
    async (text) => expect(await claudeLog.recognises(saved(text))).toBe(false),
  );
});

it("finds the logs of a folder and of those inside it, with their subagents', the oldest first", async () => {
  const wanted = ['-w-my-app-web/b.jsonl', '-w-my-app/a/subagents/agent-1.jsonl', '-w-my-app/a.jsonl'];
  const paths = [...wanted, '-w-my-apple/c.jsonl', '-w-my-app/memory/notes.md'].map((name, index) => {
    const path = saved('', `~/.claude/projects/${name}`);
    utimesSync(path, index + 1, index + 1);
    return path;
  });
  expect(await claudeLog.find({ home: scratch.home }, ['/w/my_app'])).toEqual(paths.slice(0, 3));
  expect(await claudeLog.find({ home: scratch.home, userFolders: { claude: scratch.root } }, ['/w/my_app'])).toEqual(
    [],
  );
});

it('remembers the run of each of many lines', () => {
  const told = new SeenLines();
  const ids = Array.from({ length: 50_000 }, (_, index) => `line-${index}`);
  expect(ids.filter((id, index) => told.claim(id, index) !== undefined)).toEqual([]);
  expect(ids.filter((id, index) => told.claim(id, 0) !== index)).toEqual([]);
});
