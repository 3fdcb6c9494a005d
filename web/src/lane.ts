// A worker that takes requests in turn, and that can be stopped in the middle of one.

import moduleUrl from "../generated/gatewalk_bg.wasm?url";
import type { Diagnostic, Reply, Requests } from "./protocol";

/** Not every static server gives the type that `compileStreaming` insists on. */
const compiled: Promise<WebAssembly.Module> = fetch(moduleUrl)
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));

export function ownProblem(message: string, help: string | null = null): Diagnostic {
  return { severity: "error", code: "", message, help, file: null, line: null, column: null, cell: null, labels: [] };
}

export class Lane {
  private worker: Promise<Worker> | undefined;
  private waiting: ((reply: Reply<unknown>) => void)[] = [];

  get isBusy(): boolean {
    return this.waiting.length > 0;
  }

  /** If it is cancelled, the promise is never settled, so whatever waits on it goes no further. */
  ask<Name extends keyof Requests>(name: Name, request: Requests[Name][0]): Promise<Reply<Requests[Name][1]>> {
    this.worker ??= this.start();
    const { worker } = this;
    worker.then(
      (started) => started.postMessage({ ...request, ask: name }),
      (error: unknown) => this.fail(String(error)),
    );
    return new Promise((resolve) => this.waiting.push(resolve as (reply: Reply<unknown>) => void));
  }

  /** Drops the requests that are not yet answered. */
  cancel(): void {
    if (this.isBusy) {
      this.stop();
    }
  }

  /** Also frees all that the worker holds. */
  stop(): void {
    this.worker?.then((worker) => worker.terminate()).catch(() => undefined);
    this.worker = undefined;
    this.waiting = [];
  }

  private async start(): Promise<Worker> {
    // A worker that has been stopped must not answer for the next, so each keeps to its own list.
    const { waiting } = this;
    const module = await compiled;
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply<unknown> | { crash: string }>): void => {
      if (waiting !== this.waiting) {
        return;
      } else if ("crash" in data) {
        this.fail(data.crash);
      } else {
        waiting.shift()?.(data);
      }
    };
    worker.onerror = (): void => this.fail("its worker did not load");
    worker.postMessage(module);
    return worker;
  }

  private fail(reason: string): void {
    const { waiting } = this;
    this.stop();
    const problem = ownProblem(
      `gatewalk stopped: ${reason}`,
      "it may have run out of memory; the next edit starts it again",
    );
    waiting.forEach((resolve) => resolve({ problems: [problem] }));
  }
}
