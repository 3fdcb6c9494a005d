// Where the work comes from and is kept: a link, the draft, an example or an earlier draft.

import { find, make, onClick, part, toast } from "./dom";
import * as drafts from "./drafts";
import { FIRST, type Examples } from "./examples";
import { isLink, linkTo, workIn } from "./link";
import type { Work } from "./protocol";
import type { Store } from "./store";

const SHELVED = "shelved:";

function nameIn(rules: string): string {
  return /^\s*ruleset\s+(\S+)/m.exec(rules)?.[1] ?? "untitled";
}

/** The link that the page is on, or nothing. */
function fragment(): string {
  return isLink(location.hash) ? location.hash : "";
}

function dropLink(): void {
  history.replaceState(null, "", location.pathname + location.search);
}

export async function openingWork(examples: Examples): Promise<Work> {
  const linked = fragment() === "" ? undefined : (drafts.inThisTab(fragment()) ?? (await workIn(fragment())));
  if (linked) {
    return linked;
  } else if (fragment() !== "") {
    toast("That link is cut short or damaged, so it was not opened.");
    dropLink();
  }
  const own = drafts.inThisTab("") ?? drafts.draft() ?? (await examples.work(FIRST));
  drafts.carryOnFrom(own);
  return own;
}

export class Session {
  private readonly menu = find("#menu", HTMLSelectElement);
  /** The address may change under the page, which is about to reload. */
  private link = fragment();
  private shelf: Work[] = [];

  constructor(
    private readonly store: Store,
    private readonly examples: Examples,
    private readonly onNewPuzzle: () => void,
  ) {
    store.subscribe((work, before) => {
      drafts.keep(work, this.link);
      if (work.rules !== before.rules) {
        this.fillMenu();
      }
    });
    addEventListener("hashchange", () => location.reload());
    part("visiting").hidden = this.link === "";
    store.onDisplaced = (work): void => void this.shelve(work);
    onClick("leave", () => this.leave());
    onClick("adopt", () => this.adopt());
    onClick("share", () => this.share());
    this.menu.addEventListener("change", () => void this.choose(this.menu.value));
    this.fillMenu();
  }

  /** Puts other work in place of this, which is shelved unless it is just an example. */
  async replace(change: Partial<Work>): Promise<void> {
    const old = this.store.work;
    if (change.rules !== undefined) {
      this.onNewPuzzle();
    }
    this.store.replace(change);
    await this.shelve(old);
  }

  private async shelve(old: Work): Promise<void> {
    if (!drafts.isSame(old, this.store.work) && !drafts.isSame(old, await this.examples.work(nameIn(old.rules)))) {
      drafts.shelve(old);
      this.fillMenu();
    }
  }

  private async choose(value: string): Promise<void> {
    const work = value.startsWith(SHELVED)
      ? this.shelf[Number(value.slice(SHELVED.length))]
      : await this.examples.work(value);
    await this.replace(work ?? {});
    this.fillMenu();
  }

  private fillMenu(): void {
    const { rules } = this.store.work;
    const own = this.examples.rulesets.find(({ source }) => source === rules);
    const bundled = this.examples.rulesets.map(({ name, summary }) =>
      Object.assign(new Option(name, name), { title: summary }),
    );
    this.shelf = drafts.shelf();
    const earlier = this.shelf.map(
      (work, index) => new Option(`${nameIn(work.rules)} (draft ${this.shelf.length - index})`, SHELVED + index),
    );
    this.menu.replaceChildren(
      ...(own ? [] : [make("option", { value: "", disabled: true }, `${nameIn(rules)} (edited)`)]),
      make("optgroup", { label: "Bundled rulesets" }, ...bundled),
      ...(earlier.length > 0 ? [make("optgroup", { label: "Your earlier drafts" }, ...earlier)] : []),
    );
    this.menu.value = own?.name ?? "";
  }

  /** What was made of a link is shelved. */
  private async leave(): Promise<void> {
    if (!drafts.isSame(this.store.work, await workIn(this.link))) {
      drafts.shelve(this.store.work);
    }
    location.hash = "";
  }

  private adopt(): void {
    dropLink();
    this.link = "";
    drafts.carryOnFrom(this.store.work);
    drafts.keep(this.store.work, this.link);
    part("visiting").hidden = true;
    this.fillMenu();
    this.menu.focus();
    toast("This is now your draft. The one before is in the menu.");
  }

  private async share(): Promise<void> {
    const link = await linkTo(this.store.work);
    try {
      await navigator.clipboard.writeText(link);
      toast("Copied a link that holds the rules and the grid.");
    } catch {
      prompt("This link holds the rules and the grid:", link);
    }
  }
}
