// One stack's state: reading it, and editing it with a backup first.
import { messageOf } from "../../model/errors.js";
import type { Resource } from "../../model/resource.js";
import { StackFiles } from "../stack-files.js";
import { PulumiCli } from "./cli.js";
import { Secrets } from "./secrets.js";
import { type Entry, type Export, entriesOf, pendingWarnings, readResources, splitUrn } from "./state.js";

export interface Snapshot {
  readonly exported: Export;
  /** Secret values are missing from these. */
  readonly resources: readonly Resource[];
}

export class PulumiStack {
  private constructor(
    readonly name: string,
    readonly cli: PulumiCli,
    readonly secrets: Secrets,
    readonly files: StackFiles,
    /** As they were when the stack was opened, with secrets revealed. */
    readonly resources: readonly Resource[],
    readonly warnings: readonly string[],
  ) {}

  static async open(name: string, workDir: string): Promise<PulumiStack> {
    const cli = await PulumiCli.open(workDir);
    // If both fail, the export's error is the one to show.
    const [exporting, locating] = [cli.exportStack(name), cli.backendUrl()];
    await Promise.allSettled([exporting, locating]);
    const [exported, backend] = await Promise.all([exporting, locating]).catch(async (error: unknown) => {
      throw await cli.refusalFor(name, messageOf(error));
    });
    const secrets = new Secrets();
    const resources = readResources(exported, name, secrets);
    const { project, stack } = splitUrn(resources[0]?.urn ?? "");
    const files = new StackFiles({ backend, project, stack });
    return new PulumiStack(name, cli, secrets, files, resources, pendingWarnings(exported));
  }

  async snapshot(): Promise<Snapshot> {
    const exported = JSON.parse(await this.cli.run(["stack", "export", `--stack=${this.name}`])) as Export;
    return { exported, resources: readResources(exported, this.name, this.secrets) };
  }

  /** Gives the state as it then is. Nothing is written if nothing changes. */
  async edit(before: Snapshot, entries: Entry[]): Promise<Snapshot> {
    if (JSON.stringify(entries) === JSON.stringify(entriesOf(before.exported))) return before;
    const exported = { ...before.exported, deployment: { ...before.exported.deployment, resources: entries } };
    await this.files.backUp(before.exported);
    await this.files.withFile(exported, (file) =>
      this.cli.run(["stack", "import", `--stack=${this.name}`, `--file=${file}`]),
    );
    return { exported, resources: readResources(exported, this.name, this.secrets) };
  }
}
