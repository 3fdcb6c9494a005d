// What the page asks of the library, and what it gets. `src/playground` is the other side.

/** A bare grid, with its numbers as they were typed. */
export interface Level {
  grid: string;
  values: Record<string, string>;
  holding: string;
}

/** Rules and a level: all that a link or a draft holds. */
export interface Work {
  rules: string;
  level: Level;
}

/** Lines, columns and cells count from 1, and columns count characters. */
export interface Diagnostic {
  severity: "error" | "warning" | "note";
  code: string;
  message: string;
  help: string | null;
  file: string | null;
  line: number | null;
  column: number | null;
  cell: [number, number] | null;
  labels: { length: number; primary: boolean }[];
}

export type Role = "floor" | "terrain" | "wall" | "start" | "goal" | "key" | "door" | "prize" | "twin" | "other";

export interface Glyph {
  symbol: string;
  role: Role;
  colour: string | null;
  pair: number | null;
}

export interface Tile {
  name: string;
  listing: string;
  glyphs: Glyph[];
  numbers: [string, string][];
}

export interface Puzzle {
  name: string;
  tiles: Tile[];
  spacing: "packed" | "spaced" | "either";
  padding: string | null;
  isLayered: boolean;
  inputs: string[];
  hasHolding: boolean;
  hasOneStart: boolean;
  canBePlayed: boolean;
  canWait: boolean;
  lackForSoftlocks: string | null;
}

/** In UTF-16 code units. */
export interface Stretch {
  from: number;
  to: number;
}

export interface Problem extends Stretch {
  diagnostic: Diagnostic;
  fixes: (Stretch & { title: string; insert: string })[];
}

export interface Analysis {
  shades: [from: number, to: number, shade: string][];
  problems: Problem[];
  puzzle: Puzzle | null;
}

export type Facing = "north" | "south" | "east" | "west";

/** Cells go by their index in reading order, and `null` is outside. */
export interface Walker {
  cell: number | null;
  facing: Facing | null;
}

export interface Step extends Walker {
  walker: number;
  cost: string;
  pushedTo: number | null;
  usesUp: boolean;
  event: string | null;
  holding: string | null;
}

export interface Board {
  field: { name: string; colours: (string | null)[]; texts: (string | null)[] } | null;
  unreached: number[];
  marks: { cell: number; meaning: string; cause: number | null }[];
  pickups: number[];
  boxes: number[];
  walkers: Walker[];
  targets: number[];
  replaced: [cell: number, symbol: string][];
  steps: Step[];
}

export interface Turn {
  board: Board;
  status: string;
  message: string;
  prompt: string;
  isWon: boolean;
}

export type Key = Facing | "up" | "down" | "wait" | "confirm" | "next" | "cancel" | "undo" | "restart" | "hint";
export type Press = Key | { cell: number };

export interface Wish {
  seed: number;
  height: number;
  width: number;
  style: string | null;
  aim: string;
}

export interface Ruleset {
  name: string;
  summary: string;
  source: string;
}

export interface TestResult {
  title: string;
  line: number;
  problems: Diagnostic[];
  level: Level | null;
}

interface Completion {
  word: string;
  sort: "keyword" | "tile" | "item" | "value" | "ruleset" | "colour";
  usage: string;
  meaning: string;
}

/** By name, each request and its reply. */
export interface Requests {
  rulesets: [object, Ruleset[]];
  analyse: [{ rules: string }, Analysis];
  complete: [{ rules: string; at: number }, { from: number; completions: Completion[] }];
  hover: [{ rules: string; at: number }, (Stretch & { code: string; meaning: string }) | null];
  format: [{ rules: string }, string];
  import: [{ rules: string; name: string; text: string }, Level[]];
  export: [Work, string | null];
  generate: [{ rules: string; wish: Wish }, Level];
  answer: [Work, { printed: string; summary: string; hasAnswer: boolean }];
  explain: [Work, { board: Board; sections: [heading: string, text: string][]; remarks: Diagnostic[] }];
  picture: [Work, string];
  softlock: [Work, { board: Board; fatalStep: string } | null];
  test: [{ rules: string }, TestResult[]];
  play: [Work, Turn];
  press: [{ key: Press }, Turn | null];
}

export type Reply<T> = { ok: T } | { problems: Diagnostic[] };

export const UNKNOWN = "run::unknown";
export const GRID_FILE = "grid";
