// Opens pages in Chromium or Firefox, and notes whatever a page must never do.
import assert from "node:assert/strict";
import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

// Debian's Firefox is driven through WebDriver BiDi. Newer Playwrights than ours send it commands that it lacks.
export const browser = process.env.FIREFOX
  ? await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX })
  : await chromium.launch({ executablePath: process.env.CHROMIUM });

/**
 * Uses a page, and fails on a console message, an exception, or a request that fails or leaves the site.
 * @param {string} site the address that every request must start with
 * @param {string} path
 * @param {(page: Page) => Promise<void>} use
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(site, path, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: site.startsWith("file:"), ...options });
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`exception: ${error.stack}`));
  page.on("response", (response) => response.status() >= 400 && faults.push(`${response.status()}: ${response.url()}`));
  await page.route(
    (address) => !address.href.startsWith(site),
    (route) => faults.push(`request: ${route.request().url()}`) && route.abort(),
  );
  try {
    await page.goto(site + path);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, [], path);
  }
}

/**
 * Scrolls to each chart in sight, and requires that it has drawn some data.
 * @param {Page} page
 */
export async function drawCharts(page) {
  for (const plot of await page.locator(".plot:visible").all()) {
    await plot.evaluate((element) => element.scrollIntoView());
    await plot.locator("svg").waitFor();
    // Data has a target's colour or a verdict's. Axes and grids have the theme's greys.
    const colours = `[stroke^="#"], [fill^="#"], [fill*="good"], [fill*="bad"], [fill*="warn"], [fill*="muted"][d*="A"]`;
    const marks = plot.locator(`path:is(${colours}):not(defs *)`);
    assert.ok((await marks.count()) > 0, `${page.url()}: ${await plot.getAttribute("aria-label")} is empty`);
  }
}

/**
 * The texts of what matches a selector and is in sight.
 * @param {Page} page
 * @param {string} selector
 */
export const texts = async (page, selector) =>
  (await page.locator(`${selector}:visible`).allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());
