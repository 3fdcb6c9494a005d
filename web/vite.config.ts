import { defineConfig } from "vite";

export default defineConfig({
  // The page works from any folder of any site.
  base: "./",
  worker: { format: "es" },
  build: { modulePreload: false, assetsInlineLimit: 0 },
  server: { fs: { allow: [".."] } },
});
