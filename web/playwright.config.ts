import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const PORT = 4179;

/** `$CHROMIUM`, or one on the path. With neither, Playwright uses its own. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
}

export default defineConfig({
  testDir: "tests",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { baseURL: `http://localhost:${PORT}`, launchOptions: { executablePath: chromium() } },
  webServer: { command: `npm run serve -- --port ${PORT} --strictPort`, port: PORT },
});
