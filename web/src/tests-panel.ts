// Runs the tests that are written in the rules.

import { actionButton, make, onClick, part, problemView } from "./dom";
import { Lane } from "./lane";
import { UNKNOWN, type TestResult } from "./protocol";
import type { Store } from "./store";

export class TestsPanel {
  private readonly lane = new Lane();

  constructor(
    private readonly store: Store,
    private readonly goToLine: (line: number) => void,
  ) {
    onClick("run-tests", () => this.run());
  }

  /** The results were of other rules. */
  clear(): void {
    this.lane.cancel();
    part("tests").replaceChildren();
  }

  private async run(): Promise<void> {
    this.clear();
    part("tests").append(make("p", {}, "Running the tests…"));
    const reply = await this.lane.ask("test", { rules: this.store.work.rules });
    if ("problems" in reply) {
      return part("tests").replaceChildren(make("p", {}, "The tests cannot run until the rules' mistakes are mended."));
    }
    const passed = reply.ok.filter(({ problems }) => problems.length === 0).length;
    const tally = reply.ok.length === 0 ? "These rules have no tests." : `${passed} of ${reply.ok.length} passed`;
    part("tests").replaceChildren(
      make("p", {}, make("strong", {}, tally)),
      ...reply.ok.map((result) => this.row(result)),
    );
    part("tests").scrollIntoView({ block: "nearest" });
  }

  private row({ title, line, problems, level }: TestResult): HTMLElement {
    const status =
      problems.length === 0 ? "passed" : problems.every(({ code }) => code === UNKNOWN) ? "unknown" : "failed";
    return make(
      "div",
      { className: `test ${status}` },
      make("span", { className: "status" }, status),
      make("span", { className: "title" }, title),
      actionButton(`Line ${line}`, () => this.goToLine(line)),
      ...(level ? [actionButton("Show", () => this.store.replace({ level }))] : []),
      ...problems.map((problem) => problemView(problem)),
    );
  }
}
