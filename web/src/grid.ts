// A level's text as cells, and back. It takes any text, so that a grid with a mistake can still be drawn and mended.

import type { Diagnostic, Puzzle } from "./protocol";

export const MOST_CELLS = 250_000;

export interface Size {
  depth: number;
  height: number;
  width: number;
}

export interface Grid extends Size {
  /** In reading order. A row that is too short lacks its last. */
  cells: (string | undefined)[];
  /** For each row of the stack, the line of the text that it is on, from 1. */
  lines: (number | undefined)[];
  isSpaced: boolean;
}

export function floorOf({ tiles }: Puzzle): string {
  const glyphs = tiles.flatMap((tile) => tile.glyphs);
  const floor = ["floor", "terrain"].map((role) => glyphs.find((glyph) => glyph.role === role)).find(Boolean);
  return (floor ?? glyphs[0])?.symbol ?? ".";
}

/** One that is too large to draw has no cells. */
export function parse(text: string, puzzle: Puzzle): Grid {
  const has = (symbol: string): boolean =>
    puzzle.tiles.some((tile) => tile.glyphs.some((glyph) => glyph.symbol === symbol));
  const trim =
    has(" ") && puzzle.spacing === "packed"
      ? (line: string) => line
      : puzzle.padding === null
        ? (line: string) => line.trim()
        : (line: string) => line.trimEnd();
  const lines = text.split("\n").map(trim);
  const gap = has(",") || has(";") ? /\s+/ : /[\s,;]+/;
  const first = lines.find((line) => line !== "") ?? "";
  const isSpaced = puzzle.spacing === "spaced" || (puzzle.spacing === "either" && gap.test(first));

  const layers: { line: number; cells: string[] }[][] = [];
  lines.forEach((line, index) => {
    if (line !== "") {
      if (layers.length === 0 || (puzzle.isLayered && lines[index - 1] === "")) {
        layers.push([]);
      }
      layers.at(-1)?.push({ line: index + 1, cells: isSpaced ? line.split(gap).filter(Boolean) : [...line] });
    }
  });
  const height = layers.reduce((most, layer) => Math.max(most, layer.length), 0);
  const width = layers.flat().reduce((most, row) => Math.max(most, row.cells.length), 0);
  if (layers.length * height * width > MOST_CELLS) {
    return { depth: 0, height: 0, width: 0, cells: [], lines: [], isSpaced };
  }
  const rows = layers.flatMap((layer) => Array.from({ length: height }, (_, row) => layer[row]));
  const cellAt = (row: (typeof rows)[number], column: number): string | undefined => {
    const cell = row?.cells[column];
    return row !== undefined && (cell === undefined || (cell === " " && !has(" "))) ? (puzzle.padding ?? cell) : cell;
  };
  const cells = rows.flatMap((row) => Array.from({ length: width }, (_, column) => cellAt(row, column)));
  return { depth: layers.length, height, width, cells, lines: rows.map((row) => row?.line), isSpaced };
}

/** Cells that are lacking become floor. */
export function written(grid: Grid, puzzle: Puzzle): string {
  const floor = floorOf(puzzle);
  const cells = grid.cells.map((cell) => cell ?? floor);
  const isSpaced = grid.isSpaced || (puzzle.spacing === "either" && cells.some((cell) => cell.length > 1));
  const rows = chunks(cells, grid.width).map((row) => row.join(isSpaced ? " " : ""));
  return chunks(rows, grid.height)
    .map((layer) => layer.join("\n"))
    .join("\n\n");
}

function chunks<T>(items: T[], length: number): T[][] {
  return Array.from({ length: items.length / length }, (_, index) => items.slice(index * length, (index + 1) * length));
}

export function coordinates({ height, width }: Size, cell: number): { layer: number; row: number; column: number } {
  const stackRow = Math.floor(cell / width);
  return { layer: Math.floor(stackRow / height), row: stackRow % height, column: cell % width };
}

/** It keeps the top left corner. */
export function resized(grid: Grid, size: Size): Grid {
  const cells = Array.from({ length: size.depth * size.height * size.width }, (_, cell) => {
    const { layer, row, column } = coordinates(size, cell);
    return row < grid.height && column < grid.width
      ? grid.cells[(layer * grid.height + row) * grid.width + column]
      : undefined;
  });
  return { ...grid, ...size, cells };
}

/** The cell that a diagnostic about the grid's text points at. */
export function cellAtFault(grid: Grid, text: string, { cell, line, column }: Diagnostic): number | undefined {
  const row = grid.lines.indexOf(line ?? 0);
  if (cell !== null && cell[1] <= grid.width) {
    return (row >= 0 ? row : cell[0] - 1) * grid.width + cell[1] - 1;
  } else if (row < 0 || line === null) {
    return undefined;
  }
  const before = [...(text.split("\n")[line - 1] ?? "")].slice(0, (column ?? 1) - 1);
  const index = grid.isSpaced ? (before.join("").match(/[^\s,;]+[\s,;]/g)?.length ?? 0) : before.length;
  return row * grid.width + Math.min(index, grid.width - 1);
}
