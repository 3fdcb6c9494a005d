// The rules, with colours, completion, hover and diagnostics, all from the library itself.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
} from "@codemirror/view";
import type { DecorationSet, Tooltip } from "@codemirror/view";
import { editor, lint, setText } from "./code-mirror";
import { actionButton, make, onClick, part, problemView, prose, toast } from "./dom";
import { Lane } from "./lane";
import { plain } from "./link";
import type { Analysis, Problem, Puzzle } from "./protocol";
import type { Store } from "./store";

const setShades = StateEffect.define<DecorationSet>();

/** Until the next analysis comes, the old colours move with their text. */
const shades = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(setShades))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class RulesEditor {
  private readonly lane = new Lane();
  private readonly view: EditorView;
  private isAnalysing = false;

  /** `onAnalysed` is given the puzzle of the latest rules, or `null` if they do not compile. */
  constructor(
    private readonly store: Store,
    private readonly onAnalysed: (puzzle: Puzzle | null) => void,
  ) {
    this.view = editor(part("rules"), "The rules", (text) => store.typeRules(plain(text)), [
      history(),
      keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }, ...historyKeymap]),
      shades,
      lintGutter(),
      highlightActiveLine(),
      highlightSpecialChars(),
      EditorView.lineWrapping,
      autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      hoverTooltip((_, at) => this.hover(at)),
    ]);
    onClick("format", () => this.format());
  }

  show(rules: string): void {
    setText(this.view, rules);
    void this.analyse();
  }

  goToLine(line: number): void {
    this.goTo(this.view.state.doc.line(Math.min(line, this.view.state.doc.lines)).from);
  }

  private goTo(anchor: number): void {
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  /** Of the texts that come while it works, only the last is looked at. */
  private async analyse(): Promise<void> {
    if (this.isAnalysing) {
      return;
    }
    this.isAnalysing = true;
    const { rules } = this.store.work;
    const reply = await this.lane.ask("analyse", { rules });
    this.isAnalysing = false;
    if (rules !== this.store.work.rules) {
      return this.analyse();
    }
    const problems =
      "problems" in reply ? reply.problems.map((diagnostic) => ({ from: 0, to: 0, diagnostic, fixes: [] })) : [];
    const analysis = "ok" in reply ? reply.ok : { shades: [], problems, puzzle: null };
    this.present(analysis);
    this.onAnalysed(analysis.puzzle);
  }

  private present(analysis: Analysis): void {
    const { view } = this;
    const analysed = view.state.doc;
    const marks = analysis.shades.map(([from, to, shade]) =>
      Decoration.mark({ class: `shade-${shade}` }).range(from, to),
    );
    const actions = ({ fixes }: Problem): { name: string; apply: () => void }[] =>
      fixes.map(({ title, from, to, insert }) => ({
        name: title,
        apply: (): void => {
          if (view.state.doc === analysed) {
            view.dispatch({ changes: { from, to, insert } });
            this.goTo(from + insert.length);
          }
        },
      }));
    const lints = analysis.problems.map((problem) => ({
      ...lint(problem.diagnostic, { from: problem.from, to: problem.to }),
      actions: actions(problem),
    }));
    view.dispatch(setDiagnostics(view.state, lints), { effects: setShades.of(Decoration.set(marks)) });
    const views = analysis.problems.map((problem) => {
      const visit = actionButton(`Line ${analysed.lineAt(problem.from).number}`, () =>
        this.goTo(Math.min(problem.from, view.state.doc.length)),
      );
      return problemView(
        problem.diagnostic,
        visit,
        ...actions(problem).map(({ name, apply }) => actionButton(name, apply)),
      );
    });
    part("rule-problems").replaceChildren(...views);
  }

  private async complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/\p{L}[\p{L}\p{N}_-]*/u)) {
      return null;
    }
    const reply = await this.lane.ask("complete", { rules: plain(context.state.doc.toString()), at: context.pos });
    if ("problems" in reply) {
      return null;
    }
    // Enter after a whole word should end the line.
    const typed = context.state.sliceDoc(reply.ok.from, context.pos);
    const offered =
      reply.ok.completions.some(({ word }) => word === typed) && !context.explicit ? [] : reply.ok.completions;
    const options = offered.map(({ word, sort, usage, meaning }) => ({
      label: word,
      detail: sort === "keyword" ? "" : sort,
      boost: sort === "keyword" ? 0 : 1,
      info: () => make("div", {}, make("pre", {}, usage), ...prose(meaning)),
    }));
    return { from: reply.ok.from, options };
  }

  private async hover(at: number): Promise<Tooltip | null> {
    const reply = await this.lane.ask("hover", { rules: this.store.work.rules, at });
    if ("problems" in reply || reply.ok === null) {
      return null;
    }
    const { from, to, code, meaning } = reply.ok;
    return {
      pos: from,
      end: to,
      create: () => ({ dom: make("div", { className: "hover" }, make("pre", {}, code), ...prose(meaning)) }),
    };
  }

  private async format(): Promise<void> {
    const { rules } = this.store.work;
    const reply = await this.lane.ask("format", { rules });
    if ("problems" in reply) {
      toast("Mend the syntax error first.");
    } else if (rules === this.store.work.rules) {
      this.store.typeRules(reply.ok);
    }
  }
}
