import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { CHROMIUM, launchBrowser } from '../support/browser.ts';
import { profile } from '../support/codex.ts';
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
  beforeEach(() => page.setViewportSize({ width: 1280, height: 720 }));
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
  });

  test('undoes each step with Back', async () => {
    await open(planner);
    await button(/^deploy\/: /).click();
    await button('deploy/release.sh: deny').click();
    await button('Codex').click();
    await page.goBack();
    await expect.poll(() => page.locator('.question').innerText()).toContain('Claude Code');
    await page.goBack();
    await expect.poll(details).toContain('Open a folder');
    await page.goBack();
    await expect.poll(trail).toEqual(['project']);
  });

  test('finds a path as a rule spells it, and says what a filter hides', async () => {
    await open(planner);
    await page.getByRole('searchbox').fill('/deploy/release');
    expect(await details()).toContain('1 matching file');
    await button(/^allow \d/).click();
    await button('The filter "allow" hides 1 matching file').click();
    expect(await details()).toContain('release.sh');
  });

  test('finds the rule that decides a typed command, and gives the default for the rest', async () => {
    await open(`${planner}#tab=commands&q=git push origin main`);
    await page.locator('summary').first().click();
    expect(await page.locator('section').first().innerText()).toMatch(/git push origin main.*Bash\(git push \*\)/s);
    await page.getByRole('searchbox').fill('docker run');
    expect(await page.locator('summary').allInnerTexts()).toEqual([
      expect.stringMatching(/no rule matches.*ask.*sandbox/s),
    ]);
  });

  test('keeps the buttons in place when the question changes', async () => {
    await open(planner);
    const before = await button('Script').boundingBox();
    await button('Script').click();
    expect(await button('Script').boundingBox()).toEqual(before);
  });

  test('brings an answer into view on a phone', async () => {
    await page.setViewportSize({ width: 390, height: 700 });
    const bottomOfAnswer = () => page.locator('aside h2').evaluate((title) => title.getBoundingClientRect().bottom);
    await open(`${planner}#in=deploy`);
    await button('deploy/release.sh: deny').click();
    expect(await bottomOfAnswer()).toBeLessThan(600);
    await open(planner);
    await page.getByRole('searchbox').fill('release');
    expect(await bottomOfAnswer()).toBeLessThan(650);
  });

  test('calls a removed deny removed, and shows the map of the agent that changed', async () => {
    const config = (access) => profile({ '.': 'read', src: access });
    const repo = repository({
      'src/a.ts': '',
      '.claude/settings.json': { permissions: { deny: ['Bash(helm *)'] } },
      '.codex/config.toml': config('read'),
    });
    repo.write({ '.claude/settings.json': {}, '.codex/config.toml': config('write') });
    await open(reportOf(repo, '--base', 'main'));
    expect(await page.locator('.removed', { hasText: 'helm' }).innerText()).toMatch(/^Removed deny\s+Bash\(helm/);
    await button('Show on the map').click();
    expect(await button('Codex').getAttribute('aria-pressed')).toBe('true');
    expect(await button('src/a.ts: widens').isVisible()).toBe(true);
  });

  describe('with many large files beside small ones', () => {
    let url: string;
    beforeAll(() => {
      const large = Array.from({ length: 260 }, (_, index) => [`src/${index}.ts`, 'x'.repeat(30_000)]);
      const settings = { permissions: { deny: ['Edit(/Dockerfile)', 'Edit(/fly.toml)'] } };
      const files = { ...Object.fromEntries(large), Dockerfile: '', 'fly.toml': '', '.claude/settings.json': settings };
      url = reportOf(repository(files, { commit: false }));
    });

    test('shows every deny', async () => {
      await open(url);
      const { width, height } = await page.locator('.tile .red').boundingBox();
      expect(Math.min(width, height)).toBeGreaterThanOrEqual(4);
    });

    test("lists a folder's own files after a search that began among small ones", async () => {
      await open(url);
      await button(/small files in/).click();
      await page.getByRole('searchbox').fill('src/7.ts');
      await page.keyboard.press('Enter');
      await page.getByRole('searchbox').fill('');
      expect(await details()).toMatch(/^src\/\n(?!.*Dockerfile)/s);
    });

    test('returns to the same place in a long list', async () => {
      await open(url);
      await button(/^ask \d/).click();
      await button('Show more').click();
      const row = page.locator('aside .row').nth(150);
      await row.scrollIntoViewIfNeeded();
      const [list, box] = [await details(), await row.boundingBox()];
      for (const back of [() => button('Back to the list').click(), () => page.goBack()]) {
        await row.click();
        await back();
        await expect.poll(details).toBe(list);
        expect(await row.boundingBox()).toEqual(box);
      }
    });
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
