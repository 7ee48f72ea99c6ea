import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { CHROMIUM, launchBrowser } from '../support/browser.ts';
import { example } from '../support/example.ts';
import { repository } from '../support/repository.ts';

const HOSTILE = [
  '</script><script>alert(1)</script>.ts',
  '<img src=x onerror=alert(1)>.ts',
  '<!--<script>.ts',
  '"\'`&amp;$&#in=%zz.ts',
  '__proto__/constructor',
  '日本語/😀.ts',
];

describe.skipIf(!CHROMIUM)('the report in Chromium', () => {
  let browser: Browser;
  let page: Page;
  let planner: string;
  const faults = [];

  function reportOf(repo, ...flags) {
    expect(repo.perms(['report', '--output', repo.locate('~/report.html'), ...flags]).status).toBe(0);
    return pathToFileURL(repo.locate('~/report.html')).href;
  }
  async function open(url) {
    await page.goto('about:blank');
    await page.goto(url);
  }
  const button = (name) => page.getByRole('button', { name }).first();
  const details = () => page.locator('aside').innerText();
  const trail = () => page.locator('.trail button').allInnerTexts();
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);

  beforeAll(async () => {
    const repo = example();
    repo.perms(['init', '--by-coverage', '--agent', 'all']);
    // Tiles are sized by their files, so the length of the generated rules would decide which of the others are folded.
    repo.write({ '.git/info/exclude': '.codex/rules\n' });
    planner = reportOf(repo);
    browser = await launchBrowser();
    page = await browser.newPage({ reducedMotion: 'reduce', offline: true });
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push('a dialog') && dialog.dismiss());
    page.on('request', (request) => request.isNavigationRequest() || faults.push(request.url()));
  }, 120_000);
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  test('gives a blocked file the steps that would free it', async () => {
    await open(planner);
    await page.getByRole('searchbox').fill('app/db/tasklist.go');
    await page.keyboard.press('Enter');
    expect(await details()).toMatch(/To earn an allow: cover 2 more lines to reach 80%/);
    expect(await details()).toContain('"pins": { "app/db/tasklist.go": "allow" }');
  });

  test('zooms, gives the reason for a file, and keeps the view in the address', async () => {
    await open(planner);
    await button(/^deploy\/: /).click();
    await button('deploy/release.sh: deny').click();
    expect(await details()).toMatch(/Edit\(\/deploy\/\*\*\)\s+Generated: .*\.claude\/settings\.json:\d+/s);
    await page.reload();
    expect(await details()).toContain('release.sh');
    await button('Codex').click();
    expect(await details()).toContain('In Claude Code: deny');
    await page.goBack();
    await expect.poll(trail).toEqual(['project']);
  });

  test('searches, filters by the legend, and colours by coverage', async () => {
    await open(planner);
    await page.getByRole('searchbox').fill('LEGACY .js');
    expect(await details()).toContain('2 matching files');
    expect(await page.locator('.tile:not(.faded)').count()).toBe(2);
    await page.getByRole('searchbox').fill('');
    await button('Coverage').click();
    await button(/^below 50%/).click();
    expect(await details()).toContain('tasklist.go');
    expect(await details()).not.toContain('Panel.tsx');
  });

  test('works by keyboard alone', async () => {
    await open(planner);
    while (!(await focused())?.includes('/: ')) await page.keyboard.press('Tab');
    const folder = await focused();
    await page.keyboard.press('Enter');
    expect(await trail()).toHaveLength(2);
    await page.keyboard.press('Escape');
    expect(await focused()).toBe(folder);
    await page.keyboard.press('ArrowDown');
    expect(await focused()).not.toBe(folder);
    await page.keyboard.type('/billing\n');
    expect(await details()).toContain('Write by script');
  });

  test('lists the gated commands', async () => {
    await open(`${planner}#tab=commands&q=release.sh`);
    await page.locator('summary').first().click();
    expect(await page.locator('details').first().innerText()).toMatch(/release\.sh.*(ask|deny).*Bash\(/s);
  });

  test.each(['light', 'dark'])('tells verdicts apart by lightness and texture in %s', async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    await open(planner);
    const looks = await page.locator('.legend .swatch').evaluateAll((swatches) =>
      [...swatches, document.documentElement].map((each) => {
        const { backgroundColor, backgroundImage } = getComputedStyle(each);
        const [red, green, blue] = backgroundColor.match(/\d+/g);
        return { grey: 0.3 * red + 0.59 * green + 0.11 * blue, texture: backgroundImage.split('(')[0] };
      }),
    );
    expect(looks.pop().grey < 128).toBe(colorScheme === 'dark');
    expect(new Set(looks.map(({ texture }) => texture)).size).toBe(3);
    const [darkest, middle, lightest] = looks.map(({ grey }) => grey).sort((a, b) => a - b);
    expect(Math.min(middle - darkest, lightest - middle)).toBeGreaterThan(30);
  });

  test('shows what changed, with hostile names as plain text', async () => {
    const paths = [...HOSTILE, 'a\nb\u202Ec.ts'].map((name) => `src/${name}`);
    const repo = repository({
      ...Object.fromEntries(paths.map((path) => [path, ''])),
      '.claude/settings.json': { permissions: { deny: ['Edit(/src/**)'] } },
    });
    repo.write({
      '.claude/settings.json': { permissions: { allow: ['Edit(/src/**)'], ask: ['Bash(<img src=x>)'] } },
      [paths[0]]: 'changed',
    });
    await open(reportOf(repo, '--base', 'main'));
    expect(await page.locator('main').innerText()).toMatch(/widens.*7 files.*Changed outside the scope/s);
    await button(paths[0]).click();
    expect(await details()).toContain('Was deny on main');
    for (const name of [...HOSTILE, 'a\\u000ab\\u202ec.ts']) {
      await page.getByRole('searchbox').fill(name);
      await page.keyboard.press('Enter');
      await expect.poll(() => page.locator('aside h2').textContent()).toMatch(/^src\//);
      await page.reload();
      expect(await page.locator('aside h2').textContent()).toBe(`src/${name}`);
      expect(await page.locator('.tile[aria-current]').getAttribute('aria-label')).toBe(`src/${name}: widens`);
    }
    await button(/^commands/i).click();
    expect(await page.locator('main').innerText()).toContain('<img src=x>');
    expect(await page.locator('img, script').count()).toBe(2);
  });

  test('folds small files together without hiding a deny', async () => {
    const files = Object.fromEntries(Array.from({ length: 1500 }, (_, index) => [`data/${index}.txt`, '']));
    const settings = { permissions: { deny: ['Edit(/data/777.txt)'] } };
    const url = reportOf(repository({ ...files, '.claude/settings.json': settings }, { commit: false }));
    await page.setViewportSize({ width: 400, height: 700 });
    await open(`${url}#in=data`);
    expect(await page.locator('.tile').count()).toBe(1);
    expect((await page.locator('.tile .red').boundingBox()).width).toBeGreaterThanOrEqual(4);
    await button('1,500 small files in data/: 1,499 ask, 1 deny').click();
    await button('Show more').click();
    expect(await page.locator('aside .row:not(.more)').count()).toBe(200);
    expect(await page.evaluate(() => document.querySelector('main').scrollWidth)).toBeLessThanOrEqual(400);
  });
});
