// Apart from `AGENTS`, so that only a live run loads what starts programs and listens on a port.
import type { Driver } from '../model/live.ts';
import type { AgentId } from '../model/settings.ts';
import { claudeDriver } from './claude/live/index.ts';
import { codexDriver } from './codex/live/index.ts';

export const DRIVERS: Readonly<Record<AgentId, Driver>> = { claude: claudeDriver, codex: codexDriver };
