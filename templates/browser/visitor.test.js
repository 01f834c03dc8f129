// What a visitor does on the site that TestBrowser builds, in Chromium and in Firefox.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, drawCharts, texts, visit } from "./visit.js";

/** @typedef {import("playwright-core").Page} Page */

const [folder, , contest, latest] = process.argv.slice(2);
const site = pathToFileURL(`${folder}/public/`).href;
const imported = pathToFileURL(`${folder}/imported/public/`).href;
const index = JSON.parse(readFileSync(`${folder}/public/index.json`, "utf8"));
const [contestPage, seriesPage, comparisonPage] = [`runs/${contest}.html`, index.changes[0].path, `compare/${latest}.html`];
const phone = { viewport: { width: 390, height: 800 } };

after(() => browser.close());

/**
 * Goes back within a page, and waits until its script has seen that.
 * @param {Page} page
 */
const back = (page) =>
  page.evaluate(() => new Promise((resolve) => {
    addEventListener("popstate", () => resolve(null), { once: true });
    history.back();
  }));

/** @param {Page} page */
const address = async (page) => new URLSearchParams(await page.evaluate(() => location.search));

test("the first page leads with what is still slower", () =>
  visit(site, "index.html", async (page) => {
    assert.match(await page.innerText("h1"), /^case_1 has been slower since 1 Jan 2026$/);
    assert.match((await texts(page, "#open tbody tr"))[0], /^case_1 .*\+(9\d\.\d|10\d)%/);
    await drawCharts(page);
  }));

test("a regression gives the command that finds its commit", () =>
  visit(imported, "index.html", async (page) => {
    await page.click("#open summary");
    assert.match((await texts(page, "#open pre"))[0], /^benchpub bisect --good \w{12} --bad \w{12} --case 'case_1'$/);
    await checkInSight(page, "#open pre");
  }, phone));

test("a word that needs it is explained where it stands", () =>
  visit(site, contestPage, async (page) => {
    const word = page.locator("abbr:visible").first();
    const shown = () => word.evaluate((mark) => getComputedStyle(mark, "::after").content);
    assert.equal(await shown(), "none");
    await word.click();
    assert.notEqual(await shown(), "none");
    assert.ok((await texts(page, ".terms dd")).includes((await word.getAttribute("data-meaning")) ?? ""));
  }, phone));

test("the navigation leaves out an empty section", () =>
  visit(imported, "index.html", async (page) => {
    assert.deepEqual(await texts(page, "nav a"), ["Overview", "Trends", "Runs", "Compare"]);
  }));

test("a run's table sorts, and its search looks in every tab", () =>
  visit(site, contestPage, async (page) => {
    await page.click("#tables [data-sort='of b'] button");
    await page.click("#tables [data-sort='of b'] button");
    assert.deepEqual((await texts(page, "#tables tbody th a")).slice(0, 2), ["case_13", "case_12"]);
    for (const words of ["p99", "total_p99"]) {
      await page.fill("#tables [name=q]", words);
      assert.deepEqual(await texts(page, "#tables tbody th"), ["case_1 phase=cold scale=10"]);
      assert.match(await page.innerText("#tables [role=status]"), /from the others/);
    }
  }));

test("the headline follows the view, and the view follows Back", () =>
  visit(site, contestPage, async (page) => {
    const view = async () => [await page.innerText("h1"), await texts(page, ".board tbody th"), await texts(page, ".board .footnote")];
    const first = await view();
    await page.click("text=Results ↓");
    await page.check("[name=toggle][value=cold]");
    await page.uncheck("[name=target][value=a]");
    assert.match(await page.innerText("h1"), /^b is (1\.9|2\.0)\d× faster than c\b/);
    await back(page);
    assert.deepEqual(await view(), first);
  }));

test("a case has a link of its own", () =>
  visit(site, contestPage, async (page) => {
    const link = await page.locator("#grid a:text-is('case_1'):visible").evaluate((a) => /** @type {HTMLAnchorElement} */ (a).href);
    await page.goto(link);
    assert.deepEqual(await texts(page, "#case :is(h2, p)"), ["case_1", "The simplest query."]);
    assert.deepEqual(await texts(page, "#tables tbody th a"), ["case_1"]);
    assert.deepEqual(await texts(page, "figcaption b"), ["case_1", "By scale"]);
    await page.click("text=Show all cases");
    assert.equal((await texts(page, "#tables tbody th a")).length, 14);
  }));

test("a trend's points are reached by keyboard and pointer, and its zoom is in the address", () =>
  visit(site, seriesPage, async (page) => {
    await drawCharts(page);
    assert.match(await page.innerText(".readout b"), /^2\.\d+ µs$/);
    const when = () => page.innerText(".readout span");
    assert.equal(await when(), "1 Jan 2026, 15:00");
    for (const key of ["Home", "ArrowRight"]) await page.press(".plot", key);
    assert.equal(await when(), "1 Jan 2026, 01:00");
    await page.click(".values summary");
    await page.locator(".values tbody").waitFor();
    const rows = async () => (await texts(page, ".values tbody tr")).length;
    assert.equal(await rows(), 16);
    await page.locator(".plot").scrollIntoViewIfNeeded();
    const { x, y, width } = /** @type {{x: number, y: number, width: number}} */ (await page.locator(".plot").boundingBox());
    await page.mouse.click(Math.round(x + width - 20), Math.round(y + 100));
    assert.equal(await when(), "1 Jan 2026, 15:00");
    await page.mouse.move(Math.round(x + width / 2), Math.round(y + 100));
    await page.mouse.down();
    await page.mouse.move(Math.round(x + width - 20), Math.round(y + 100), { steps: 3 });
    await page.mouse.up();
    assert.deepEqual([await rows(), (await address(page)).get("from")], [9, "2026-01-01T07:00"]);
    await back(page);
    assert.equal(await rows(), 16);
    await page.goto(`${site}${seriesPage}?from=2026-01-01T02:00&to=2026-01-01T03:00`);
    await drawCharts(page);
    assert.equal(await when(), "1 Jan 2026, 03:00");
    await page.click(".dates summary");
    assert.equal(await page.inputValue("[name=to]:visible"), "2026-01-01T03:00");
    await page.press(".plot", "Enter");
    await page.waitForURL("**/runs/20260101T030000Z-*");
  }));

test("any two runs, releases or commits get the verdicts that compare gives", () =>
  visit(pathToFileURL(`${folder}/`).href, "public/index.html", async (page) => {
    const verdicts = () => texts(page, ":is(.hero .pill, .hero:has(.pill) h1, #cells tbody tr, .figures dd)");
    const expected = new Map();
    for (const file of readdirSync(`${folder}/pairs`)) {
      await page.goto(pathToFileURL(`${folder}/pairs/${file}`).href);
      expected.set(file.replace(".html", ""), await verdicts());
    }
    await page.goto(`${site}compare/index.html`);
    for (const [pair, shown] of expected) {
      const [base, candidate] = pair.split(" ");
      await page.fill("[name=base]", base);
      await page.fill("[name=candidate]", candidate);
      await page.locator("[aria-busy=false] #cells").waitFor();
      assert.deepEqual(await verdicts(), shown, pair);
      assert.ok(shown.length > 4);
    }
    await drawCharts(page);
    await page.fill("[name=base]", "no such thing");
    await page.press("[name=base]", "Enter");
    await page.locator("[role=status]", { hasText: "no run, release or measured commit" }).waitFor();
  }));

test("an old run's address still shows its figures", () => {
  const kept = `${folder}/kept/public/`;
  const [oldest] = JSON.parse(readFileSync(`${kept}index.json`, "utf8")).runs;
  return visit(pathToFileURL(kept).href, oldest.page, async (page) => {
    await page.locator("[aria-busy=false] table").waitFor();
    assert.match((await texts(page, "#tables tbody tr"))[0], /^case_0time[\d.]+ .s .*1\.00×[\d.]+ µs .*[12]\.\d\d×$/);
    await page.fill("[name=q]", "case_1");
    assert.equal((await texts(page, "#tables tbody tr")).length, 1);
    if (!process.env.FIREFOX) {
      const [download] = await Promise.all([page.waitForEvent("download"), page.click("text=Download CSV")]);
      assert.equal(readFileSync(await download.path(), "utf8"), readFileSync(kept + oldest.csv, "utf8"));
    }
    await page.click("text=The verdict on each figure");
    await page.locator("[aria-busy=false] #cells").waitFor();
  });
});

test("an outlier does not flatten the other changes", () =>
  visit(site, comparisonPage, async (page) => {
    await drawCharts(page);
    assert.match((await texts(page, "#cells tbody b"))[0], /^1\d\d\d×$/);
    const dots = await page.locator(".plot path[d*=A]").evaluateAll((paths) => paths.map((path) => path.getBoundingClientRect().x));
    const [faster, same] = dots.sort((a, b) => a - b);
    assert.ok(same - faster > 100, `-30% is ${same - faster} px from no change`);
  }));

/**
 * Requires that what each selector first finds is whole within the screen, and that no label of a chart is cut.
 * @param {Page} page
 * @param {string[]} selectors
 */
async function checkInSight(page, ...selectors) {
  await drawCharts(page);
  for (const selector of selectors) {
    const box = await page.locator(`${selector}:visible`).first().boundingBox();
    assert.ok(box && box.x >= 0 && box.x + box.width <= phone.viewport.width, selector);
  }
  const cut = await page.locator(".plot:visible").evaluateAll((plots) =>
    plots.flatMap((plot) => {
      const frame = plot.getBoundingClientRect();
      const isCut = (/** @type {DOMRect} */ box) =>
        box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1);
      return [...plot.querySelectorAll("text")].filter((text) => isCut(text.getBoundingClientRect())).map((text) => text.textContent);
    }),
  );
  assert.deepEqual(cut, []);
}

test("a phone shows every figure", () =>
  visit(site, contestPage, async (page) => {
    await checkInSight(page, ".board [data-label='Peak memory']", "#tables td[data-label=f]");
    await page.goto(site + comparisonPage);
    await checkInSight(page, "#cells td.before", "#cells td.before + td", "#cells .verdict");
    await page.goto(site + seriesPage);
    await checkInSight(page, ".steps a:text-is('1 Jan 2026')", ".steps .before");
    assert.deepEqual((await texts(page, ".plot text")).filter((text) => /:|Jan/.test(text)), ["1 Jan", "06:00", "12:00"]);
  }, phone));

test("printed charts are drawn for the paper, so their text keeps its size", () =>
  visit(site, contestPage, async (page) => {
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    const widths = await page.locator(".plot:visible svg").evaluateAll((charts) => charts.map((svg) => svg.getAttribute("width")));
    assert.deepEqual([...new Set(widths)], ["660"]);
  }));
