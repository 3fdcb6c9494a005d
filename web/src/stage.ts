// The picture on the page: its size, its cursor, the cells at fault, and touches turned into cells.

import { find, make, onClick, part } from "./dom";
import { Geometry } from "./geometry";
import { Painter, type Picture } from "./painter";

/** The share of the window's height that the picture may take. */
const MOST_HEIGHT = 0.5;

export interface Fault {
  cell: number;
  message: string;
}

export interface Touches {
  /** `gesture` is the same throughout a drag. */
  onCell(cell: number, gesture: object): void;
  /** It says whether it has used the key. */
  onKey(event: KeyboardEvent): boolean;
}

export class Stage {
  readonly board = part("board");
  private readonly canvas = find("#board canvas", HTMLCanvasElement);
  private shown: { picture: Picture; faults: Fault[] } | undefined;
  private geometry: Geometry | undefined;
  private isZoomed = false;
  private isDue = false;

  constructor(touches: () => Touches) {
    new ResizeObserver(() => this.redraw()).observe(part("level-side"));
    const zoom = onClick("zoom", () => {
      this.isZoomed = !this.isZoomed;
      zoom.ariaPressed = String(this.isZoomed);
      this.board.classList.toggle("zoomed", this.isZoomed);
      this.redraw();
    });
    this.board.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && touches().onKey(event)) {
        event.preventDefault();
      }
    });
    this.board.addEventListener("focus", () => this.redraw());
    this.board.addEventListener("blur", () => this.redraw());
    this.followPointer(touches);
  }

  show(picture: Picture, faults: Fault[]): void {
    this.shown = { picture, faults };
    this.redraw();
  }

  redraw(): void {
    if (!this.isDue) {
      this.isDue = true;
      requestAnimationFrame(() => this.draw());
    }
  }

  /** Scrolls a zoomed picture until a cell is in view. */
  reveal(cell: number): void {
    if (this.isZoomed && this.geometry) {
      const [{ x, y }, stage] = [this.geometry.centre(cell), part("stage")];
      stage.scrollTo(x - stage.clientWidth / 2, y - stage.clientHeight / 2);
    }
  }

  private draw(): void {
    this.isDue = false;
    const context = this.canvas.getContext("2d");
    // On a phone it has no room while the rules are shown.
    const room = { x: part("stage").clientWidth - 8, y: innerHeight * MOST_HEIGHT };
    if (!this.shown || !context || room.x <= 0) {
      return;
    }
    const { picture, faults } = this.shown;
    const geometry = new Geometry(picture.grid, room, this.isZoomed);
    this.geometry = geometry;
    const { x: width, y: height } = geometry.whole;
    const scale = this.isZoomed ? Math.min(devicePixelRatio, 4096 / Math.max(width, height)) : devicePixelRatio;
    [this.canvas.width, this.canvas.height] = [Math.max(width * scale, 1), Math.max(height * scale, 1)];
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    context.scale(scale, scale);
    const cursor = this.board.matches(":focus-visible") ? picture.cursor : undefined;
    new Painter(context, geometry, { ...picture, cursor }).paint();
    const markers = faults.map(({ cell, message }) => {
      const [marker, { x, y }] = [make("div", { className: "fault", title: message }), geometry.corner(cell)];
      Object.assign(marker.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${geometry.side}px`,
        height: `${geometry.side}px`,
      });
      return marker;
    });
    part("faults").replaceChildren(...markers);
  }

  /** A finger may turn out to be scrolling, so it counts only once it lifts or has moved to another cell. */
  private followPointer(touches: () => Touches): void {
    let drag: { x: number; y: number; cell: number | undefined; hasBegun: boolean } | undefined;
    const cellAt = (x: number, y: number): number | undefined => {
      const box = this.canvas.getBoundingClientRect();
      return this.geometry?.cellAt({ x: x - box.left, y: y - box.top });
    };
    const begin = (): void => {
      if (drag?.cell !== undefined && !drag.hasBegun) {
        drag.hasBegun = true;
        touches().onCell(drag.cell, drag);
      }
    };
    this.board.addEventListener("pointerdown", ({ button, clientX: x, clientY: y, pointerType, pointerId }) => {
      if (button === 0) {
        drag = { x, y, cell: cellAt(x, y), hasBegun: false };
        this.board.setPointerCapture(pointerId);
        if (pointerType !== "touch") {
          begin();
        }
      }
    });
    this.board.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
      if (drag === undefined || (drag.x === x && drag.y === y)) {
        return;
      }
      // A quick drag skips cells between two events.
      const steps = Math.ceil((2 * Math.hypot(x - drag.x, y - drag.y)) / (this.geometry?.side ?? 1));
      for (let step = 1; step <= steps; step++) {
        const cell = cellAt(drag.x + ((x - drag.x) * step) / steps, drag.y + ((y - drag.y) * step) / steps);
        if (cell !== undefined && cell !== drag.cell) {
          begin();
          drag.cell = cell;
          touches().onCell(cell, drag);
        }
      }
      [drag.x, drag.y] = [x, y];
    });
    this.board.addEventListener("pointerup", () => {
      begin();
      drag = undefined;
    });
    this.board.addEventListener("pointercancel", () => (drag = undefined));
  }
}
