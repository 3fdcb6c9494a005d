// Follows each edit with its answer, its route and its explanation, and checks for softlocks when asked.

import { actionButton, make, onClick, part, problemView, prose, sentence } from "./dom";
import type { GridEditor } from "./grid-editor";
import { Lane, ownProblem } from "./lane";
import type { LevelView } from "./level-view";
import { GRID_FILE, UNKNOWN, type Diagnostic, type Level } from "./protocol";
import type { Store } from "./store";
import type { Transport } from "./transport";

/** Edits that come closer together than this are solved once. */
const PAUSE_MILLISECONDS = 50;

/** A longer output goes with the explanation. */
const LONGEST_HEADLINE = 24;

type State = "busy" | "answer" | "none" | "unknown" | "error";

function showVerdict(state: State, answer: string, summary: string): void {
  part("verdict").dataset.state = state;
  part("answer").textContent = answer;
  part("summary").replaceChildren(...prose(sentence(summary)));
}

/** A line with a gap in it is a row of a table, and keeps its columns. */
function accountLine(line: string): HTMLElement {
  if (/\S {2,}\S/.test(line)) {
    return make("pre", {}, ...prose(line.replace(/^ {2}/, "")));
  }
  const point = make("p", {}, ...prose(line.trim()));
  point.style.marginLeft = `${Math.max(line.search(/\S/) - 2, 0)}ch`;
  return point;
}

function section(heading: string, ...lines: HTMLElement[]): HTMLElement {
  return make("section", {}, make("h3", {}, ...prose(heading)), ...lines);
}

export class Solving {
  private readonly lane = new Lane();
  private timer: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly view: LevelView,
    private readonly transport: Transport,
    private readonly gridEditor: GridEditor,
    private readonly openLevels: (levels: Level[]) => void,
  ) {
    onClick("softlock", () => this.checkSoftlocks());
  }

  /** Stops the work on what has just been edited. */
  interrupt(): void {
    clearTimeout(this.timer);
    this.lane.cancel();
    this.transport.load(undefined);
    part("verdict").dataset.state = "busy";
    part("explanation").ariaBusy = "true";
  }

  start(): void {
    this.interrupt();
    this.timer = window.setTimeout(() => void this.solve(), PAUSE_MILLISECONDS);
  }

  blameRules(): void {
    this.interrupt();
    this.fail([], `the rules have a mistake${this.view.state ? "" : ", and the level is drawn once it is mended"}`);
  }

  private async solve(): Promise<void> {
    const { work } = this.store;
    const answered = await this.lane.ask("answer", work);
    if ("problems" in answered) {
      this.fail(answered.problems, "the level has a mistake");
      return this.offerWholeInput(answered.problems);
    }
    const { printed, summary, hasAnswer } = answered.ok;
    const isShort = printed.length <= LONGEST_HEADLINE && !printed.includes("\n");
    showVerdict(hasAnswer ? "answer" : "none", isShort ? printed : hasAnswer ? "✓" : "✕", summary);
    const output = isShort ? [] : [section("What it prints", make("pre", {}, printed))];
    const explained = await this.lane.ask("explain", work);
    this.showProblems("ok" in explained ? explained.ok.remarks : explained.problems);
    const sections = "ok" in explained ? explained.ok.sections : [];
    this.showExplanation(
      ...sections.map(([heading, text]) => section(heading, ...text.trimEnd().split("\n").map(accountLine))),
      ...output,
    );
    this.transport.load("ok" in explained ? explained.ok.board : undefined);
  }

  private fail(problems: Diagnostic[], summary: string): void {
    if (problems.some(({ code }) => code === UNKNOWN)) {
      showVerdict("unknown", "unknown", "the search ran out of time or memory");
    } else {
      showVerdict("error", "!", summary);
    }
    this.showProblems(problems);
    this.showExplanation();
  }

  private showExplanation(...sections: HTMLElement[]): void {
    part("explanation").replaceChildren(...sections);
    part("explanation").ariaBusy = "false";
  }

  private showProblems(problems: Diagnostic[]): void {
    part("level-problems").replaceChildren(...problems.map((problem) => problemView(problem)));
    const placed = problems.filter(({ code }) => code !== UNKNOWN);
    this.view.markFaults(placed);
    this.gridEditor.showProblems(placed.filter(({ file }) => file === GRID_FILE));
  }

  /** What was pasted may be an input as a judge would give it, with its sizes and several cases. */
  private async offerWholeInput(problems: Diagnostic[]): Promise<void> {
    if (problems.some(({ file, code }) => file === GRID_FILE && code.startsWith("input::"))) {
      const { rules, level } = this.store.work;
      const read = await this.lane.ask("import", { rules, name: GRID_FILE, text: level.grid });
      if ("ok" in read && read.ok.length > 0) {
        const notice = {
          ...ownProblem("this is a whole input, and this box takes only a grid"),
          severity: "note" as const,
        };
        part("level-problems").replaceChildren(
          problemView(
            notice,
            actionButton("Take its grid", () => this.openLevels(read.ok)),
          ),
        );
      }
    }
  }

  private async checkSoftlocks(): Promise<void> {
    const say = (severity: Diagnostic["severity"], message: string, help: string | null, ...actions: Node[]): void =>
      part("level-problems").replaceChildren(problemView({ ...ownProblem(message, help), severity }, ...actions));
    const lack = this.view.state?.puzzle.lackForSoftlocks;
    if (lack) {
      return say("note", `there is nothing to search: the rules have ${lack}`, null);
    }
    say("note", "looking for softlocks…", null);
    const reply = await this.lane.ask("softlock", this.store.work);
    if ("problems" in reply) {
      this.showProblems(reply.problems);
    } else if (reply.ok === null) {
      say("note", "no softlock: a player can always still reach the goal", null);
    } else {
      this.transport.load(reply.ok.board);
      say(
        "error",
        "a player can get stuck, by the route that is drawn",
        reply.ok.fatalStep,
        actionButton("Back to the solution", () => this.start()),
      );
    }
  }
}
