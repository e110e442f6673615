import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { formatHtml } from '../../src/report/formats/html/index.ts';
import { demoFleet } from '../support/demo-fleet.ts';
import { largeReport } from '../support/large-report.ts';
import { repo } from '../support/repo.ts';

let browser;
beforeAll(async () => {
  // Chromium's sandbox does not start as root or in most containers.
  browser = await launch({
    executablePath: '/usr/bin/chromium',
    pipe: true,
    args: ['--no-sandbox', '--disable-background-networking'],
  });
});
afterAll(() => browser?.close());

/** The test fails if the page logs an error, opens a dialog or asks for any other file. */
async function open(html) {
  const file = repo().path('report.html');
  writeFileSync(file, html);
  const page = await browser.newPage();
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('dialog', (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().startsWith(pathToFileURL(file).href) || trouble.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.setViewport({ width: 1200, height: 900 });
  await page.goto(pathToFileURL(file).href);
  const texts = (selector) =>
    page.$$eval(selector, (all) => all.map((it) => it.textContent.replace(/\s+/g, ' ').trim()));
  const counts = (text) =>
    page.waitForFunction((it) => document.querySelector('#count').textContent.startsWith(it), {}, text);
  return { page, texts, counts };
}

/** Into the folder `PRESYNC_SCREENSHOTS`. The README's picture is `report-light.png`. */
async function screenshot(page, name, options) {
  const folder = process.env.PRESYNC_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `report-${name}.png`), ...options });
}

test("a fleet's page shows each part, suits light, dark and narrow screens, and works by keyboard", async () => {
  const { stdout, status } = demoFleet().plugin(['check', '--all', '--format', 'html']);
  const { page, texts, counts } = await open(stdout);
  expect([status, await texts('h1')]).toEqual([1, ['Failed']]);
  expect(await texts('#quotas .error .amounts')).toEqual(['requests.cpu 7 of 6 over the limit']);
  expect(await texts('#waivers tbody td:nth-child(4)')).toEqual(['logistics', 'payments']);
  expect(await texts('#baseline tbody th')).toEqual(['shop', 'search']);

  const colours = [];
  for (const value of ['dark', 'light']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    colours.push(await page.$eval('body', (body) => getComputedStyle(body).backgroundColor));
    await screenshot(page, value);
    await screenshot(page, `${value}-whole`, { fullPage: true });
  }
  expect(new Set(colours).size).toBe(2);

  const isOnCell = () => document.activeElement.matches('#apps td a');
  for (let presses = 0; presses < 50 && !(await page.evaluate(isOnCell)); presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await counts('1 of');
  expect(await texts('#list pre')).toEqual([expect.stringContaining('hostPID: true')]);
  await page.click('[type=reset]');
  await page.keyboard.type('/LEDGER vendor');
  await counts('1 of');
  expect(await texts('#list .pill')).toEqual(['waived']);

  await page.setViewport({ width: 380, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  await screenshot(page, 'narrow', { fullPage: true });
});

test("users' text stays text", async () => {
  const text = `</script><!--"'><img src=x onerror=alert(1)>&amp;`;
  const report = largeReport(2, 10, text);
  const { page, texts } = await open(formatHtml(report));
  expect(await page.$$('img')).toEqual([]);
  for (const part of ['#quotas h3', '#apps tbody th', '#waivers td', '#baseline th', '#unchecked td', '#list pre']) {
    expect((await texts(part)).join(), part).toContain(text);
  }
  await page.click('#apps tbody th a');
  await page.waitForFunction(() => document.querySelectorAll('#list li').length === 5);
});

test('20,000 findings of 500 apps are listed a few at a time, and all are searched', async () => {
  const { page, texts, counts } = await open(formatHtml(largeReport(500, 20_000)));
  await counts('20,000 of 20,000');
  await page.click('#next');
  expect(await texts('#list li')).toHaveLength(100);
  await page.click('#apps .more');
  expect(await page.$$eval('#apps tbody tr', (rows) => rows.filter((it) => it.checkVisibility()).length)).toBe(500);
  await page.focus('[name=q]');
  await page.keyboard.sendCharacter('number-19999');
  await counts('1 of');
});
