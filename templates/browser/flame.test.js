// Uses the flame graph of the report that TestCausesGo makes, in which stage7 is the one of ten functions that grew.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, texts, visit } from "./visit.js";

const [folder, profile] = process.argv.slice(2);

after(() => browser.close());

/** @param {(page: import("playwright-core").Page) => Promise<void>} use */
const onReport = (use) => visit(pathToFileURL(folder + "/").href, "report.html", use);

/**
 * A box's share of the graph's width.
 * @param {import("playwright-core").Locator} box
 */
const share = (box) => box.evaluate((element) => element.clientWidth / (element.parentElement?.clientWidth ?? 0));

test("it zooms, and switches to the base", () =>
  onReport(async (page) => {
    const box = page.locator(".flames button.grew", { hasText: "✎ text.stage7" });
    const after = await share(box);
    assert.ok(after > 0.5 && after < 0.95, `${after}`);
    await box.click();
    assert.ok((await share(box)) > 0.99);
    assert.match((await texts(page, ".pointed"))[0], /stage7 · .+ → .+ · text\/text\.go:\d+ · changed/);
    assert.deepEqual(await texts(page, ".flames button:has-text('stage')"), ["✎ text.stage7"]);
    await page.keyboard.press("Escape");
    assert.equal(await share(box), after);
    await page.getByLabel("Widths as before").check();
    assert.ok((await box.count()) === 0 || (await share(box)) < 0.5);
  }));

test("it searches", () =>
  onReport(async (page) => {
    const search = page.getByLabel("Find a function");
    await search.fill("STAGE7 text.go");
    assert.deepEqual(await texts(page, ".flames .found"), ["✎ text.stage7"]);
    assert.match((await texts(page, "flame-graph [role=status]"))[0], /^Matches take [5-9]\d\.\d%$/);
    await search.fill("<nothing>");
    assert.deepEqual(await texts(page, "flame-graph [role=status]"), ["No match"]);
  }));

test("a phone shows each function's figures and place", () =>
  onReport(async (page) => {
    await page.setViewportSize({ width: 390, height: 800 });
    assert.ok(await page.locator(".causes").first().evaluate((table) => table.scrollWidth <= table.clientWidth));
  }));

test("it holds the profile", () =>
  onReport(async (page) => {
    const address = await page.getByRole("link", { name: "pprof" }).getAttribute("href");
    assert.deepEqual(Buffer.from(address?.split(",")[1] ?? "", "base64"), readFileSync(profile));
  }));
