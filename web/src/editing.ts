// Changes the level: painting by pointer and keys, its size, and its numbers.

import { find, make, onClick, part, toast } from "./dom";
import { coordinates, MOST_CELLS, resized, written, type Grid, type Size } from "./grid";
import type { LevelView } from "./level-view";
import { Palette } from "./palette";
import type { Puzzle } from "./protocol";
import type { Touches } from "./stage";
import type { Store } from "./store";

const SIDES = ["depth", "height", "width"] as const;

export class Editing implements Touches {
  readonly palette = new Palette();
  private readonly undo: HTMLButtonElement;
  private readonly redo: HTMLButtonElement;
  private fields = "";

  constructor(
    private readonly store: Store,
    private readonly view: LevelView,
  ) {
    this.undo = onClick("undo", () => store.undo());
    this.redo = onClick("redo", () => store.redo());
    for (const side of SIDES) {
      const input = find(`#${side}`, HTMLInputElement);
      input.addEventListener("change", () => this.resize(side, input));
    }
    // The rules, and a box that is typed in, have undo of their own.
    document.addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      const hasOwn = event.target instanceof Element && event.target.closest("#rules, input:not([type=range])");
      if ((event.ctrlKey || event.metaKey) && (key === "z" || key === "y") && !hasOwn) {
        event.preventDefault();
        return key === "y" || event.shiftKey ? store.redo() : store.undo();
      }
    });
  }

  /** Brings the controls into line with the level. */
  refresh(): void {
    const { state } = this.view;
    [this.undo.ariaDisabled, this.redo.ariaDisabled] = [String(!this.store.canUndo), String(!this.store.canRedo)];
    if (state) {
      this.palette.show(state.puzzle, state.looks);
      SIDES.forEach((side) => (find(`#${side}`, HTMLInputElement).value = String(state.grid[side])));
      part("depth-label").hidden = !state.puzzle.isLayered;
      this.showValues(state.puzzle);
    }
  }

  onCell(cell: number, gesture: object): void {
    this.view.cursor = cell;
    this.paint(cell, this.palette.brush, gesture);
  }

  onKey({ key }: KeyboardEvent): boolean {
    const { state, cursor } = this.view;
    if (!state) {
      return false;
    }
    const { cells, height, width } = state.grid;
    const { column } = coordinates(state.grid, cursor);
    const moves: Record<string, number | undefined> = {
      ArrowLeft: column > 0 ? -1 : 0,
      ArrowRight: column < width - 1 ? 1 : 0,
      ArrowUp: -width,
      ArrowDown: width,
      PageUp: -width * height,
      PageDown: width * height,
      Home: -column,
      End: width - 1 - column,
    };
    const move = moves[key];
    if (move !== undefined) {
      this.view.moveCursor(cursor + move >= 0 && cursor + move < cells.length ? cursor + move : cursor);
    } else if (key === "Delete" || key === "Backspace") {
      this.paint(cursor, state.floor, {});
    } else if (key === "Enter" || key === " ") {
      this.paint(cursor, this.palette.brush, {});
    } else if (state.looks.of(key)) {
      this.paint(cursor, key, {});
    } else {
      return false;
    }
    this.view.describeCursor();
    return true;
  }

  private paint(cell: number, symbol: string, gesture: object): void {
    const { state } = this.view;
    if (!state || cell >= state.grid.cells.length || state.grid.cells[cell] === symbol) {
      return;
    }
    const isStart = (each: string | undefined): boolean => each !== undefined && state.looks.of(each)?.role === "start";
    const cells = [...state.grid.cells];
    // Painting the only start moves it.
    if (state.puzzle.hasOneStart && isStart(symbol) && cells.filter(isStart).length === 1) {
      const old = cells.findIndex(isStart);
      const beneath = state.looks.of(cells[old] ?? "")?.tile.glyphs.find((glyph) => glyph.role !== "start");
      cells[old] = beneath?.symbol ?? state.floor;
    }
    cells[cell] = symbol;
    this.write({ ...state.grid, cells }, state.puzzle, gesture);
  }

  private write(grid: Grid, puzzle: Puzzle, gesture: object): void {
    this.store.editLevel({ grid: written(grid, puzzle) }, gesture);
  }

  private resize(side: keyof Size, input: HTMLInputElement): void {
    const { state } = this.view;
    if (input.value === "" || !input.checkValidity()) {
      toast(`That must be a whole number from ${input.min} to ${input.max}.`);
    } else if (state) {
      const wanted: Size = { ...state.grid, [side]: input.valueAsNumber };
      const { depth, height, width } = wanted;
      const size = { depth: Math.max(depth, 1), height: Math.max(height, 1), width: Math.max(width, 1) };
      if (size.depth * size.height * size.width <= MOST_CELLS) {
        return this.write(resized(state.grid, size), state.puzzle, {});
      }
      toast(`This page takes at most ${MOST_CELLS} cells.`);
    }
    this.refresh();
  }

  /** A box for each number that the rules read or the level gives, and for what is held. */
  private showValues({ inputs, hasHolding }: Puzzle): void {
    const { level } = this.store.work;
    const names = [...new Set([...inputs, ...Object.keys(level.values)])];
    const holder = part("values");
    if (this.fields !== JSON.stringify([names, hasHolding])) {
      this.fields = JSON.stringify([names, hasHolding]);
      const field = (name: string, edit: (text: string, input: HTMLInputElement) => void): HTMLElement => {
        const input = make("input", { size: 6, autocomplete: "off", autocapitalize: "off", spellcheck: false });
        input.oninput = (): void => edit(input.value, input);
        return make("label", {}, `${name} `, input);
      };
      const numbers = names.map((name) =>
        field(name, (text, input) =>
          this.store.editLevel({ values: { ...this.store.work.level.values, [name]: text } }, input),
        ),
      );
      const held = hasHolding
        ? [field("Held at first", (holding, input) => this.store.editLevel({ holding }, input))]
        : [];
      holder.replaceChildren(...numbers, ...held);
    }
    const texts = [
      ...names.map((name) => (Object.hasOwn(level.values, name) ? level.values[name] : "")),
      level.holding,
    ];
    holder.querySelectorAll("input").forEach((input, index) => (input.value = texts[index] ?? ""));
  }
}
