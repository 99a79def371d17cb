import type { Command } from "commander";
import { once, parseDuration } from "./flags.js";
import type { GcCloudFlags } from "./gc-cloud.js";

export function addGcCommand(program: Command): void {
  program
    .command("gc")
    .description("collect orphans without destroying a stack")
    .optionsGroup("What a cluster whose stack is gone has left in the cloud:")
    .option("--cluster-name <name>", "the name that its controllers wrote", once)
    .option("--network <id>", "the VPC or OpenStack network that it was on", once)
    .option("--external-dns-owner-id <id>", "also take the DNS records with this owner", once)
    .option("--delete-volumes", "also delete its disks and snapshots")
    .option("--timeout <duration>", "how long any one wait or retry may last (default: 20m)", parseDuration)
    .optionsGroup("Options:")
    .option("--dry-run", "only show what would go")
    .option("-y, --yes", "do not ask")
    .option("--json", "print JSON")
    .action(async (flags: GcCloudFlags) => {
      process.exitCode = await (await import("./gc-cloud.js")).gcCloudCommand(flags);
    });
}
