// Light or dark: the system's, until the button is pressed.

import { onClick } from "./dom";

const KEY = "gatewalk.theme";

export function setUpTheme(onChange: () => void): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  let chosen: string | null = null;
  const apply = (): void => {
    dataset.theme = chosen ?? (system.matches ? "dark" : "light");
    onChange();
  };
  // A browser may forbid storage, and the choice then lasts only as long as the page.
  try {
    chosen = localStorage.getItem(KEY);
  } catch {
    chosen = null;
  }
  system.addEventListener("change", apply);
  onClick("theme", () => {
    chosen = dataset.theme === "dark" ? "light" : "dark";
    apply();
    try {
      localStorage.setItem(KEY, chosen);
    } catch {
      return;
    }
  });
  apply();
}
