// Runs the Pulumi engine on explicit targets, and on nothing else.
import { groupBy } from "../../model/collections.js";
import { type Decision, releasedByEdit } from "../../model/decision.js";
import { Failure, Refusal, asFailure, messageOf } from "../../model/errors.js";
import { reachable } from "../../model/graph.js";
import type { EngineRun } from "../../model/ports.js";
import { type Resource, isBookkeeping, recordedNeeds } from "../../model/resource.js";
import { label, listOf } from "../../model/words.js";
import { detach, rename } from "./edits.js";
import { EngineEvents, type StepListener, failureFrom } from "./engine-events.js";
import { Ledger } from "./ledger.js";
import type { PulumiStack, Snapshot } from "./stack.js";
import { entriesOf } from "./state.js";
import {
  oneForEachProvider,
  overreaching,
  requireNoOtherDependents,
  stillPresent,
  targetArguments,
} from "./targets.js";

/** The state that one run left is taken as the start of the next only if that follows at once. */
const SNAPSHOT_FRESH_MS = 500;
/** Targets are command-line arguments. */
export const MOST_TARGET_BYTES = process.platform === "win32" ? 24_000 : 500_000;

/** From this many targets on, checkpoints cost more than the rest of a run. */
const MANY_TARGETS = 100;
const NO_CHECKPOINTS = { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_EXPERIMENTAL: "true" };

/** The engine's time grows with the targets times the state. A sample still shows locks and missing plugins. */
const MOST_PREVIEWED = 300;

const urnsOf = (resources: readonly Resource[]) => new Set(resources.map(({ urn }) => urn));

export class PulumiEngine {
  private readonly ledger: Ledger;
  /** After a run without a fault, what is left follows from its targets, and the state is not read. */
  private latest?: Pick<Snapshot, "resources"> & Partial<Snapshot> & { at: number };

  constructor(private readonly stack: PulumiStack) {
    this.ledger = new Ledger(stack.files);
  }

  /** Refuses, with nothing changed, unless the state is as planned and the engine's preview takes no more than that. */
  async preflight(decision: Decision): Promise<void> {
    const { plan, resources: byId, releasedLast } = decision;
    const { name, resources } = this.stack;
    const going = plan.resources.flatMap(({ id, stack, action }) =>
      stack !== name || action === "keep" || releasedLast.has(id) ? [] : (byId.get(id) ?? []),
    );
    const stranded = releasedByEdit(decision).map((id) => byId.get(id)!);
    // These can be targeted only after an edit of the state, and so can all that they need.
    const waiting = reachable([...stranded, ...overreaching(going, resources)], (each) =>
      recordedNeeds(each).map((id) => byId.get(id)!),
    );
    const ready = going.filter((resource) => !waiting.has(resource));
    const targets = ready.length > MOST_PREVIEWED ? oneForEachProvider(ready, resources) : ready;
    const fits = targets.reduce((bytes, { urn }) => bytes + urn.length, 0) < MOST_TARGET_BYTES;
    const previewable = targets.length > 0 && fits && overreaching(targets, resources).length === 0;
    const [state, preview] = await Promise.allSettled([this.stack.snapshot(), previewable && this.preview(targets)]);

    if (state.status === "rejected")
      throw new Refusal(`Cannot read stack ${name}: ${this.stack.secrets.mask(messageOf(state.reason))}`);
    this.stack.requireUnchanged(state.value);
    this.latest = { ...state.value, at: Date.now() };
    if (preview.status === "rejected")
      throw new Refusal(`The Pulumi engine cannot destroy stack ${name}: ${messageOf(preview.reason)}`);
  }

  async destroy({ targets, stranded, onStep }: EngineRun): Promise<Map<string, Failure | undefined>> {
    const { resources, present, aliases } = await this.stage(targets, stranded);
    if (present.length === 0) return new Map();

    const aliasOf = ({ urn }: Resource) => aliases.get(urn) ?? urn;
    const isLarge = present.length >= MANY_TARGETS && aliases.size === 0;
    const byUrn = groupBy(present, aliasOf);
    const finished = new Set<Resource>();
    const report: StepListener = (urn, cloudId, step) => {
      const copies = byUrn.get(urn) ?? [];
      const resource = copies.find((copy) => copy.cloudId === cloudId) ?? copies[0];
      if (resource && step === "finished") finished.add(resource);
      if (resource && step === "finished" && isLarge) this.ledger.note(resource);
      if (resource) onStep(resource, step);
    };
    const aliased = resources.filter(({ urn }) => byUrn.has(urn));
    const mode = ["--yes", "--skip-preview", "--continue-on-error"];
    const { errors, stopped } = await this.run(mode, aliased, resources, report, isLarge ? NO_CHECKPOINTS : {}).catch(
      (error: unknown) => ({ errors: new Map<string, Failure>(), stopped: asFailure(error) }),
    );
    if (!stopped && aliases.size === 0 && present.every((each) => finished.has(each) || isBookkeeping(each))) {
      await this.ledger.clear();
      this.latest = { resources: resources.filter(({ urn }) => !byUrn.has(urn)), at: Date.now() };
      return new Map();
    }

    const state = await this.settled(await this.stack.snapshot());
    const originals = new Map([...aliases].map(([urn, alias]) => [alias, urn]));
    this.latest = { ...(await this.stack.edit(state, rename(entriesOf(state.exported), originals))), at: Date.now() };
    const left = new Set(this.latest.resources.map(({ id }) => id));
    const remaining = present.filter(({ id }) => left.has(id));
    const someFailed = remaining.some((resource) => errors.has(aliasOf(resource)));
    const fallback = someFailed ? undefined : (stopped ?? new Failure("fatal", "the engine left it in the state"));
    return new Map(remaining.map((resource) => [resource.id, errors.get(aliasOf(resource)) ?? fallback]));
  }

  async forget(resources: readonly Resource[]): Promise<void> {
    const state = await this.current();
    const present = stillPresent(resources, state.resources);
    requireNoOtherDependents(present, state.resources);
    const urns = urnsOf(present);
    await this.stack.edit(
      state,
      entriesOf(state.exported).filter(({ urn }) => !urns.has(urn)),
    );
  }

  async removeStack(): Promise<void> {
    await this.stack.cli.run(["stack", "rm", "--yes", `--stack=${this.stack.name}`]);
  }

  private async preview(targets: readonly Resource[]): Promise<void> {
    const [approved, extra] = [urnsOf(targets), new Set<string>()];
    const { errors, stopped } = await this.run(
      ["--preview-only"],
      targets,
      this.stack.resources,
      (urn) => approved.has(urn) || extra.add(urn),
    );
    if (extra.size > 0) throw new Error(`it would also take ${listOf([...extra])}`);
    if (stopped) throw [...errors.values()][0] ?? stopped;
  }

  private async run(
    mode: string[],
    targets: readonly Resource[],
    state: readonly Resource[],
    onStep: StepListener,
    environment = {},
  ) {
    const { cli, name, secrets } = this.stack;
    const events = new EngineEvents(onStep);
    // A project's `refresh: always` would send the engine to clusters that are gone.
    const args = [
      "destroy",
      ...mode,
      "--json",
      "--refresh=false",
      `--stack=${name}`,
      ...targetArguments(targets, state),
    ];
    const exit = await cli
      .in(cli.workDir, environment)
      .run(args, events.read)
      .then(() => undefined, asFailure);
    const errors = new Map([...events.errors].map(([urn, text]) => [urn, failureFrom(secrets.mask(text))]));
    return { errors, stopped: exit && (errors.get("") ?? failureFrom(secrets.mask(exit.message))) };
  }

  /** Edits the state, where it must, so that the engine can take exactly the targets that are still in it. */
  private async stage(targets: readonly Resource[], stranded: readonly Resource[]) {
    const known = this.fresh();
    if (known && !known.exported && stranded.length === 0 && overreaching(targets, known.resources).length === 0) {
      this.latest = undefined;
      return {
        resources: known.resources,
        present: stillPresent(targets, known.resources),
        aliases: new Map<string, string>(),
      };
    }
    const state = await this.current();
    const present = stillPresent(targets, state.resources);
    // A name with `*` cannot be escaped, so it is changed for the length of the run.
    const globs = overreaching(present, state.resources);
    const aliases = new Map(globs.map(({ urn }) => [urn, urn.replaceAll("*", "%2A")]));
    const [going, taken] = [urnsOf(present), urnsOf(state.resources)];
    if ([...aliases.values()].some((alias) => taken.has(alias)))
      throw new Failure("fatal", `cannot target ${listOf(globs.map(label))}`);
    if (present.length === 0 || stranded.length + aliases.size === 0)
      return { resources: state.resources, present, aliases };

    // Cutting the ties to later runs' targets as well saves an edit for each run.
    const components = urnsOf(state.resources.filter(({ custom, urn }) => !custom && !going.has(urn)));
    const detached = detach(entriesOf(state.exported), urnsOf(stranded), components);
    return { resources: (await this.stack.edit(state, rename(detached, aliases))).resources, present, aliases };
  }

  private fresh() {
    return this.latest && Date.now() - this.latest.at < SNAPSHOT_FRESH_MS ? this.latest : undefined;
  }

  /** The state as it is stored, which an edit may start from. */
  private async current(): Promise<Snapshot> {
    const { exported, resources = [] } = this.fresh() ?? {};
    this.latest = undefined;
    return this.settled(exported ? { exported, resources } : await this.stack.snapshot());
  }

  /** Drops what a run deleted and could not write down. */
  private async settled(state: Snapshot): Promise<Snapshot> {
    const deleted = await this.ledger.deletedAmong(state.resources);
    if (!deleted) return state;
    // The engine can do without an entry only if all that depends on it has gone too.
    const gone = new Set(deleted.map(({ id }) => id));
    const byId = new Map(state.resources.map((resource) => [resource.id, resource]));
    const needed = reachable(
      [...byId.keys()].filter((id) => !gone.has(id)),
      (id) => recordedNeeds(byId.get(id)!),
    );
    const entries = entriesOf(state.exported).filter((_, index) => needed.has(state.resources[index]!.id));
    const settled = await this.stack.edit(state, entries);
    await this.ledger.clear();
    return settled;
  }
}
