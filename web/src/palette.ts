// The tiles that one paints with.

import { make, part } from "./dom";
import { inkName, isChip, legibleOn, type Looks } from "./looks";
import type { Glyph, Puzzle, Tile } from "./protocol";

/** A tile with more glyphs gets a box to type one in. */
const MOST_CHOICES = 32;

function swatch(glyph: Glyph): HTMLElement {
  const element = make("span", { className: "swatch", ariaHidden: "true" }, glyph.symbol);
  const ink = `var(${inkName(glyph)})`;
  if (glyph.colour !== null) {
    Object.assign(element.style, { background: glyph.colour, color: legibleOn(glyph.colour) });
  } else if (glyph.role === "wall" || isChip(glyph)) {
    Object.assign(element.style, { background: ink, color: glyph.role === "wall" ? "#fff" : "var(--on-chip)" });
  } else {
    element.style.color = ink;
  }
  return element;
}

export class Palette {
  /** What is painted. */
  brush = "";
  private shown = "";

  show(puzzle: Puzzle, looks: Looks): void {
    const description = JSON.stringify(puzzle.tiles);
    if (description === this.shown) {
      return;
    }
    this.shown = description;
    const tiles = puzzle.tiles.flatMap((tile) => (tile.glyphs[0] ? [{ tile, first: tile.glyphs[0] }] : []));
    const pick = (tile: Tile, symbol: string): void => {
      this.brush = symbol;
      [...part("tiles").children].forEach(
        (button, index) => (button.ariaPressed = String(tiles[index]?.tile === tile)),
      );
      this.showGlyphs(tile, puzzle, looks);
    };
    part("tiles").replaceChildren(
      ...tiles.map(({ tile, first }) =>
        make("button", { title: tile.listing, onclick: () => pick(tile, first.symbol) }, swatch(first), tile.name),
      ),
    );
    const wall = tiles.find(({ first }) => first.role === "wall") ?? tiles[0];
    const chosen = looks.of(this.brush) ?? (wall && looks.of(wall.first.symbol));
    if (chosen) {
      pick(chosen.tile, chosen.symbol);
    }
  }

  /** Makes the next `show` begin afresh. */
  forget(): void {
    [this.brush, this.shown] = ["", ""];
  }

  private showGlyphs(tile: Tile, puzzle: Puzzle, looks: Looks): void {
    const holder = part("glyphs");
    const glyphs = tile.glyphs.filter(({ symbol }) => puzzle.spacing !== "packed" || [...symbol].length === 1);
    const count = tile.numbers.reduce((sum, [least, most]) => sum + Number(most) - Number(least) + 1, 0);
    if (glyphs.length > MOST_CHOICES || (count > glyphs.length && puzzle.spacing !== "packed")) {
      const input = make("input", { value: this.brush, size: 12 });
      input.oninput = (): void => {
        const isOwn = looks.of(input.value.trim())?.tile.name === tile.name;
        input.ariaInvalid = String(!isOwn);
        this.brush = isOwn ? input.value.trim() : this.brush;
      };
      return holder.replaceChildren(make("label", {}, `One of ${tile.listing} `, input));
    }
    const choices = glyphs.map((glyph) => {
      const button = make(
        "button",
        { ariaLabel: `${tile.name} ${glyph.symbol}`, ariaPressed: String(glyph.symbol === this.brush) },
        swatch(glyph),
      );
      button.onclick = (): void => {
        this.brush = glyph.symbol;
        choices.forEach((each) => (each.ariaPressed = String(each === button)));
      };
      return button;
    });
    holder.replaceChildren(...(choices.length > 1 ? choices : []));
  }
}
