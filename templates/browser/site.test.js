// Works every control of the site that TestBrowser builds, from disk and under a sub-path.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { browser, drawCharts, texts, visit } from "./visit.js";

/** @typedef {import("playwright-core").Page} Page */

const [folder, served, contest, latest] = process.argv.slice(2);
const disk = pathToFileURL(`${folder}/`).href;
const index = JSON.parse(readFileSync(`${folder}/public/index.json`, "utf8"));
const [contestPage, seriesPage] = [`public/runs/${contest}.html`, `public/${index.changes[0].path}`];
const hostile = "</script><b>__f__{b}__f__";

after(() => browser.close());

/** @param {Page} page */
async function checkPage(page) {
  await drawCharts(page);
  await page.evaluate(() => scrollTo(0, 0));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/);
  for (const link of await page.locator("a").evaluateAll((links) => links.map((a) => /** @type {HTMLAnchorElement} */ (a).href))) {
    if (/^(data:|https:\/\/example\.com\/)/.test(link)) continue;
    assert.ok(link.startsWith(disk) ? existsSync(fileURLToPath(link)) : link.startsWith(served) && (await fetch(link, { method: "HEAD" })).ok, link);
  }
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate(`axe.run({ resultTypes: ["violations"], preload: false })`);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
}

const sections = ["runs", "leaderboards", "trends", "compare", "releases", "releases/v1.15"].map((section) => `public/${section}/index.html`);
const others = ["index", "method", "pages/about", "leaderboards/parse", `compare/${latest}`].map((name) => `public/${name}.html`);
for (const path of [...sections, ...others, contestPage, seriesPage]) {
  test(`${path}: wide and light, from disk`, () => visit(disk, path, checkPage));
  test(`${path}: on a phone and dark, served`, () => visit(served, path, checkPage, { viewport: { width: 375, height: 800 }, colorScheme: "dark" }));
}

for (const path of ["report.html", "comparison.html"]) test(`${path} needs no other file`, () => visit(disk + path, "", drawCharts));

test("a stored release needs no other folder", () =>
  visit(`${disk}results/releases/v1.15/`, "index.html", async (page) => {
    await page.click("text=against v1.10 >> visible=true >> nth=0");
    await page.waitForURL("**/compare/*");
    await drawCharts(page);
    assert.match(await page.innerText(".hero .pill"), /regressed/);
  }));

/**
 * Requires that the page's address alone brings back what is in sight.
 * @param {Page} page
 */
async function checkAddress(page) {
  const inSight = () => texts(page, ":is(tbody tr, thead th, figcaption b, :checked + *)");
  const before = await inSight();
  await page.goto(page.url());
  await page.locator("tbody tr:visible").first().waitFor();
  assert.deepEqual(await inSight(), before);
}

/** @type {Record<string, [string, (page: Page) => Promise<void>]>} */
const controls = {
  "chips, presets, tabs and toggle": [contestPage, async (page) => {
    assert.deepEqual(await texts(page, ".board .pill"), ["∅ 1 unsupported", "◷ 1 timeout", "✕ 1 error", "≠ 1 wrong answer"]);
    const view = "phase=cold scale=10";
    await page.click("text=Embedded");
    assert.deepEqual(await texts(page, ".board tbody th"), ["a", "b"]);
    await page.focus("[name=target][value=d]");
    await page.keyboard.press("Space");
    await page.uncheck("[name=target][value=a]");
    assert.deepEqual(await texts(page, "th[data-column]"), ["b", "d", "b", "d"]);
    await page.check("[name=tab][value='10']");
    await page.check("[name=toggle][value=cold]");
    assert.deepEqual(await texts(page, ".board .footnote > span:first-child"), [`By the geometric mean of time, over 14 measurements at ${view}.`]);
    assert.deepEqual([...new Set(await texts(page, "#tables tbody th small"))], [view]);
    await checkAddress(page);
    await drawCharts(page);
    assert.deepEqual((await page.locator(".plot:visible").first().locator("text").allTextContents()).filter((text) => text.length === 1), ["b", "d"]);
  }],
  "the axis": [contestPage, async (page) => {
    const bars = page.locator("figure:visible").first();
    await bars.scrollIntoViewIfNeeded();
    await bars.and(page.locator(".log")).waitFor();
    await page.check("[name=axis][value=linear]");
    await bars.scrollIntoViewIfNeeded();
    await bars.locator("svg >> text='0'").waitFor();
    await page.check("[name=axis][value=log]");
    await drawCharts(page);
    await page.locator("figure.log:visible", { hasText: "By scale" }).waitFor({ state: "attached" });
    assert.match(page.url(), /\?axis=log$/);
  }],
  "folded charts, search and context": [contestPage, async (page) => {
    const titles = () => texts(page, "#charts section:first-child figcaption b");
    assert.equal((await titles()).length, 4);
    await page.check("[name=unfold]");
    assert.equal((await titles()).length, 14);
    await page.check("[name=context]");
    await page.fill(".sticky [name=q]", "SCRIPT");
    assert.deepEqual(await titles(), [hostile]);
    assert.deepEqual(await texts(page, "#tables tbody th a"), [hostile, hostile, hostile]);
    assert.deepEqual(await texts(page, "#tables th + td"), ["memory", "cpu · peak", "time"]);
    await checkAddress(page);
    await drawCharts(page);
    await page.locator(".plot:visible").first().hover();
    await page.locator(".tip:visible").waitFor();
  }],
  "cases, reasons and downloads": [contestPage, async (page) => {
    await page.click("summary:text-is('case_1')");
    await page.click("#tables summary:visible:has-text('error')");
    assert.deepEqual(await texts(page, ":is(#tables, #cases) details :is(p, pre, .why)"), ["connection refused", "The simplest query.", "SELECT 1"]);
    await page.click("#asymmetries summary");
    assert.ok(await page.isVisible("#asymmetries .prose"));
    for (const format of page.url().startsWith(served) ? ["JSONL", "CSV"] : []) { // from disk, a browser may show the file instead
      const [download] = await Promise.all([page.waitForEvent("download"), page.click(`text=Download ${format}`)]);
      assert.equal(readFileSync(await download.path(), "utf8"), readFileSync(`${folder}/public/runs/${contest}.${format.toLowerCase()}`, "utf8"));
    }
  }],
  "a comparison's sort, filter and search": [`public/runs/${latest}.html`, async (page) => {
    await page.click("text=Compare with the run before");
    await page.waitForURL(`**/compare/${latest}.html`);
    const order = async () => (await texts(page, "#cells tbody th")).map((text) => text[5]).join("");
    for (const expected of ["201", "012", "210", "201"]) {
      assert.equal(await order(), expected);
      await page.press("th[data-sort=change] button", "Enter");
    }
    await page.uncheck("[name=verdict][value=regressed]");
    assert.equal(await order(), "01");
    await checkAddress(page);
    await page.fill("[name=q]", "nothing");
    assert.equal(await page.innerText("[role=status]"), "No row matches.");
  }],
  "releases": ["public/releases/index.html", async (page) => {
    await page.click(".switcher summary");
    assert.deepEqual(await texts(page, ".switcher a"), ["v1.15", "v1.10", "v1.5"]);
    await page.click(".switcher >> text=v1.10");
    await page.locator(".brand >> text=v1.10").waitFor();
  }],
  "a trend leads to its runs": ["public/trends/index.html", async (page) => {
    await page.fill("[name=q]", "case_1");
    await page.click(".series tbody a:visible");
    await page.waitForURL(`**/${seriesPage}`);
    await drawCharts(page);
    await page.click(".readout >> text=Open the run");
    await page.waitForURL("**/runs/2026*.html");
  }],
  "the theme": ["public/index.html", async (page) => {
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await paper();
    await page.keyboard.press("Tab");
    assert.equal(await page.innerText(":focus"), "Skip to the content");
    await page.click(".theme");
    await page.reload();
    assert.notEqual(await paper(), light);
  }],
};
for (const [name, [path, use]] of Object.entries(controls)) {
  for (const site of [disk, served]) test(`${name}: ${site === disk ? "from disk" : "served"}`, () => visit(site, path, use));
}

test("users' text stays text in a chart", () =>
  visit(disk, `public/compare/${contest}.targets.html?q=script`, async (page) => {
    await drawCharts(page);
    assert.ok((await texts(page, "#cells tbody th"))[0].startsWith(hostile));
    assert.ok((await texts(page, ".plot text")).some((text) => text.includes(hostile)));
    assert.equal(await page.locator("b:has-text('__f__')").count(), 0);
  }));

test("a tap chooses a trend's run", () =>
  visit(disk, seriesPage, async (page) => {
    await drawCharts(page);
    await page.tap(".plot", { position: { x: 64, y: 100 } });
    assert.match(await page.innerText(".readout span"), /^1 Jan 2026, 0[01]:00$/);
  }, { viewport: { width: 390, height: 800 }, hasTouch: true }));

test("tables read without scripts", () =>
  visit(disk, contestPage, async (page) => assert.equal((await texts(page, "#tables tbody tr")).length, 14 * 4 + 3), { javaScriptEnabled: false }));

test("of 200 charts only those nearby are drawn, and all for print", () =>
  visit(disk, "charts.html", async (page) => {
    await page.locator(".plot").last().scrollIntoViewIfNeeded();
    await page.locator(".plot").last().locator("svg").waitFor();
    assert.ok((await page.locator(".plot svg").count()) < 40);
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    assert.equal(await page.locator(".plot svg").count(), 200);
  }));

test("10,000 cells come a part at a time", () =>
  visit(disk, "cells.html", async (page) => {
    const status = () => page.evaluate(() => document.querySelector("[role=status]")?.textContent);
    assert.equal(await status(), "200 of 10000 rows");
    await page.click(".more-rows button");
    assert.equal(await status(), "800 of 10000 rows");
    await page.fill("[name=q]", "case_9999");
    assert.equal(await page.locator("#cells tbody tr:not([hidden], .extra)").count(), 1);
  }));
