// Draws a level on the canvas, with its route or its players.

import { frameAt, type Frame } from "./frame";
import type { Geometry, Point } from "./geometry";
import type { Grid } from "./grid";
import { inkName, isChip, legibleOn, type Looks } from "./looks";
import type { Board, Walker } from "./protocol";

/** Smaller cells, in pixels, have only a colour. */
const SMALLEST_LETTERED = 9;
const STEPS_PER_ARROWHEAD = 3;
const MOST_NUMBERED = 99;

const ANGLES = { east: 0, south: Math.PI / 2, west: Math.PI, north: -Math.PI / 2 };

/** By a mark's meaning, its sign and its colour. */
const BADGES: Record<string, [string, string] | undefined> = {
  "in the way": ["!", "--error"],
  stuck: ["✕", "--error"],
  changed: ["Δ", "--goal"],
  best: ["★", "--prize"],
  via: ["◆", "--route"],
  waits: ["…", "--route"],
};

export interface Picture {
  grid: Grid;
  looks: Looks;
  floor: string;
  board: Board | undefined;
  /** The steps of the route that have been taken. With none, all of it is drawn, over the level as it begins. */
  step: number | undefined;
  cursor: number | undefined;
}

export class Painter {
  private readonly style: CSSStyleDeclaration = getComputedStyle(document.documentElement);
  private readonly inks = new Map<string, string>();
  private readonly side: number;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly geometry: Geometry,
    private readonly picture: Picture,
  ) {
    this.side = geometry.side;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineCap = context.lineJoin = "round";
  }

  paint(): void {
    const { grid, board, step, floor, cursor } = this.picture;
    const frame = board && frameAt(board, step ?? board.steps.length);
    const symbols = [...grid.cells];
    board?.replaced.forEach(([cell, symbol]) => (symbols[cell] = symbol));
    if (step !== undefined) {
      frame?.usedUp.forEach((cell) => (symbols[cell] = floor));
    }
    symbols.forEach((symbol, cell) => this.ground(cell, symbol));
    this.edges();
    board?.targets.forEach((cell) => this.disc(this.geometry.centre(cell), 0.3, undefined, this.ink("--goal")));
    if (frame) {
      this.trail(frame);
    }
    symbols.forEach((symbol, cell) => this.glyph(cell, symbol));
    if (board && frame) {
      this.overlays(board, frame);
    }
    if (cursor !== undefined) {
      this.outline(cursor, this.ink("--accent"));
    }
  }

  private ink(name: string): string {
    const known = this.inks.get(name) ?? this.style.getPropertyValue(name).trim();
    this.inks.set(name, known);
    return known;
  }

  private fill(cell: number, colour: string, inset = 0): void {
    const { x, y } = this.geometry.corner(cell);
    this.context.fillStyle = colour;
    this.context.fillRect(x + inset, y + inset, this.side - inset, this.side - inset);
  }

  /** `inset` and `radius` are shares of a cell. */
  private tile(cell: number, inset: number, radius: number): void {
    const { x, y } = this.geometry.corner(cell);
    const gap = this.side * inset;
    this.context.beginPath();
    this.context.roundRect(x + gap, y + gap, this.side - 2 * gap, this.side - 2 * gap, this.side * radius);
  }

  private outline(cell: number, colour: string): void {
    this.tile(cell, 0.05, 0.15);
    this.finish(undefined, colour, 0.09);
  }

  private disc({ x, y }: Point, radius: number, fill: string | undefined, edge: string | undefined): void {
    this.context.beginPath();
    this.context.arc(x, y, radius * this.side, 0, 2 * Math.PI);
    this.finish(fill, edge, 0.06);
  }

  private finish(fill: string | undefined, edge: string | undefined, width: number): void {
    const { context } = this;
    if (fill !== undefined) {
      context.fillStyle = fill;
      context.fill();
    }
    if (edge !== undefined) {
      context.strokeStyle = edge;
      context.lineWidth = Math.max(1, width * this.side);
      context.stroke();
    }
  }

  private text({ x, y }: Point, text: string, colour: string, size: number): void {
    if (this.side >= SMALLEST_LETTERED) {
      const pixels = this.side * Math.min(size, 1.4 / [...text].length);
      this.context.font = `600 ${pixels}px ${this.ink("--mono")}`;
      this.context.fillStyle = colour;
      this.context.fillText(text, x, y + pixels * 0.06);
    }
  }

  /** That of a field, or the one that the rules give. */
  private background(cell: number, symbol: string | undefined): string | undefined {
    const own = symbol === undefined ? undefined : this.picture.looks.of(symbol)?.colour;
    return this.picture.board?.field?.colours[cell] ?? own ?? undefined;
  }

  private ground(cell: number, symbol: string | undefined): void {
    const background = this.background(cell, symbol);
    if (symbol === undefined) {
      this.fill(cell, this.ink("--error-tint"), 1);
    } else if (this.picture.looks.of(symbol)?.role === "wall") {
      this.fill(cell, background ?? this.ink("--wall"));
    } else {
      this.fill(cell, this.ink("--rule"));
      this.fill(cell, background ?? this.ink("--ground"), this.side >= SMALLEST_LETTERED ? 1 : 0);
    }
  }

  /** Round each layer, whose floor may be much the colour of the page. */
  private edges(): void {
    const { depth, height, width } = this.picture.grid;
    for (let layer = 0; layer < depth; layer++) {
      const { x, y } = this.geometry.corner(layer * height * width);
      this.context.beginPath();
      this.context.rect(x + 0.5, y + 0.5, width * this.side - 1, height * this.side - 1);
      this.finish(undefined, this.ink("--wall"), 0);
    }
  }

  private glyph(cell: number, symbol: string | undefined): void {
    if (symbol === undefined) {
      return;
    }
    const [look, centre] = [this.picture.looks.of(symbol), this.geometry.centre(cell)];
    const [background, value] = [this.background(cell, symbol), this.picture.board?.field?.texts[cell]];
    const isPlain = (look?.role === "wall" || symbol === this.picture.floor) && look?.role !== "terrain";
    if (typeof value === "string" && background !== undefined) {
      this.text(centre, value, legibleOn(background), 0.42);
    } else if (look === undefined) {
      this.text(centre, symbol, this.ink("--error"), 0.6);
    } else if (isPlain && (look.tile.numbers.length === 0 || look.tile.glyphs.length === 1)) {
      return;
    } else if (look.colour !== null || look.role === "wall" || look.role === "floor" || look.role === "terrain") {
      const ink = look.role === "wall" ? "#ffffff" : this.ink("--floor");
      this.text(centre, symbol, background === undefined ? ink : legibleOn(background), 0.5);
    } else if (isChip(look) || this.side < SMALLEST_LETTERED) {
      this.tile(cell, 0.08, 0.2);
      this.finish(this.ink(inkName(look)), undefined, 0);
      this.text(centre, symbol, this.ink("--on-chip"), 0.6);
    } else {
      this.disc(centre, 0.38, this.ink("--ground"), this.ink(inkName(look)));
      this.text(centre, symbol, this.ink(inkName(look)), 0.55);
    }
  }

  /** A step that is also taken backwards keeps to its right, so that both ways can be seen. */
  private trail({ trail }: Frame): void {
    const { context, side } = this;
    const taken = new Set(trail.map((step) => step.join()));
    const [line, jumps, heads] = [new Path2D(), new Path2D(), new Path2D()];
    trail.forEach(([from, to], index) => {
      const [start, end] = [this.geometry.centre(from), this.geometry.centre(to)];
      const length = Math.hypot(end.x - start.x, end.y - start.y);
      const isJump = length > 1.5 * side;
      (isJump ? jumps : line).moveTo(start.x, start.y);
      (isJump ? jumps : line).lineTo(end.x, end.y);
      if ((index % STEPS_PER_ARROWHEAD === 0 || isJump) && side >= SMALLEST_LETTERED) {
        const [x, y] = [((end.x - start.x) / length) * side, ((end.y - start.y) / length) * side];
        const aside = taken.has(`${to},${from}`) ? 0.2 : 0;
        const corner = (along: number, across: number): [number, number] => [
          end.x + (along - 0.5) * x - (across + aside) * y,
          end.y + (along - 0.5) * y + (across + aside) * x,
        ];
        heads.moveTo(...corner(0.13, 0));
        heads.lineTo(...corner(-0.11, 0.13));
        heads.lineTo(...corner(-0.11, -0.13));
      }
    });
    context.strokeStyle = this.ink("--route");
    context.lineWidth = Math.max(1, side * 0.2);
    context.globalAlpha = 0.55;
    context.stroke(line);
    context.lineWidth = Math.max(1, side * 0.08);
    context.setLineDash([side * 0.1, side * 0.25]);
    context.stroke(jumps);
    context.setLineDash([]);
    context.globalAlpha = 1;
    context.fillStyle = this.ink("--arrow");
    context.fill(heads);
  }

  private overlays(board: Board, frame: Frame): void {
    const isStepping = this.picture.step !== undefined;
    board.unreached.forEach((cell) => this.fill(cell, this.ink("--unreached")));
    for (const cell of isStepping ? frame.boxes : board.boxes) {
      this.tile(cell, 0.14, 0.1);
      this.finish(this.ink(board.targets.includes(cell) ? "--goal" : "--box"), this.ink("--wall"), 0.05);
      this.text(this.geometry.centre(cell), board.targets.includes(cell) ? "✓" : "✕", this.ink("--on-chip"), 0.5);
    }
    if (isStepping) {
      frame.walkers.forEach((walker) => this.walker(walker));
    } else {
      board.pickups
        .slice(0, MOST_NUMBERED)
        .forEach((cell, index) => this.badge(cell, String(index + 1), "--arrow", 0.88));
    }
    for (const { cell, meaning, cause } of board.marks) {
      const [sign, ink] = cause === null ? (BADGES[meaning] ?? []) : [String(cause), "--error"];
      if (sign !== undefined && ink !== undefined) {
        this.badge(cell, sign, ink, 0.14);
      } else if (meaning === "counted") {
        this.badge(cell, "", "--arrow", 0.2);
      } else if (meaning === "picked" || meaning === "on offer" || (meaning === "you" && frame.walkers.length > 1)) {
        this.outline(cell, this.ink(meaning === "on offer" ? "--route" : "--accent"));
      }
    }
  }

  /** At the right edge of a cell, so far down it. */
  private badge(cell: number, sign: string, ink: string, down: number): void {
    const corner = this.geometry.corner(cell);
    const centre = { x: corner.x + this.side * (sign === "" ? 0.8 : 0.84), y: corner.y + this.side * down };
    this.disc(centre, sign === "" ? 0.11 : 0.23, this.ink(ink), this.ink("--ground"));
    this.text(centre, sign, this.ink("--on-chip"), sign.length > 1 ? 0.27 : 0.33);
  }

  private walker({ cell, facing }: Walker): void {
    if (cell === null) {
      return;
    }
    const centre = this.geometry.centre(cell);
    this.disc(centre, 0.34, this.ink("--accent"), this.ink("--on-chip"));
    const [reach, angle] = facing === null ? [0, 0] : [0.17 * this.side, ANGLES[facing]];
    this.disc(
      { x: centre.x + reach * Math.cos(angle), y: centre.y + reach * Math.sin(angle) },
      0.1,
      this.ink("--on-chip"),
      undefined,
    );
  }
}
