// Small helpers for the page. Text only ever goes in as text.

import type { Diagnostic } from "./protocol";

export function find<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${selector}`);
  }
  return found;
}

export function part(id: string): HTMLElement {
  return find(`#${id}`, HTMLElement);
}

export function buttons(selector: string): HTMLButtonElement[] {
  return [...document.querySelectorAll<HTMLButtonElement>(`button${selector}`)];
}

export function onClick(id: string, act: () => unknown): HTMLButtonElement {
  const button = find(`#${id}`, HTMLButtonElement);
  button.addEventListener("click", () => void act());
  return button;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A message of the library's, with what it has in backticks as code. */
export function prose(text: string): (Node | string)[] {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 === 1 ? make("code", {}, piece) : piece));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function problemView({ severity, code, message, help }: Diagnostic, ...actions: Node[]): HTMLElement {
  return make(
    "div",
    { className: `problem ${severity}` },
    make("p", {}, ...prose(sentence(message)), " ", make("small", {}, code)),
    make("p", { className: "help" }, ...prose(help ?? "")),
    ...actions,
  );
}

export function actionButton(label: string, act: () => void): HTMLButtonElement {
  return make("button", { onclick: act }, ...prose(label));
}

const TOAST_MILLISECONDS = 5000;
let toastTimer: number | undefined;

export function toast(text: string): void {
  part("toast").replaceChildren(...prose(text));
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => part("toast").replaceChildren(), TOAST_MILLISECONDS);
}
