// One stack's state: reading it, and editing it with a backup first.
import { Refusal, messageOf } from "../../model/errors.js";
import type { Resource } from "../../model/resource.js";
import { splitUrn } from "../../model/urn.js";
import { maskDebug } from "../debug.js";
import { StackFiles } from "../stack-files.js";
import type { Backend } from "./backend.js";
import type { PulumiCli } from "./cli.js";
import type { Project } from "./project.js";
import { Secrets } from "./secrets.js";
import { type Entry, type Export, entriesOf, pendingWarnings, readResources } from "./state.js";
import { fingerprint } from "./targets.js";

export interface Snapshot {
  readonly exported: Export;
  /** Secret values are missing from these. */
  readonly resources: readonly Resource[];
}

export class PulumiStack {
  private constructor(
    readonly name: string,
    /** Absent if it is neither the caller's nor declared. */
    readonly project: Project | undefined,
    readonly cli: PulumiCli,
    readonly secrets: Secrets,
    readonly files: StackFiles,
    /** As they were when the stack was opened, with secrets revealed. */
    readonly resources: readonly Resource[],
    readonly warnings: readonly string[],
  ) {}

  static async open(name: string, backend: Backend): Promise<PulumiStack> {
    const cli = await backend.cliFor(name);
    // If both fail, the export's error is the one to show.
    const [exporting, locating] = [cli.exportStack(name, { showSecrets: true }), backend.url()];
    await Promise.allSettled([exporting, locating]);
    const [exported, url] = await Promise.all([exporting, locating]).catch(async (error: unknown) => {
      throw await cli.refusalFor(name, messageOf(error));
    });
    const secrets = new Secrets();
    const resources = readResources(exported, name, secrets);
    maskDebug((text) => secrets.mask(text));
    const { project, stack } = splitUrn(resources[0]?.urn ?? "");
    const files = new StackFiles({ backend: url, project, stack });
    return new PulumiStack(name, backend.projectOf(name), cli, secrets, files, resources, pendingWarnings(exported));
  }

  async snapshot(): Promise<Snapshot> {
    const exported = await this.cli.exportStack(this.name);
    return { exported, resources: readResources(exported, this.name, this.secrets) };
  }

  requireUnchanged({ resources }: Snapshot): void {
    const versions = (all: readonly Resource[]) =>
      all
        .map((each) => fingerprint(each) + each.modified)
        .sort()
        .join();
    if (versions(resources) === versions(this.resources)) return;
    throw new Refusal(`Stack ${this.name} has changed since the plan was made. Run again, to plan from its new state.`);
  }

  /** Sets `protect` to the given value for each id. */
  async setProtection(flags: ReadonlyMap<string, boolean>): Promise<void> {
    const state = await this.snapshot();
    this.requireUnchanged(state);
    const flagged = entriesOf(state.exported).map((entry, index) => {
      const protect = flags.get(state.resources[index]!.id);
      return protect === undefined ? entry : { ...entry, protect };
    });
    await this.edit(state, flagged);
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
