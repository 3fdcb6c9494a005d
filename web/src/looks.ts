// What each glyph looks like, in the theme's colours.

import type { Glyph, Puzzle, Tile } from "./protocol";

const PAIRS = 12;

export interface Look extends Glyph {
  tile: Tile;
}

export class Looks {
  private known = new Map<string, Look | undefined>();

  constructor(private puzzle: Puzzle) {
    for (const tile of puzzle.tiles) {
      tile.glyphs.forEach((glyph) => this.known.set(glyph.symbol, { ...glyph, tile }));
    }
  }

  /** `undefined` for what is no glyph of these rules. A number that is not listed is like the first of its tile. */
  of(symbol: string): Look | undefined {
    if (!this.known.has(symbol)) {
      const holds = ([least, most]: [string, string]): boolean =>
        BigInt(least) <= BigInt(symbol) && BigInt(symbol) <= BigInt(most);
      const tile = /^-?\d+$/.test(symbol) ? this.puzzle.tiles.find((each) => each.numbers.some(holds)) : undefined;
      this.known.set(symbol, tile?.glyphs[0] && { ...tile.glyphs[0], symbol, tile });
    }
    return this.known.get(symbol);
  }
}

/** The custom property that has a glyph's colour, unless the rules give it one. */
export function inkName({ role, pair }: Glyph): string {
  return pair === null ? `--${role}` : `--pair-${pair % PAIRS}`;
}

/** Whether it is drawn as a solid chip. */
export function isChip({ role }: Glyph): boolean {
  return role === "door" || role === "start" || role === "goal";
}

/** Black or white, whichever reads better on a `#rrggbb`. */
export function legibleOn(background: string): string {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map(
    (start) => (parseInt(background.slice(start, start + 2), 16) / 255) ** 2.2,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#ffffff";
}
