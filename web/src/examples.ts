// The bundled rulesets, each with its example.

import { Lane } from "./lane";
import type { Ruleset, Work } from "./protocol";

export const FIRST = "heist";

const INPUTS = import.meta.glob<string>(["../../examples/*/example.in", "../../examples/heist/museum.in"], {
  query: "?raw",
  import: "default",
  eager: true,
});

export class Examples {
  private readonly lane = new Lane();
  rulesets: Ruleset[] = [];

  /** It says why if the library does not load. */
  async load(): Promise<string | undefined> {
    const reply = await this.lane.ask("rulesets", {});
    this.rulesets = "ok" in reply ? reply.ok : [];
    return "problems" in reply ? reply.problems[0]?.message : undefined;
  }

  /** Of an example's cases, the largest. */
  async work(name: string): Promise<Work> {
    const rules = this.rulesets.find((ruleset) => ruleset.name === name)?.source ?? "";
    const input = INPUTS[`../../examples/${name}/${name === FIRST ? "museum" : "example"}.in`] ?? "";
    const read = await this.lane.ask("import", { rules, name, text: input });
    const [level] = "ok" in read ? read.ok.toSorted((one, other) => other.grid.length - one.grid.length) : [];
    return { rules, level: level ?? { grid: "", values: {}, holding: "" } };
  }
}
