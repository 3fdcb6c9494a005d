// The work in hand, and the history of its level. The rules' editor has a history of its own.

import type { Level, Work } from "./protocol";

const MOST_UNDONE = 300;

/** What an edit replaced. */
type Change = Partial<Work>;

export class Store {
  private listeners: ((work: Work, before: Work) => void)[] = [];
  /** It is given work whose rules an undo or a redo has taken away. */
  onDisplaced: (work: Work) => void = () => undefined;
  private past: Change[] = [];
  private future: Change[] = [];
  private gesture: unknown;

  constructor(public work: Work) {}

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  subscribe(listener: (work: Work, before: Work) => void): void {
    this.listeners.push(listener);
  }

  typeRules(rules: string): void {
    this.apply({ rules });
  }

  /** Edits in a row with the same `gesture` are undone together. */
  editLevel(change: Partial<Level>, gesture: unknown = {}): void {
    this.record({ level: { ...this.work.level, ...change } }, gesture);
  }

  replace(change: Change): void {
    this.record(change, {});
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private record(change: Change, gesture: unknown): void {
    if (JSON.stringify(change) === JSON.stringify(this.inverse(change))) {
      return;
    }
    if (gesture !== this.gesture) {
      this.past = [...this.past.slice(-MOST_UNDONE), this.inverse(change)];
    }
    this.gesture = gesture;
    this.future = [];
    this.apply(change);
  }

  private travel(from: Change[], to: Change[]): void {
    const change = from.pop();
    if (change !== undefined) {
      to.push(this.inverse(change));
      this.gesture = undefined;
      const before = this.work;
      this.apply(change);
      if (before.rules !== this.work.rules) {
        this.onDisplaced(before);
      }
    }
  }

  private inverse({ rules, level }: Change): Change {
    return { ...(rules !== undefined && { rules: this.work.rules }), ...(level && { level: this.work.level }) };
  }

  private apply(change: Change): void {
    const before = this.work;
    this.work = { ...before, ...change };
    this.listeners.forEach((listener) => listener(this.work, before));
  }
}
