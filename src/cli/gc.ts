import type { Command } from "commander";
import { Refusal } from "../model/errors.js";
import { SECRET_FLAGS, addSecretFlags } from "./cluster-commands.js";
import { once, parseDuration } from "./flags.js";
import type { GcCloudFlags } from "./gc-cloud.js";
import type { GcSecretsFlags } from "./gc-secrets.js";

const CLOUD_FLAGS = ["clusterName", "network", "externalDnsOwnerId", "deleteVolumes"] as const;

export function addGcCommand(program: Command): void {
  const command = program
    .command("gc")
    .description("collect orphans without destroying a stack")
    .optionsGroup("What a cluster whose stack is gone has left in the cloud:")
    .option("--cluster-name <name>", "the name that its controllers wrote", once)
    .option("--network <id>", "the VPC or OpenStack network that it was on", once)
    .option("--external-dns-owner-id <id>", "also take the DNS records with this owner", once)
    .option("--delete-volumes", "also delete its disks and snapshots");
  addSecretFlags(command);
  command
    .optionsGroup("Options:")
    .option("--timeout <duration>", "how long any one wait or retry may last (default: 20m)", parseDuration)
    .option("--dry-run", "only show what would go")
    .option("-y, --yes", "do not ask")
    .option("--json", "print JSON")
    .action(async (flags: GcCloudFlags & GcSecretsFlags) => {
      const isGiven = (key: keyof typeof flags) => flags[key] !== undefined;
      const forCloud = CLOUD_FLAGS.some(isGiven);
      if (forCloud && SECRET_FLAGS.some(isGiven))
        throw new Refusal("gc either sweeps a cloud or collects secrets. Give the flags of only one.");
      process.exitCode = forCloud
        ? await (await import("./gc-cloud.js")).gcCloudCommand(flags)
        : await (await import("./gc-secrets.js")).gcSecretsCommand(flags);
    });
}
