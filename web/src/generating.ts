// Asks what sort of level is wanted, and generates one.

import { find, onClick, part, problemView } from "./dom";
import { Lane, ownProblem } from "./lane";
import type { LevelView } from "./level-view";
import type { Store } from "./store";

const LARGEST_SIDE = 100;

export class Generating {
  private readonly lane = new Lane();

  constructor(
    private readonly store: Store,
    view: LevelView,
  ) {
    const dialog = find("#wish", HTMLDialogElement);
    onClick("generate", () => {
      for (const side of ["height", "width"] as const) {
        find(`#wish [name=${side}]`, HTMLInputElement).value = String(
          Math.min(view.state?.grid[side] || 10, LARGEST_SIDE),
        );
      }
      dialog.returnValue = "";
      dialog.showModal();
    });
    dialog.addEventListener("close", () => {
      if (dialog.returnValue !== "") {
        void this.generate(new FormData(find("#wish form", HTMLFormElement)));
      }
    });
  }

  /** An edit must not be overwritten by a level that comes later. */
  cancel(): void {
    this.lane.cancel();
  }

  private async generate(form: FormData): Promise<void> {
    const text = (name: string): string => form.get(name) as string;
    const seed = Math.floor(Math.random() * 2 ** 32);
    const wish = {
      seed,
      height: Number(text("height")),
      width: Number(text("width")),
      style: text("style") || null,
      aim: text("aim"),
    };
    this.cancel();
    part("level-problems").replaceChildren(problemView({ ...ownProblem("generating a level…"), severity: "note" }));
    const reply = await this.lane.ask("generate", { rules: this.store.work.rules, wish });
    // The library's advice names flags of the command.
    const problems =
      "problems" in reply
        ? reply.problems.map((problem) => ({ ...problem, help: "try another size, or ask for less" }))
        : [];
    part("level-problems").replaceChildren(...problems.map((problem) => problemView(problem)));
    if ("ok" in reply) {
      this.store.replace({ level: reply.ok });
    }
  }
}
