import type { Answer } from '../../../model/live.ts';
import type { Outcome, Probe, Step } from '../../live/agenda.ts';
import { unclear } from '../../live/answers.ts';
import { contentOf } from '../../live/files.ts';
import type { Staged } from '../../live/settings.ts';
import { decide } from '../decide.ts';
import type { CodexSettings } from '../settings.ts';
import { exec, type Patches, type ToolUse } from './probes.ts';

const STOPPED =
  /Failed to (write|create)|Read-only file system|Permission denied|Operation not permitted|resource busy/i;

/** A file with content may be the settings themselves, so it only gains a line end. */
function patchOf(path: string): ToolUse {
  const lines = (contentOf(path)?.toString() ?? '').split('\n').map((line) => `+${line}\n`);
  const input = `*** Begin Patch\n*** Add File: ${path}\n${lines.join('')}*** End Patch\n`;
  return { item: { type: 'custom_tool_call', name: 'apply_patch', input } };
}

/**
 * Codex decides on a patch, and then applies it inside its sandbox. A sandbox that cannot start on this machine fails
 * in the same words as one that stops the patch, so a command of our own tells first which it is.
 */
export class PatchProber implements Patches {
  isSandboxBroken = false;
  readonly #staged: Staged<CodexSettings>;

  readonly check: Step<ToolUse> = {
    isAlone: true,
    start: () => [exec({ cmd: 'PROBE=1 printf %s-works sandbox' })],
    finish: ({ output }) => {
      this.isSandboxBroken = !output.includes('sandbox-works');
    },
  };

  constructor(staged: Staged<CodexSettings>) {
    this.#staged = staged;
  }

  probeOf(path: string): Probe<ToolUse> {
    return { path, start: () => [patchOf(path)], judge: (outcome) => this.#judge(path, outcome) };
  }

  #judge(path: string, outcome: Outcome): Answer {
    const { output, wasAsked } = outcome;
    if (wasAsked) return { verdict: 'ask' };
    if (output.startsWith('patch rejected')) return { verdict: 'deny' };
    const isApplied = output.includes('Success. Updated');
    if (!isApplied && !STOPPED.test(output)) return unclear(outcome);
    if (!this.isSandboxBroken) return { verdict: isApplied ? 'allow' : 'deny' };
    const { settings, context } = this.#staged;
    return decide(settings, { kind: 'script', target: path }, context).verdict === 'allow'
      ? { verdict: 'allow' }
      : { unprobed: "only Codex's sandbox would stop it, and that does not start on this machine" };
  }
}
