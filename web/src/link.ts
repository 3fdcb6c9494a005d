// Work in the fragment of an address: `#v1.`, and then its JSON, deflated, in base 64.

import type { Work } from "./protocol";

const PREFIX = "#v1.";

/** A short link can inflate to any size. */
const MOST_BYTES = 4 << 20;

export function isLink(fragment: string): boolean {
  return /^#v\d+\./.test(fragment);
}

export async function linkTo(work: Work): Promise<string> {
  const deflated = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return new URL(PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

/** `undefined` if it is damaged. */
export async function workIn(fragment: string): Promise<Work | undefined> {
  let length = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      length += chunk.length;
      return length > MOST_BYTES ? controller.error() : controller.enqueue(chunk);
    },
  });
  try {
    const packed = atob(fragment.replace(PREFIX, "").replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = new Blob([Uint8Array.from(packed, (symbol) => symbol.charCodeAt(0))]).stream();
    return asWork(
      await new Response(bytes.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).json(),
    );
  } catch {
    return undefined;
  }
}

/** Takes from outside only what has the right shape. */
export function asWork(data: unknown): Work | undefined {
  const { rules, level } = (data ?? {}) as { rules?: unknown; level?: Record<string, unknown> };
  const { grid, values, holding } = level ?? {};
  if (typeof rules !== "string" || typeof grid !== "string" || typeof holding !== "string") {
    return undefined;
  }
  const numbers = Object.entries(values ?? {}).map(([name, value]) => [plain(name), plain(String(value))] as const);
  return {
    rules: plain(rules),
    level: { grid: plain(grid), values: Object.fromEntries(numbers), holding: plain(holding) },
  };
}

/** As an editor holds it: with line feeds, and no half of a surrogate pair. */
export function plain(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/\p{Surrogate}/gu, "\ufffd");
}
