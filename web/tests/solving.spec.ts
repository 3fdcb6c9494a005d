import { existsSync, readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, link, MAZE, test } from "./page";

test("it opens on the heist, solved, drawn and explained", async ({ playground, page }) => {
  await playground.open();
  await playground.expectAnswer("5");
  await expect(page.locator("#menu")).toHaveValue("heist");
  await expect(page.locator("#step-note")).toContainText("The whole route");
  await expect(page.locator("#explanation")).toContainText("behind its own");
});

test("each bundled ruleset gives an answer that its example expects", async ({ playground, page }) => {
  test.slow();
  await playground.open();
  const names = await page.locator("#menu option").allTextContents();
  const bundled = readdirSync("../examples").filter((name) => existsSync(`../examples/${name}/${name}.rules`));
  expect(names.toSorted()).toEqual(bundled.toSorted());
  for (const name of names.filter((each) => each !== "heist")) {
    await page.selectOption("#menu", name);
    await expect(playground.rules).toContainText(`ruleset ${name}`);
    await playground.settled();
    await expect(page.locator("#verdict"), name).toHaveAttribute("data-state", /answer|none/);
    await expect(page.locator(".problem.error"), name).toHaveCount(0);
    const long = page.locator("section:has(> h3:text('What it prints')) > pre");
    const printed = await ((await long.count()) > 0 ? long : page.locator("#answer")).innerText();
    // The example's case is the first here, whichever it is in its file.
    const unnumbered = (text: string): string => text.replace(/(Case|Problem|#) ?\d+/g, "$1");
    expect(unnumbered(readFileSync(`../examples/${name}/example.out`, "utf8")), name).toContain(unnumbered(printed));
  }
});

test("one can step through the route", async ({ playground, page }) => {
  await playground.open(link("ruleset my extends small-keys", "@kDE"));
  await playground.button("Step forward").click();
  const atFirst = await playground.picture();
  await playground.button("Step forward").click();
  await expect(page.locator("#step-note")).toHaveText(/Step 1 of 3 · cost 1 · take key/);
  expect(await playground.picture()).not.toBe(atFirst);
  await playground.button("Step back").click();
  expect(await playground.picture()).toBe(atFirst);
  await playground.button("Play the route").click();
  await expect(page.locator("#step-note")).toHaveText("The whole route: 3 steps");
});

test("a softlock is found, and so is the lack of one", async ({ playground, page }) => {
  await playground.open(link("ruleset my extends small-keys", ".Dk@DE"));
  await playground.button("Check for softlocks").click();
  await expect(page.locator("#level-problems")).toContainText("A player can get stuck");
  await playground.grid.fill("kDk@DE");
  await playground.settled();
  await playground.button("Check for softlocks").click();
  await expect(page.locator("#level-problems")).toContainText("No softlock");
});

test("a generated level has the size and the property that were asked for", async ({ playground, page }) => {
  await page.addInitScript(() => (Math.random = () => 0.5));
  await playground.open(link(MAZE, "@E"));
  for (const [aim, state] of [
    ["unsolvable", "none"],
    ["hardest", "answer"],
  ] as const) {
    await playground.button("Generate…").click();
    await page.fill("#wish [name=height]", "6");
    await page.fill("#wish [name=width]", "9");
    await page.selectOption("#wish [name=aim]", aim);
    await playground.button("Generate").click();
    await expect(page.locator("#verdict")).toHaveAttribute("data-state", state);
    await expect(playground.grid.locator(".cm-line")).toHaveText(Array<RegExp>(6).fill(/^.{9}$/));
  }
});

const ENDLESS = MAZE.replace("least cost", "if height == 1 then 7 else sum(n * n % 7 for n in 1..1000000000000)");

test("an edit cancels a search, and the page answers meanwhile", async ({ playground, page }) => {
  await page.goto(link(ENDLESS, "@E\n.."));
  await playground.expectRows("@E", "..");
  await page.waitForTimeout(1000);
  await expect(page.locator("#verdict")).toHaveAttribute("data-state", "busy");
  const stopped = Promise.any(page.workers().map((worker) => worker.waitForEvent("close")));
  await playground.grid.fill("@E");
  await stopped;
  await playground.expectAnswer("7");
});

test("a search that outgrows its allowance is unknown", async ({ playground, page }) => {
  await playground.open(link(ENDLESS, "@E\n.."));
  await playground.expectAnswer("unknown");
  await expect(page.locator("#verdict")).toHaveAttribute("data-state", "unknown");
});

test("the download is under 1.5 MB, compressed", () => {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const sizes = files.map((file) => gzipSync(readFileSync(`${file.parentPath}/${file.name}`)).length);
  expect(files.some(({ name }) => name.endsWith(".wasm"))).toBe(true);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_500_000);
});
