// The examples under each command's --help, and a layout that fits the terminal.
import { type Command, Help } from "commander";

const EXAMPLES: Readonly<Record<string, readonly string[]>> = {
  teardown: ["plan --stack dev", "explain --stack dev vpc", "destroy --stack dev", "destroy --help"],
  plan: [
    "plan --stack dev --cwd infra --cluster-name dev-eu",
    "plan --stack dev --out plan.json --format markdown",
    "plan --state export.json",
  ],
  destroy: [
    "destroy --stack dev --cwd infra --cluster-name dev-eu",
    "destroy --stack dev --only bastion",
    "destroy --plan plan.json --yes --json --timeout 10m",
    'destroy --stack "pr-*" --older-than 72h --remove --yes',
  ],
  explain: ["explain --stack dev vpc", 'explain --state export.json "aws:iam/*"'],
  protect: ["protect --stack dev", 'protect --stack dev "*-backups" --reason audit'],
  unprotect: ["unprotect --stack dev", "unprotect --stack dev scratch-disk --yes"],
  check: ["check --stack dev", "check --state export.json --json"],
  gc: ["gc --cluster-name dev --network vpc-0a1b --dry-run", "gc --context prod", "gc --in-cluster --watch --yes"],
  "trigger-uninstall": ["trigger-uninstall --context hub --policy-namespace local-cluster"],
};

const EXIT_CODES = `
Exit codes:
  0    all that was to go is gone
  1    something remains
  2    refused, with nothing changed
  130  interrupted`;

export function addExamples(program: Command): Command {
  for (const command of [program, ...program.commands]) {
    const lines = EXAMPLES[command.name()]!.map((example) => `  teardown ${example}`);
    command.addHelpText("after", ["", "Examples:", ...lines].join("\n"));
  }
  return program.addHelpText("after", EXIT_CODES);
}

const WIDEST_TERM = 28;
const NARROWEST_TEXT = 32;

/** Commander stops wrapping when one long flag leaves too little room. Here such a flag gets a line of its own. */
export const HELP_LAYOUT: Partial<Help> = {
  minWidthToWrap: 16,
  formatItem(term, widest, description, helper) {
    const aligned = Math.min(widest, WIDEST_TERM);
    const width = (helper.helpWidth ?? 80) - aligned - 4 >= NARROWEST_TEXT ? aligned : 2;
    const format = (first: string) => Help.prototype.formatItem.call(helper, first, width, description, helper);
    return term.length <= width ? format(term) : `  ${term}\n${format("")}`;
  },
};
