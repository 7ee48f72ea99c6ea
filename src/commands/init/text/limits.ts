import { count, sample } from '../../../util/words.ts';
import { section } from '../../shared/terminal.ts';
import type { AgentSummary } from '../types.ts';

function lossLines({ losses, outputFolders }: AgentSummary): (string | false)[] {
  const pins = outputFolders.slice(0, 3).map((folder) => `${JSON.stringify(`${folder}/**`)}: "allow"`);
  return [
    ...losses.map(({ message, paths }) => (paths.length > 0 ? `${message}: ${sample(paths, 2)}.` : `${message}.`)),
    pins.length > 0 &&
      `Builds and tests cannot write ${sample(outputFolders)}. To let them, pin \`${pins.join(', ')}\`.`,
  ];
}

/** What becomes of the policy in a mode that asks less. */
function otherModes({ rules, openWithoutPrompts }: AgentSummary, isScoped: boolean): string {
  const fences = rules.filter(({ origin }) => origin === 'unattended').length;
  if (fences > 0 && openWithoutPrompts === 0)
    return `${count(fences, 'ask rule')} keep the editing tools in scope in every mode, but bind no shell command.`;
  if (!isScoped) return "Ask and deny rules hold in every mode; each person's own mode decides the rest.";
  return openWithoutPrompts > 0
    ? `In a mode that skips prompts, ${count(openWithoutPrompts, 'more file')} would open up; \`--unattended\` prevents that.`
    : 'Where a mode skips prompts, what no rule matches is open; `--unattended` prevents that.';
}

function claudeLimits(summary: AgentSummary, isScoped: boolean, isLocal: boolean): string[] {
  const loading = isLocal
    ? 'These rules hold from any subfolder, but name this checkout: run this again after moving it.'
    : 'These rules load only when Claude Code starts at the root, and allows only once you trust the folder.';
  return section('Limits', [
    `${loading} ${otherModes(summary, isScoped)}`,
    ...lossLines({ ...summary, outputFolders: [] }),
  ]);
}

function codexLimits(summary: AgentSummary): string[] {
  return section('Codex', [
    ...lossLines(summary),
    summary.outputFolders.length === 0 && 'To let builds and tests write another ignored folder, pin it to "allow".',
    'Trust the project in Codex, or none of this loads. Start it at the root, since the paths count from there.',
  ]);
}

export function limitsSection(summary: AgentSummary, isScoped: boolean, isLocal = false): string[] {
  return summary.agent === 'claude' ? claudeLimits(summary, isScoped, isLocal) : codexLimits(summary);
}
