import { expect, link, MAZE, test } from "./page";

test("a drag paints, the answer follows, and one undo takes it all back", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@.E\n...\n..."));
  await playground.expectAnswer("2");
  await page.mouse.move(...(await playground.centre(1, 2)));
  await page.mouse.down();
  await page.mouse.move(...(await playground.centre(2, 2)));
  await page.mouse.up();
  await playground.expectRows("@#E", ".#.", "...");
  await playground.expectAnswer("6");
  await playground.button("Undo").click();
  await playground.expectAnswer("2");
  await page.keyboard.press("Control+Shift+Z");
  await playground.expectAnswer("6");
});

test("painting the only start moves it", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@..E"));
  await playground.button("start").click();
  await page.mouse.click(...(await playground.centre(1, 3)));
  await playground.expectRows("..@E");
});

test("the grid is resized, and what was cut off comes back on undo", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@E#"));
  await page.fill("#height", "2");
  await page.fill("#width", "2");
  await page.keyboard.press("Enter");
  await playground.expectRows("@E", "..");
  await playground.button("Undo").click();
  await playground.expectRows("@E#", "...");
});

test("a mistake in the grid is marked on its cell, and can be painted over", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@..\n.😀E"));
  await expect(page.locator("#level-problems")).toContainText("input::unknown-glyph");
  await expect(playground.grid.locator(".cm-lintRange-error")).toHaveText("😀");
  const [[x, y], marker] = [await playground.centre(2, 2), await page.locator(".fault").boundingBox()];
  expect(marker && [marker.x + marker.width / 2, marker.y + marker.height / 2]).toEqual([x, y]);
  await page.mouse.click(x, y);
  await playground.expectAnswer("3");
  await expect(page.locator(".fault")).toHaveCount(0);
});

test("a pasted input is offered as a grid", async ({ playground }) => {
  await playground.open();
  await playground.grid.fill("1\n3 3\n***\nA$*\n***\na\n");
  await playground.button("Take its grid").click();
  await playground.expectRows("***", "A$*", "***");
  await playground.expectAnswer("1");
});

test("the rules are coloured and completed, and a mistake is marked and mended", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@~E"));
  await expect(playground.rules.locator(".shade-keyword").first()).toHaveText("ruleset");
  await playground.rules.press("Control+End");
  await page.keyboard.type("tile 늪 '~' cos");
  await page.getByRole("option", { name: "costs" }).click();
  await page.keyboard.type(" 5");
  await playground.expectAnswer("6");

  await playground.rules.fill(MAZE.replace("at exit", "at exti") + "tile 늪 '~'");
  await expect(playground.rules.locator(".cm-lintRange-error")).toHaveText("exti");
  await page.locator("#rule-problems").getByRole("button", { name: "exit" }).click();
  await playground.expectAnswer("2");
});

test("the rules are formatted, and their tests are run", async ({ playground, page }) => {
  const tests = 'test "right" {\n| @E\nexpect 1\n}\ntest "wrong" {\n| @.E\nexpect 1\n}';
  await playground.open(link(MAZE + tests, "@E"));
  await playground.button("Format").click();
  await expect.poll(() => playground.rules.innerText()).toContain("    | @.E");
  await playground.button("Run tests").click();
  await expect(page.locator("#tests")).toContainText("1 of 2 passed");
  await page.locator(".test.failed").getByRole("button", { name: "Show" }).click();
  await playground.expectAnswer("2");
});

test("a level is edited and played by keyboard alone", async ({ playground, page }) => {
  await playground.open(link(MAZE, "@.E\n..."));
  const tabTo = async (id: string, key: string): Promise<void> => {
    for (let presses = 0; presses < 60 && (await page.evaluate(() => document.activeElement?.id)) !== id; presses++) {
      await page.keyboard.press(key);
    }
    await expect(page.locator(`#${id}`)).toBeFocused();
  };
  await tabTo("board", "Tab");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await playground.expectAnswer("4");
  await expect(page.locator("#spoken")).toHaveText("wall #, row 1, column 2");
  await tabTo("play", "Shift+Tab");
  for (const key of ["Enter", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowUp"]) {
    await page.keyboard.press(key);
  }
  await expect(page.locator("#game")).toHaveClass("won");
});

test("it follows the system's light or dark, and remembers another choice", async ({ playground, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await playground.open();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  const dark = await playground.picture();
  await page.click("#theme");
  expect(await playground.picture()).not.toBe(dark);
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "light");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("nothing is wider than the screen", async ({ playground, page }) => {
    await playground.open();
    for (const side of ["Rules", "Level"]) {
      await playground.button(side).tap();
      await expect(playground.button(side === "Rules" ? "Run tests" : "Zoom")).toBeVisible();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    }
  });

  test("a level is painted and played by touch", async ({ playground, page }) => {
    await playground.open(link(MAZE, "@.E\n..."));
    await page.touchscreen.tap(...(await playground.centre(1, 2)));
    await playground.expectAnswer("4");
    await playground.button("Play").tap();
    await page.touchscreen.tap(...(await playground.centre(2, 1)));
    for (const way of ["East", "East", "North"]) {
      await playground.button(way).tap();
    }
    await expect(page.locator("#game")).toHaveClass("won");
  });
});
