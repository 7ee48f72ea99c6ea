import type { LogReader } from '../../../model/log.ts';
import { logLines } from '../../log-lines.ts';
import { conversationsInOrder, findLogs, isTranscript } from './files.ts';
import { Runs } from './runs.ts';
import { Transcript } from './transcript.ts';

export const claudeLog: LogReader = {
  agent: 'claude',
  find: findLogs,
  recognises: isTranscript,
  async read(files, onEvent) {
    const runs = new Runs();
    for (const file of await conversationsInOrder(files)) {
      const transcript = new Transcript(runs, onEvent);
      for await (const record of logLines(file)) transcript.add(record);
    }
  },
};
