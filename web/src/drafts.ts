// Keeps work in the browser. There is one draft, and a shelf for those that it has replaced.
//
// Each tab also keeps what it shows, so a reload gives that back, and work from a link never touches the draft.

import { toast } from "./dom";
import { asWork } from "./link";
import type { Work } from "./protocol";

const DRAFT = "gatewalk.draft";
const SHELF = "gatewalk.shelf";
const TAB = "gatewalk.tab";

const MOST_SHELVED = 20;

type Place = "localStorage" | "sessionStorage";

/** The draft as this tab last knew it. */
let known: Work | undefined;
let hasWarned = false;

/** A browser may forbid storage altogether. */
function read(place: Place, key: string): unknown {
  try {
    return JSON.parse(window[place].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function write(place: Place, key: string, data: unknown): void {
  try {
    window[place].setItem(key, JSON.stringify(data));
  } catch {
    if (!hasWarned) {
      toast("The browser will not store this work, so a reload would lose it. Save it to a file.");
    }
    hasWarned = true;
  }
}

export function isSame(one: Work | undefined, other: Work | undefined): boolean {
  return JSON.stringify(asWork(one)) === JSON.stringify(asWork(other));
}

export function draft(): Work | undefined {
  known = asWork(read("localStorage", DRAFT));
  return known;
}

/** What this tab last showed at a fragment, which is empty unless it is a link. */
export function inThisTab(fragment: string): Work | undefined {
  return asWork(read("sessionStorage", TAB + fragment));
}

export function keep(work: Work, fragment: string): void {
  write("sessionStorage", TAB + fragment, work);
  if (fragment === "") {
    // Another tab may have written it since.
    const stored = asWork(read("localStorage", DRAFT));
    if (stored !== undefined && !isSame(stored, known) && !isSame(stored, work)) {
      shelve(stored);
    }
    known = work;
    write("localStorage", DRAFT, work);
  }
}

/** Makes the next `keep` treat the stored draft as someone else's, unless it is this work. */
export function carryOnFrom(work: Work): void {
  known = work;
}

/** The latest first. */
export function shelf(): Work[] {
  const stored = read("localStorage", SHELF);
  return Array.isArray(stored) ? stored.flatMap((each) => asWork(each) ?? []) : [];
}

export function shelve(work: Work): void {
  write("localStorage", SHELF, [work, ...shelf().filter((each) => !isSame(each, work))].slice(0, MOST_SHELVED));
}
