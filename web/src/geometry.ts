// Where each cell lies on the canvas. Layers go side by side, in as many bands as give the largest cells.

import { coordinates, type Size } from "./grid";

/** In pixels. */
const LARGEST_CELL = 46;
const ZOOMED_CELL = 34;
const LARGEST_CANVAS = 4000;

export interface Point {
  x: number;
  y: number;
}

export class Geometry {
  readonly side: number;
  private readonly across: number;

  constructor(
    readonly size: Size,
    room: Point,
    isZoomed: boolean,
  ) {
    const fitted = (across: number, { x, y }: Point): number => {
      const cells = this.extent(across);
      return Math.min(x / cells.x, y / cells.y, LARGEST_CELL);
    };
    const choices = Array.from({ length: size.depth }, (_, index) => index + 1);
    this.across = choices.reduce((best, across) => (fitted(across, room) >= fitted(best, room) ? across : best), 1);
    const zoomed = Math.min(
      Math.max(ZOOMED_CELL, fitted(this.across, room)),
      fitted(this.across, { x: LARGEST_CANVAS, y: LARGEST_CANVAS }),
    );
    const side = isZoomed ? zoomed : fitted(this.across, room);
    this.side = side >= 2 ? Math.floor(side) : side;
  }

  /** In cells, with one between layers. */
  private extent(across: number): Point {
    const { depth, height, width } = this.size;
    return { x: Math.max(across * (width + 1) - 1, 1), y: Math.max(Math.ceil(depth / across) * (height + 1) - 1, 1) };
  }

  get whole(): Point {
    const { x, y } = this.extent(this.across);
    return { x: x * this.side, y: y * this.side };
  }

  corner(cell: number): Point {
    const { layer, row, column } = coordinates(this.size, cell);
    return {
      x: ((layer % this.across) * (this.size.width + 1) + column) * this.side,
      y: (Math.floor(layer / this.across) * (this.size.height + 1) + row) * this.side,
    };
  }

  centre(cell: number): Point {
    const { x, y } = this.corner(cell);
    return { x: x + this.side / 2, y: y + this.side / 2 };
  }

  cellAt({ x, y }: Point): number | undefined {
    const { depth, height, width } = this.size;
    const [across, down] = [Math.floor(x / this.side), Math.floor(y / this.side)];
    const [column, row] = [across % (width + 1), down % (height + 1)];
    const layer = Math.floor(down / (height + 1)) * this.across + Math.floor(across / (width + 1));
    const isOnGrid = x >= 0 && y >= 0 && x < this.whole.x && column < width && row < height && layer < depth;
    return isOnGrid ? (layer * height + row) * width + column : undefined;
  }
}
