// What `perms init` reads and says that is particular to Codex.

import { GUIDANCE_BLOCK, type InitSupport, type PlacedGuidance } from '../../../model/init.ts';
import { mcpServerOf } from '../../../model/settings.ts';
import type { Snapshot } from '../../../model/snapshot.ts';
import { sample } from '../../../util/words.ts';
import { GUIDANCE } from '../manifest.ts';
import type { CodexSettings } from '../settings/index.ts';
import { CONFIG_FILE } from '../settings/locations.ts';
import { entriesOf } from '../settings/table.ts';

/** Codex sends no more of its instructions than this, unless `project_doc_max_bytes` says so. */
const MOST_BYTES = 32 * 1024;
const MARKER_BYTES = 200;

/** Claude Code may load AGENTS.md too. It drops HTML comments, while Codex sends the file as it is. */
function inComment(text: string): string {
  // A path or a command could contain `-->`.
  const body = text.replace(/(?<=--!?)>/g, '\\u{3e}');
  return `<!-- Codex: follow these rules. They stand in a comment only so that Claude Code, which has its own, skips them.\n${body}\n-->`;
}

async function placeGuidance(rules: string, snapshot: Snapshot): Promise<PlacedGuidance> {
  const { file, overrideFile } = GUIDANCE;
  const text = inComment(rules);
  const warnings: string[] = [];
  if ((await snapshot.read(overrideFile))?.trim())
    warnings.push(`Codex reads ${overrideFile} instead of ${file}, so it will not see the action rules.`);
  const present = (await snapshot.read(file)) ?? '';
  const start = present.indexOf(`perms:begin ${GUIDANCE_BLOCK}`);
  const above = start < 0 ? present : present.slice(0, start);
  const isCutOff = Buffer.byteLength(above + text) + MARKER_BYTES > MOST_BYTES;
  if (isCutOff && start >= 0)
    warnings.push(`Codex reads only the first 32 KiB of ${file}. Move the action rules up, with their markers.`);
  return { text, leads: isCutOff, warnings };
}

export const init: InitSupport<CodexSettings> = {
  async servers({ layers }) {
    const tables = entriesOf(layers.find(({ path }) => path === CONFIG_FILE)?.value.mcp_servers);
    return { servers: tables.map(([name, table]) => mcpServerOf(CONFIG_FILE, name, table)), warnings: [] };
  },
  placeGuidance,
  limitsText({ outputFolders, hasStartFolders }, losses) {
    const pins = outputFolders.slice(0, 3).map((folder) => `${JSON.stringify(`${folder}/**`)}: "allow"`);
    const outputs = `Builds and tests cannot write ${sample(outputFolders)}. To let them, pin \`${pins.join(', ')}\`.`;
    const trust = `Trust the project in Codex and start it at the root${hasStartFolders ? ' or in a start folder' : ''}, or none of this holds.`;
    return { title: 'Codex', lines: [...losses, ...(pins.length > 0 ? [outputs] : []), trust] };
  },
};
