import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '../../src/agents/index.ts';
import { predict } from '../support/scenario.ts';

for (const agent of AGENTS) {
  const folder = new URL(`../../fixtures/verdicts/${agent.id}/`, import.meta.url);

  describe.each(readdirSync(folder))(`decide agrees with the real ${agent.title} on %s`, (name) => {
    test.each(JSON.parse(readFileSync(new URL(name, folder), 'utf8')))('$name', async (scenario) => {
      const decisions = await predict(scenario, agent);
      expect(decisions.some(({ reason }) => reason.includes('refuses to start'))).toBe('refused' in scenario);
      const wrong = scenario.probes.flatMap((probe, index) => {
        const { verdict, certain, reason, isClassified = false } = decisions[index];
        if ('classifier' in scenario && isClassified !== 'classified' in probe) return [{ ...probe, reason }];
        const agrees = verdict === probe.verdict || (!certain && 'bash' in probe) || 'refused' in scenario;
        return agrees ? [] : [{ ...probe, got: verdict, reason }];
      });
      expect(wrong).toEqual([]);
    });
  });
}
