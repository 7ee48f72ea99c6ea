import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { predict } from '../support/scenario.ts';

const folder = new URL('../../fixtures/verdicts/claude/', import.meta.url);

describe.each(readdirSync(folder))('decide agrees with the real Claude Code on %s', (name) => {
  test.each(JSON.parse(readFileSync(new URL(name, folder), 'utf8')))('$name', async (scenario) => {
    const decisions = await predict(scenario);
    const wrong = scenario.probes.flatMap((probe, index) => {
      const { verdict, certain, reason } = decisions[index];
      return verdict === probe.verdict || (!certain && 'bash' in probe) ? [] : [{ ...probe, got: verdict, reason }];
    });
    expect(wrong).toEqual([]);
  });
});
