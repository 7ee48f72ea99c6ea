// Apart from `AGENTS`, so that only `stats` loads them.
import type { LogReader } from '../model/log.ts';
import { claudeLog } from './claude/log/index.ts';
import { codexLog } from './codex/log/index.ts';

export const LOG_READERS: readonly LogReader[] = [claudeLog, codexLog];
