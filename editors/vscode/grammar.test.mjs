// Runs the TextMate grammar on the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync("rules.tmLanguage.json", "utf8")),
}).loadGrammar("source.gatewalk");

/** Each coloured piece of a line, as `text:kind`. */
function pieces(line) {
  const { tokens, ruleStack } = grammar.tokenizeLine(line, null);
  assert.equal(ruleStack.depth, 1, "nothing carries over to the next line");
  return tokens
    .filter(({ scopes }) => scopes.length > 1)
    .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex).trim()}:${scopes[1].split(".")[0]}`);
}

test("every word of the language has a colour", () => {
  for (const entry of readFileSync("../../grammar/words.tsv", "utf8").trim().split("\n")) {
    const [word] = entry.split("\t");
    assert.match(pieces(`${word}(`)[0] ?? word, new RegExp(`^${word}:(keyword|support)$`));
  }
});

test("a # in a glyph or a row begins no comment", () => {
  const tile = "tile:keyword 벽:entity ':string #:string ':string blocks:keyword #it's:comment";
  assert.equal(pieces("tile 벽 '#' blocks #it's").join(" "), tile);
  assert.deepEqual(pieces("    | #'.#"), ["| #'.#:string"]);
});

test("a keyword within a name is not one, and a quote that is left open ends with its line", () => {
  assert.deepEqual(pieces("goal west_way2 + 3"), ["goal:keyword", "+:keyword", "3:constant"]);
  assert.deepEqual(pieces("ruleset a-b extends up-down").slice(1), ["a-b:entity", "extends:keyword", "up-down:entity"]);
  assert.deepEqual(pieces('print "a'), ["print:keyword", '":string', "a:string"]);
});
