// The grid as text.

import { setDiagnostics } from "@codemirror/lint";
import { highlightSpecialChars, type EditorView } from "@codemirror/view";
import { editor, lint, setText } from "./code-mirror";
import { part } from "./dom";
import { plain } from "./link";
import type { Diagnostic } from "./protocol";
import type { Store } from "./store";

/** Typing with no longer a pause is undone together. */
const BURST_MILLISECONDS = 800;

export class GridEditor {
  private readonly view: EditorView;

  constructor(store: Store) {
    let burst = { time: 0 };
    const onEdit = (text: string): void => {
      burst = Date.now() - burst.time < BURST_MILLISECONDS ? burst : { time: 0 };
      burst.time = Date.now();
      store.editLevel({ grid: plain(text) }, burst);
    };
    this.view = editor(part("grid"), "The grid as text", onEdit, highlightSpecialChars());
  }

  show(text: string): void {
    setText(this.view, text);
  }

  showProblems(problems: Diagnostic[]): void {
    const { doc } = this.view.state;
    const lints = problems.map((problem) => {
      const line = doc.line(Math.min(problem.line ?? 1, doc.lines));
      const offset = (characters: number): number => line.from + [...line.text].slice(0, characters).join("").length;
      const [before, length] = [(problem.column ?? 1) - 1, problem.labels.find(({ primary }) => primary)?.length ?? 1];
      return lint(problem, { from: offset(before), to: offset(before + length) });
    });
    this.view.dispatch(setDiagnostics(this.view.state, lints));
  }
}
