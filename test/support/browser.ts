import { chromium } from 'playwright-core';
import { optionalProgram } from './programs.ts';

export const CHROMIUM = optionalProgram('chromium', 'chromium-browser', 'google-chrome');

export function launchBrowser() {
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}
