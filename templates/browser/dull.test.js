// Opens every kind of page of the sites that TestBrowserDull builds, and fails on an error or an empty chart.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, drawCharts, visit } from "./visit.js";

const [root] = process.argv.slice(2);

after(() => browser.close());

/**
 * A site's pages, with one of each set that differs only in a run's or a case's name.
 * @param {string} folder
 */
function kindsOfPage(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const pages = files.filter((file) => file.endsWith(".html") && !file.startsWith("results")).sort();
  return [...new Map(pages.map((page) => [page.replace(/(2026|case)[^./]*/, "*"), page])).values()];
}

for (const name of readdirSync(root)) {
  const site = pathToFileURL(`${root}/${name}/`).href;
  test(name, () =>
    visit(site, "public/index.html", async (page) => {
      for (const path of kindsOfPage(`${root}/${name}`)) {
        await page.goto(site + path);
        await drawCharts(page);
        assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/, path);
      }
    }),
  );
}
