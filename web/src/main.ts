// Puts the parts of the page together. Every edit goes to the store, and everything follows from there.

import { buttons, part, toast } from "./dom";
import { Editing } from "./editing";
import { Examples } from "./examples";
import { Files } from "./files";
import { Generating } from "./generating";
import { GridEditor } from "./grid-editor";
import { LevelView } from "./level-view";
import { Playing } from "./playing";
import type { Puzzle, Work } from "./protocol";
import { RulesEditor } from "./rules-editor";
import { openingWork, Session } from "./session";
import { Solving } from "./solving";
import { Store } from "./store";
import { TestsPanel } from "./tests-panel";
import { setUpTheme } from "./theme";
import { Transport } from "./transport";

/** Sets the page's `data-view` or `data-mode`, and presses the button that goes with it. */
function select(choice: "view" | "mode", value: string): void {
  document.body.dataset[choice] = value;
  buttons(`[data-${choice}]`).forEach((button) => (button.ariaPressed = String(button.dataset[choice] === value)));
}

class Page {
  private readonly view: LevelView = new LevelView(() => (this.isPlaying ? this.playing : this.editing));
  private readonly transport = new Transport(this.view);
  private readonly playing = new Playing(this.view);
  private readonly editing: Editing;
  private readonly gridEditor: GridEditor;
  private readonly rulesEditor: RulesEditor;
  private readonly solving: Solving;
  private readonly tests: TestsPanel;
  private readonly generating: Generating;
  /** That of the rules in hand: `null` if they do not compile, and `undefined` until that is known. */
  private puzzle: Puzzle | null | undefined;

  constructor(
    private readonly store: Store,
    examples: Examples,
  ) {
    const session = new Session(store, examples, () => {
      this.editing.palette.forget();
      files.openLevels([]);
    });
    const files: Files = new Files(
      store,
      () => this.view.state?.puzzle.name ?? "puzzle",
      (change) => void session.replace(change),
    );
    this.editing = new Editing(store, this.view);
    this.gridEditor = new GridEditor(store);
    this.rulesEditor = new RulesEditor(store, (puzzle) => this.followLevel(puzzle));
    this.solving = new Solving(store, this.view, this.transport, this.gridEditor, (levels) => files.openLevels(levels));
    this.tests = new TestsPanel(store, (line) => this.rulesEditor.goToLine(line));
    this.generating = new Generating(store, this.view);
    buttons("[data-view]").forEach(
      (button) => (button.onclick = (): void => select("view", button.dataset.view ?? "")),
    );
    buttons("[data-mode]").forEach((button) => (button.onclick = (): void => this.setMode(button.dataset.mode ?? "")));
    store.subscribe((work, before) => this.follow(work, before));
    this.follow(store.work, undefined);
  }

  redraw(): void {
    this.view.stage.redraw();
  }

  private get isPlaying(): boolean {
    return document.body.dataset.mode === "play";
  }

  private follow(work: Work, before: Work | undefined): void {
    this.generating.cancel();
    this.gridEditor.show(work.level.grid);
    if (work.rules !== before?.rules) {
      this.puzzle = undefined;
      this.solving.interrupt();
      this.tests.clear();
      this.rulesEditor.show(work.rules);
    } else if (this.puzzle !== undefined) {
      this.followLevel(this.puzzle);
    }
  }

  private followLevel(puzzle: Puzzle | null): void {
    this.puzzle = puzzle;
    this.view.setLevel(this.store.work.level.grid, puzzle ?? undefined);
    this.editing.refresh();
    if (puzzle) {
      this.solving.start();
    } else {
      this.solving.blameRules();
    }
    if (this.isPlaying && puzzle?.canBePlayed) {
      void this.playing.begin(this.store.work, puzzle);
    } else if (this.isPlaying) {
      this.setMode("edit");
    }
  }

  private setMode(mode: string): void {
    if (mode === "edit") {
      select("mode", mode);
      this.playing.end();
      this.transport.resume();
    } else if (this.puzzle?.canBePlayed) {
      select("mode", mode);
      this.transport.pause();
      this.view.stage.board.focus();
      void this.playing.begin(this.store.work, this.puzzle);
    } else {
      toast(
        this.puzzle ? "These rules have no `start` or `enter`, so there is nothing to play." : "Mend the rules first.",
      );
    }
  }
}

async function main(): Promise<void> {
  let page: Page | undefined = undefined;
  setUpTheme(() => page?.redraw());
  const examples = new Examples();
  const failure = await examples.load();
  if (failure === undefined) {
    page = new Page(new Store(await openingWork(examples)), examples);
  } else {
    part("summary").textContent = failure;
  }
}

void main();
