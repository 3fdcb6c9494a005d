// What the two editors share.

import { standardKeymap } from "@codemirror/commands";
import type { Diagnostic as Lint } from "@codemirror/lint";
import { Annotation, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { make, prose, sentence } from "./dom";
import type { Diagnostic, Stretch } from "./protocol";

/** Marks a change that comes from the store, and so must not go back to it. */
const fromStore = Annotation.define<true>();

/** Tab is left alone, so that the keyboard can always leave. */
export function editor(
  parent: HTMLElement,
  label: string,
  onEdit: (text: string) => void,
  more: Extension,
): EditorView {
  const extensions = [
    more,
    lineNumbers(),
    keymap.of(standardKeymap),
    EditorView.contentAttributes.of({ "aria-label": label }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((transaction) => transaction.annotation(fromStore))) {
        onEdit(state.doc.toString());
      }
    }),
  ];
  return new EditorView({ parent, extensions });
}

/** It changes only the middle that differs, which keeps the cursor and the scrolling. */
export function setText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) {
    return;
  }
  let [from, kept] = [0, 0];
  while (from < old.length && old[from] === text[from]) {
    from++;
  }
  while (kept < Math.min(old.length, text.length) - from && old.at(-1 - kept) === text.at(-1 - kept)) {
    kept++;
  }
  view.dispatch({
    changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
    annotations: fromStore.of(true),
  });
}

export function lint({ severity, code, message, help }: Diagnostic, stretch: Stretch): Lint {
  return {
    ...stretch,
    severity: severity === "note" ? "info" : severity,
    source: code,
    message,
    renderMessage: () =>
      make("div", {}, ...prose(sentence(message)), make("p", { className: "help" }, ...prose(help ?? ""))),
  };
}
