import { readFileSync } from "node:fs";
import { expect, link, MAZE, Playground, test } from "./page";

test("a reload loses nothing, not even a mistake", async ({ playground, page }) => {
  await playground.open();
  await playground.rules.fill(`${MAZE}tile 늪`);
  await playground.grid.fill("@?E");
  await page.reload();
  await expect(playground.rules).toContainText("tile 늪");
  await playground.expectRows("@?E");
});

test("a link carries the rules and the grid to another browser", async ({ playground, page, context, browser }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.open(link(`${MAZE}tile 늪 '🐊' costs 5`, "@E"));
  await playground.grid.fill("@🐊E");
  await playground.button("Copy link").click();
  await expect(page.locator("#toast")).toContainText("Copied");
  const other = new Playground(await browser.newPage());
  await other.open(await page.evaluate(() => navigator.clipboard.readText()));
  await other.expectAnswer("6");
  await other.page.close();
});

test("opening a link leaves the draft alone, and keeping it shelves the draft", async ({ playground, page }) => {
  await playground.open();
  await playground.grid.fill("$$\n$$");
  await playground.open(link(MAZE, "@E"));
  await playground.expectRows("@E");
  await playground.grid.fill("@..E");
  await page.reload();
  await playground.expectAnswer("3");
  await playground.button("Back to my draft").click();
  await playground.expectRows("$$", "$$");
  await expect(page.locator("#menu")).toContainText("maze (draft 1)");

  await playground.open(link(MAZE, "@.E"));
  await playground.button("Keep this as my draft").click();
  await page.reload();
  await playground.expectAnswer("2");
  await page.selectOption("#menu", { label: "heist (draft 2)" });
  await playground.expectRows("$$", "$$");
});

test("choosing an example shelves the work in hand", async ({ playground, page }) => {
  await playground.open();
  await playground.grid.fill("$$\n$$");
  await page.selectOption("#menu", "islands");
  await expect(playground.rules).toContainText("ruleset islands");
  await page.selectOption("#menu", { label: "heist (draft 1)" });
  await playground.expectAnswer("4");
});

test("undoing the choice of an example shelves the rules that were typed since", async ({ playground, page }) => {
  await playground.open();
  await page.selectOption("#menu", "islands");
  await expect(playground.rules).toContainText("ruleset islands");
  await playground.rules.fill(MAZE);
  await playground.button("Undo").click();
  await expect(playground.rules).toContainText("ruleset heist");
  await page.selectOption("#menu", { label: "maze (draft 1)" });
  await expect(playground.rules).toContainText("ruleset maze");
});

test("a damaged link is said to be so", async ({ playground, page }) => {
  await page.goto(link(MAZE, "@E").slice(0, -20));
  await expect(page.locator("#toast")).toContainText("cut short or damaged");
  await playground.expectAnswer("5");
});

test("text from a link stays text", async ({ playground, page }) => {
  const markup = "<img src=x onerror=alert(1) class=planted>";
  const rules = `${MAZE}tile odd '<'\nprint "${markup}"\nrequire 1 > 2 else "${markup}"\ntest "${markup}" {\n| @E\nexpect 1\n}`;
  await playground.open(link(rules, "@<E"));
  await playground.button("Run tests").click();
  for (const holder of ["#explanation", "#level-problems", "#tests"]) {
    await expect(page.locator(holder)).toContainText(markup);
  }
  await expect(page.locator(".planted")).toHaveCount(0);
});

test("files are opened as people save them, and saved", async ({ playground, page }) => {
  await playground.open();
  const rules = `${MAZE}input {\n    cases counted\n    line height, width\n    grid\n}\n`;
  const file = (name: string, buffer: Buffer) => ({ name, mimeType: "text/plain", buffer });
  await page.setInputFiles("#file", [
    file("two.in", Buffer.from("\ufeff2\r\n1 3\r\n@.E\r\n1 4\r\n@..E\r\n", "utf16le")),
    file("maze.rules", Buffer.from(`\ufeff${rules.replaceAll("\n", "\r\n")}`)),
  ]);
  await playground.expectAnswer("2");
  await page.selectOption("#cases", "Case 2");
  await playground.expectAnswer("3");

  const saved = async (id: string): Promise<[string, string]> => {
    await playground.button("Save").click();
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(id)]);
    return [download.suggestedFilename(), readFileSync(await download.path(), "utf8")];
  };
  expect(await saved("#save-rules")).toEqual(["maze.rules", rules]);
  expect(await saved("#save-level")).toEqual(["maze.in", "1\n1 4\n@..E\n"]);
  expect(await saved("#save-picture")).toEqual(["maze.svg", expect.stringMatching(/^<svg.*<\/svg>\s*$/s)]);

  await page.setInputFiles("#file", file("old.in", Buffer.from([0x40, 0xb0, 0x45])));
  await expect(page.locator("#toast")).toContainText("Save it as UTF-8");
  await playground.expectRows("@..E");
});
