// Opens and saves files.

import { find, make, onClick, part, problemView, toast } from "./dom";
import { Lane } from "./lane";
import { plain } from "./link";
import type { Diagnostic, Level, Work } from "./protocol";
import type { Store } from "./store";

const MOST_BYTES = 4 << 20;

function download(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `undefined` if it is neither UTF-8 nor what a byte-order mark says. */
function decode(bytes: Uint8Array): string | undefined {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : plain(text);
  } catch {
    return undefined;
  }
}

export class Files {
  private readonly lane = new Lane();
  private levels: Level[] = [];

  constructor(
    private readonly store: Store,
    private readonly name: () => string,
    private readonly replace: (change: Partial<Work>) => void,
  ) {
    const picker = find("#file", HTMLInputElement);
    onClick("open", () => picker.click());
    picker.addEventListener("change", () => void this.open([...(picker.files ?? [])]).then(() => (picker.value = "")));
    // It is caught on the way down, or an editor would paste the file's text.
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => this.drop(event), { capture: true });
    const cases = find("#cases", HTMLSelectElement);
    cases.addEventListener("change", () =>
      this.replace({ level: this.levels[cases.selectedIndex] ?? store.work.level }),
    );
    onClick("save-rules", () => download(`${name()}.rules`, store.work.rules, "text/plain"));
    onClick("save-level", () => this.saveLevel());
    onClick("save-picture", () => this.savePicture());
  }

  /** Shows the first, and offers the others. */
  openLevels(levels: Level[]): void {
    this.levels = levels;
    const cases = find("#cases", HTMLSelectElement);
    cases.replaceChildren(...levels.map((_, index) => new Option(`Case ${index + 1}`)));
    cases.hidden = levels.length < 2;
    if (levels[0]) {
      this.replace({ level: levels[0] });
    }
  }

  private drop(event: DragEvent): void {
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      event.stopPropagation();
      void this.open([...event.dataTransfer.files]);
    }
  }

  /** Rules come first, since they say how to read an input. */
  private async open(files: File[]): Promise<void> {
    const isRules = (file: File): boolean => /\.rules(\.txt)?$/i.test(file.name);
    for (const file of [...files.filter(isRules), ...files.filter((each) => !isRules(each))]) {
      if (file.size > MOST_BYTES || /\.(tmx|tmj|ldtk)$/i.test(file.name)) {
        toast(`This page cannot open ${file.name}, but the \`gatewalk\` command can.`);
        continue;
      }
      const text = decode(new Uint8Array(await file.arrayBuffer()));
      if (text === undefined) {
        toast(`${file.name} is not text, or is in an old encoding. Save it as UTF-8.`);
      } else if (isRules(file)) {
        this.replace({ rules: text });
      } else {
        // What is no input in the rules' layout may be a bare grid, or one with a mistake that is best seen in place.
        const read = await this.lane.ask("import", { rules: this.store.work.rules, name: file.name, text });
        this.openLevels(
          "ok" in read && read.ok.length > 0 ? read.ok : [{ ...this.store.work.level, grid: text.replace(/\n+$/, "") }],
        );
      }
    }
  }

  private async saveLevel(): Promise<void> {
    const { work } = this.store;
    const reply = await this.lane.ask("export", work);
    if ("ok" in reply && reply.ok !== null) {
      return download(`${this.name()}.in`, reply.ok, "text/plain");
    }
    download(`${this.name()}.txt`, `${work.level.grid}\n`, "text/plain");
    toast("The rules' `input` cannot state this level, so only its grid is saved. Read it with `--bare`.");
  }

  private async savePicture(): Promise<void> {
    const reply = await this.lane.ask("picture", this.store.work);
    if ("ok" in reply) {
      download(`${this.name()}.svg`, reply.ok, "image/svg+xml");
    } else {
      part("level-problems").replaceChildren(...reply.problems.map((problem: Diagnostic) => problemView(problem)));
    }
  }
}
