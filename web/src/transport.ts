// Steps through a route.

import { find, onClick, part, prose } from "./dom";
import { frameAt } from "./frame";
import type { LevelView } from "./level-view";
import type { Board } from "./protocol";

/** A long route is played faster, so that it takes no longer than this. */
const MOST_SECONDS = 20;
const MILLISECONDS_PER_TICK = 130;

export class Transport {
  private readonly slider = find("#step", HTMLInputElement);
  private readonly toggle: HTMLButtonElement;
  private board: Board | undefined;
  /** With none, the whole route is drawn. */
  private step: number | undefined;
  private timer: number | undefined;

  constructor(private readonly view: LevelView) {
    const goTo = (step: number): void => {
      this.pause();
      this.go(step);
    };
    onClick("step-back", () => goTo((this.step ?? this.length + 1) - 1));
    onClick("step-on", () => goTo((this.step ?? -1) + 1));
    this.slider.addEventListener("input", () => goTo(this.slider.valueAsNumber));
    this.toggle = onClick("step-play", () => (this.timer === undefined ? this.play() : this.pause()));
  }

  private get length(): number {
    return this.board?.steps.length ?? 0;
  }

  load(board: Board | undefined): void {
    this.pause();
    this.board = board;
    // One place beyond the last step stands for the whole route.
    this.slider.max = String(this.length + 1);
    part("transport").inert = this.length === 0;
    this.go(Infinity);
  }

  /** Draws it again, after something else has had the picture. */
  resume(): void {
    this.go(this.step ?? Infinity);
  }

  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    Object.assign(this.toggle, { textContent: "▶", ariaLabel: "Play the route" });
  }

  private play(): void {
    const stride = Math.ceil((this.length * MILLISECONDS_PER_TICK) / (MOST_SECONDS * 1000));
    this.go(this.step ?? 0);
    this.timer = window.setInterval(() => {
      this.go((this.step ?? Infinity) + stride);
      if (this.step === undefined) {
        this.pause();
      }
    }, MILLISECONDS_PER_TICK);
    Object.assign(this.toggle, { textContent: "❚❚", ariaLabel: "Pause" });
  }

  private go(step: number): void {
    this.step = step > this.length ? undefined : Math.max(step, 0);
    this.slider.value = String(this.step ?? this.length + 1);
    part("step-note").replaceChildren(...prose(this.note()));
    if (document.body.dataset.mode === "edit") {
      this.view.setBoard(this.board, this.step);
    }
  }

  private note(): string {
    if (!this.board || this.step === undefined) {
      return this.length === 0
        ? "No route to step through"
        : `The whole route: ${this.length} step${this.length === 1 ? "" : "s"}`;
    }
    const [last, { holding }] = [this.board.steps[this.step - 1], frameAt(this.board, this.step)];
    const parts = [
      `Step ${this.step} of ${this.length}`,
      `cost ${last?.cost ?? 0}`,
      last?.event,
      holding && `holding ${holding}`,
    ];
    return parts.filter(Boolean).join(" · ");
  }
}
