// Plays the level, by keys or by touch.

import { buttons, make, part, problemView, prose, sentence } from "./dom";
import { Lane } from "./lane";
import type { LevelView } from "./level-view";
import type { Key, Press, Puzzle, Reply, Turn, Work } from "./protocol";
import type { Touches } from "./stage";

const KEYS: Record<string, Key | undefined> = {
  arrowup: "north",
  arrowdown: "south",
  arrowleft: "west",
  arrowright: "east",
  w: "north",
  s: "south",
  a: "west",
  d: "east",
  pageup: "up",
  pagedown: "down",
  "<": "up",
  ">": "down",
  ".": "wait",
  enter: "confirm",
  " ": "confirm",
  n: "next",
  escape: "cancel",
  u: "undo",
  backspace: "undo",
  r: "restart",
  "?": "hint",
  h: "hint",
};

function button(key: Key): HTMLButtonElement | undefined {
  return buttons(`[data-press=${key}]`)[0];
}

export class Playing implements Touches {
  private readonly lane = new Lane();

  constructor(private readonly view: LevelView) {
    buttons("[data-press]").forEach((each) => (each.onclick = (): void => this.press(each.dataset.press as Key)));
  }

  async begin(work: Work, puzzle: Puzzle): Promise<void> {
    this.end();
    const uses: [Key, boolean][] = [
      ["wait", puzzle.canWait],
      ["up", puzzle.isLayered],
      ["down", puzzle.isLayered],
    ];
    uses.forEach(([key, isOfUse]) => button(key)?.toggleAttribute("hidden", !isOfUse));
    this.show(await this.lane.ask("play", work));
  }

  end(): void {
    this.lane.stop();
    part("game").replaceChildren();
  }

  onCell(cell: number): void {
    this.press({ cell });
  }

  onKey({ key }: KeyboardEvent): boolean {
    const meaning = KEYS[key.toLowerCase()];
    if (meaning !== undefined) {
      this.press(meaning);
    }
    return meaning !== undefined;
  }

  private press(key: Press): void {
    void this.lane.ask("press", { key }).then((reply) => this.show(reply));
  }

  private show(reply: Reply<Turn | null>): void {
    const game = part("game");
    if ("problems" in reply) {
      game.replaceChildren(...reply.problems.map((problem) => problemView(problem)));
    } else if (reply.ok) {
      const { board, status, message, prompt, isWon } = reply.ok;
      this.view.setBoard(board, 0);
      const you = board.marks.find(({ meaning }) => meaning === "you" || meaning === "picked");
      if (you) {
        this.view.stage.reveal(you.cell);
      }
      game.classList.toggle("won", isWon);
      const news = [sentence(message), prompt].filter(Boolean).join(" ");
      game.replaceChildren(make("strong", {}, ...prose(sentence(status))), make("span", {}, ...prose(news)));
      button("confirm")?.replaceChildren(prompt === "" ? "Other moves" : "Take it");
      button("next")?.toggleAttribute("hidden", prompt === "" && board.walkers.length < 2);
    }
  }
}
