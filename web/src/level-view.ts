// What is known of the level in hand, and what is drawn over it.

import { part } from "./dom";
import { cellAtFault, coordinates, floorOf, parse, type Grid } from "./grid";
import { Looks } from "./looks";
import { GRID_FILE, type Board, type Diagnostic, type Puzzle } from "./protocol";
import { Stage, type Fault, type Touches } from "./stage";

export interface LevelState {
  puzzle: Puzzle;
  looks: Looks;
  floor: string;
  text: string;
  grid: Grid;
}

export class LevelView {
  readonly stage: Stage;
  /** There is none until some rules have compiled. The last that did are kept while others are being mended. */
  state: LevelState | undefined;
  cursor = 0;
  private board: Board | undefined;
  private step: number | undefined;
  private faults: Fault[] = [];

  constructor(touches: () => Touches) {
    this.stage = new Stage(touches);
  }

  /** It drops what was drawn over the old one. */
  setLevel(text: string, puzzle: Puzzle | undefined = this.state?.puzzle): void {
    if (puzzle) {
      const looks = this.state?.puzzle === puzzle ? this.state.looks : new Looks(puzzle);
      this.state = { puzzle, looks, floor: floorOf(puzzle), text, grid: parse(text, puzzle) };
      this.cursor = Math.max(Math.min(this.cursor, this.state.grid.cells.length - 1), 0);
    }
    this.faults = [];
    this.setBoard(undefined, undefined);
  }

  setBoard(board: Board | undefined, step: number | undefined): void {
    [this.board, this.step] = [board, step];
    this.draw();
  }

  markFaults(problems: Diagnostic[]): void {
    const { state } = this;
    this.faults = problems.flatMap((problem) => {
      const isOnGrid = problem.file === GRID_FILE || problem.cell !== null;
      const cell = state && isOnGrid ? cellAtFault(state.grid, state.text, problem) : undefined;
      return cell === undefined ? [] : [{ cell, message: problem.message }];
    });
    this.draw();
  }

  moveCursor(cell: number): void {
    this.cursor = cell;
    this.stage.reveal(cell);
    this.draw();
  }

  /** For a screen reader. */
  describeCursor(): void {
    if (this.state) {
      const { grid, looks, puzzle } = this.state;
      const [{ layer, row, column }, symbol] = [coordinates(grid, this.cursor), grid.cells[this.cursor] ?? ""];
      const place = `${puzzle.isLayered ? `layer ${layer + 1}, ` : ""}row ${row + 1}, column ${column + 1}`;
      part("spoken").textContent = `${looks.of(symbol)?.tile.name ?? "no tile"} ${symbol}, ${place}`;
    }
  }

  private draw(): void {
    if (this.state) {
      const { grid, looks, floor } = this.state;
      const cursor = document.body.dataset.mode === "edit" ? this.cursor : undefined;
      this.stage.show({ grid, looks, floor, board: this.board, step: this.step, cursor }, this.faults);
    }
  }
}
