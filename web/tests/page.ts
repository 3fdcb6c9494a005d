// What the tests do to the page. Every test also fails on an error in the console, or a request to another site.

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { deflateSync } from "node:zlib";

export const MAZE = `ruleset maze
tile floor '.'
tile wall  '#'  blocks
tile start '@'
tile exit  'E'
start at start
goal at exit
answer least cost
`;

export function link(rules: string, grid: string): string {
  const work = JSON.stringify({ rules, level: { grid, values: {}, holding: "" } });
  return `/#v1.${deflateSync(work).toString("base64url")}`;
}

export class Playground {
  constructor(readonly page: Page) {}

  async open(address = "/"): Promise<void> {
    await this.page.goto(address);
    await this.settled();
  }

  async settled(): Promise<void> {
    await expect(this.page.locator("#explanation")).toHaveAttribute("aria-busy", "false", { timeout: 60_000 });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true }).filter({ visible: true });
  }

  get rules(): Locator {
    return this.page.getByRole("textbox", { name: "The rules" });
  }

  get grid(): Locator {
    return this.page.getByRole("textbox", { name: "The grid as text" });
  }

  async expectAnswer(answer: string): Promise<void> {
    await expect(this.page.locator("#answer")).toHaveText(answer);
  }

  async expectRows(...rows: string[]): Promise<void> {
    await expect(this.grid.locator(".cm-line")).toHaveText(rows);
  }

  /** The middle of a cell on the screen. Rows and columns count from 1. */
  async centre(row: number, column: number): Promise<[number, number]> {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    const box = await this.page.locator("#board canvas").boundingBox();
    const side = (box?.width ?? 0) / Number(await this.page.locator("#width").inputValue());
    return [(box?.x ?? 0) + (column - 0.5) * side, (box?.y ?? 0) + (row - 0.5) * side];
  }

  async picture(): Promise<string> {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    return this.page.locator("#board canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }
}

export const test = base.extend<{ playground: Playground }>({
  playground: async ({ page, context, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => new URL(request.url()).origin !== baseURL && faults.push(request.url()));
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});

export { expect };
