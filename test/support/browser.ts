import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const CHROMIUM = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

if (!CHROMIUM) {
  if (process.env.PERMS_REQUIRE_CHROMIUM) throw new Error('chromium is not on PATH');
  process.stderr.write('Skipping the browser tests: chromium is not on PATH.\n');
}

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}
