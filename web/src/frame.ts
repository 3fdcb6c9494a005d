// How things stand at one step of a route.

import type { Board, Walker } from "./protocol";

export interface Frame {
  walkers: Walker[];
  boxes: Set<number>;
  usedUp: Set<number>;
  /** The steps so far, each as the cells that it goes from and to. */
  trail: [number, number][];
  holding: string;
}

export function frameAt(board: Board, steps: number): Frame {
  const frame: Frame = {
    walkers: [...board.walkers],
    boxes: new Set(board.boxes),
    usedUp: new Set(),
    trail: [],
    holding: "",
  };
  for (const step of board.steps.slice(0, steps)) {
    const from = frame.walkers[step.walker]?.cell ?? null;
    frame.walkers[step.walker] = step;
    frame.holding = step.holding ?? frame.holding;
    if (step.cell === null) {
      continue;
    }
    if (from !== null && from !== step.cell) {
      frame.trail.push([from, step.cell]);
    }
    if (step.usesUp) {
      frame.usedUp.add(step.cell);
    }
    if (step.pushedTo !== null) {
      frame.boxes.delete(step.cell);
      frame.boxes.add(step.pushedTo);
    }
  }
  return frame;
}
