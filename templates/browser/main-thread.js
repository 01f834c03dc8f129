// Prints the seconds of main-thread CPU that a page takes to open and draw the first chart that is scrolled to,
// and the bytes that it loads beside the site's assets. It takes the page's file, and then any query.
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { browser } from "./visit.js";

const [file, query = ""] = process.argv.slice(2);
const times = [];
/** @type {Set<string>} */
const files = new Set();
for (let round = 0; round < 3; round++) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(300_000);
  page.on("request", (request) => /^file:(?!.*\/assets\/)/.test(request.url()) && files.add(fileURLToPath(request.url())));
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(pathToFileURL(file).href + query);
  await page.waitForFunction(() => document.querySelector(".plot"));
  await page.evaluate(() => document.querySelector(".plot")?.scrollIntoView());
  await page.waitForFunction(() => document.querySelector(".plot svg"));
  const { metrics } = await session.send("Performance.getMetrics");
  times.push(metrics.find(({ name }) => name === "TaskDuration")?.value ?? NaN);
  await page.close();
}
console.log(times.sort((a, b) => a - b)[1], [...files].reduce((sum, path) => sum + statSync(path).size, 0));
await browser.close();
