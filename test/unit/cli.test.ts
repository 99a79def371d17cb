import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDuration } from "../../src/cli/flags.js";
import { planText } from "../../src/views/plan-view.js";
import { toJson } from "../../src/views/text.js";
import { checkOptions } from "../../src/model/options.js";
import { planOf } from "./states.js";

const unpainted = (_style, text) => text;

test("durations need a unit", () => {
  assert.deepEqual(
    ["90s", "20m", "1h30m", "1.5s", "250ms"].map(parseDuration),
    [90_000, 1_200_000, 5_400_000, 1500, 250],
  );
  for (const bad of ["", "20", "0s", "-5s", "5 s", "5sx", "x5s", "1d"])
    assert.throws(() => parseDuration(bad), /duration/, bad);
});

test("an empty option does not pass for a missing one", () => {
  assert.throws(() => checkOptions({ stack: "" }), /No stack is named/);
  assert.throws(() => checkOptions({ stack: "dev", cwd: "" }), /--cwd is empty/);
  assert.throws(() => checkOptions({ stack: "dev", clusterName: " " }), /--cluster-name is empty/);
});

test("the text view gives each resource under its reason, and hides bookkeeping", () => {
  const plan = planOf({
    net: ["vpc"],
    db: ["subnet", { on: ["net"], protect: true }],
    old: ["role"],
    theirs: ["group", { external: true }],
  });
  assert.deepEqual(planText(plan, unpainted).split("\n"), [
    "Stack dev",
    "",
    "Delete (1)",
    "  owned: the stack manages it and nothing keeps it",
    "    - iam:Role  old  old-id",
    "",
    "Release from the state, without deleting (1)",
    "  external: the stack only reads it",
    "    ~ ec2:SecurityGroup  theirs  theirs-id",
    "",
    "Keep (2)",
    "  needed-by: needed by Subnet db",
    "    = ec2:Vpc     net  net-id",
    "  protected: protected in the state",
    "    = ec2:Subnet  db   db-id",
    "",
    "1 to delete, 1 to release, 2 to keep.",
  ]);
});

test("a name cannot act on the terminal, as text or as JSON", () => {
  const name = "a\u001b]0;x\u0007\r\n\u009b2J\u202e";
  const plan = planOf({ net: ["vpc"], [name]: ["bucket"], [`${name}2`]: ["subnet", { on: ["net"], protect: true }] });
  for (const printed of [planText(plan, unpainted), toJson(plan, 2)])
    assert.doesNotMatch(printed.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
  assert.equal(JSON.parse(toJson(plan, 2)).resources[2].name, name);
});

test("a long list is grouped by component, and still names every resource", () => {
  const rules = Array.from({ length: 41 }, (_, i) => [
    `web-rule-${String(i).padStart(2, "0")}`,
    ["rule", { parent: "web" }],
  ]);
  const lines = planText(planOf({ web: ["component"], ...Object.fromEntries(rules), vpc: ["vpc"] }), unpainted).split(
    "\n",
  );
  assert.deepEqual(
    lines.filter((line) => /^ {4}in /.test(line)),
    ["    in Component web (41)", "    in no component (1)"],
  );
  assert.match(lines.join(""), /41 ec2:SecurityGroupRule +web-rule-\{(\d\d, +){40}40\}/);
});
