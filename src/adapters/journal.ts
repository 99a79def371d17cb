// What a rerun must know once the resources that gave the evidence have left the state.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Decision } from "../model/decision.js";
import { Refusal, messageOf } from "../model/errors.js";
import type { ClusterMemory } from "../model/facts.js";
import type { Resource } from "../model/resource.js";
import { textAt, valueAt } from "../model/values.js";
import type { StackFiles } from "./stack-files.js";

const FILE = "journal.json";
const FORMAT_VERSION = 1;

interface Stored {
  readonly formatVersion: number;
  /** A digest of each entry that the state held when the run began. */
  readonly entries: readonly string[];
  readonly clusters: readonly ClusterMemory[];
}

const digest = ({ type, cloudId }: Resource) =>
  createHash("sha256").update(`${type} ${cloudId}`).digest("hex").slice(0, 16);

const isListOf = (value: unknown, isItem: (item: unknown) => unknown) => Array.isArray(value) && value.every(isItem);
const isTexts = (value: unknown) => isListOf(value, (item) => typeof item === "string");
const isMemory = (value: unknown) =>
  textAt(value, "name") &&
  isListOf(valueAt(value, "places"), (place) => textAt(place, "provider")) &&
  ["networks", "machines", "loadBalancers"].every((field) => isTexts(valueAt(value, field))) &&
  ["kept", "knownAs", "stacks"].every((field) => isTexts(valueAt(value, field) ?? []));

export class Journal {
  constructor(
    private readonly files: StackFiles,
    private readonly resources: readonly Resource[],
  ) {}

  static async isIn(files: StackFiles): Promise<boolean> {
    return (await files.read(FILE)) !== undefined;
  }

  async read(): Promise<readonly ClusterMemory[]> {
    return (await this.loadIfCurrent())?.clusters ?? [];
  }

  /** Whether a teardown has deleted a part of the stack, and did not end. */
  async isHalfDone(): Promise<boolean> {
    return ((await this.loadIfCurrent())?.entries.length ?? 0) > this.resources.length;
  }

  async write(clusters: readonly ClusterMemory[]): Promise<void> {
    const stored: Stored = { formatVersion: FORMAT_VERSION, entries: this.resources.map(digest), clusters };
    await this.files.write(FILE, stored).catch((error: unknown) => {
      throw new Refusal(
        `Cannot write the journal: ${messageOf(error)}. Set XDG_STATE_HOME to a folder that you can write to.`,
      );
    });
  }

  async clear(): Promise<void> {
    await this.files.remove(FILE);
  }

  /** Anything new in the state means that the stack was deployed again since. */
  private async loadIfCurrent(): Promise<Stored | undefined> {
    const stored = await this.load();
    const known = new Set(stored?.entries);
    return this.resources.every((resource) => known.has(digest(resource))) ? stored : undefined;
  }

  private async load(): Promise<Stored | undefined> {
    const refuse = (cause: string) => new Refusal(`Cannot use the journal ${join(this.files.dir, FILE)}: ${cause}`);
    let stored: unknown;
    try {
      const text = await this.files.read(FILE);
      if (text === undefined) return undefined;
      stored = JSON.parse(text);
    } catch (error) {
      throw refuse(`${messageOf(error)}. Mend or delete it.`);
    }
    if (Number(valueAt(stored, "formatVersion")) > FORMAT_VERSION)
      throw refuse("a newer cluster-teardown wrote it. Upgrade.");
    if (isTexts(valueAt(stored, "entries")) && isListOf(valueAt(stored, "clusters"), isMemory)) return stored as Stored;
    throw refuse("it is damaged. Delete it.");
  }
}

/** A cluster is remembered in the journal of the stack that holds it. */
export class Journals {
  private readonly journals: Map<string, Journal>;

  constructor(stacks: readonly { name: string; files: StackFiles; resources: readonly Resource[] }[]) {
    const deployed = stacks.filter(({ resources }) => resources.length > 0);
    this.journals = new Map(deployed.map(({ name, files, resources }) => [name, new Journal(files, resources)]));
  }

  async read(): Promise<(ClusterMemory & { stack: string })[]> {
    const reading = [...this.journals].map(async ([stack, journal]) =>
      (await journal.read()).map((each) => ({ ...each, stack })),
    );
    return (await Promise.all(reading)).flat();
  }

  async write(decision: Decision): Promise<void> {
    await Promise.all(this.concerned(decision).map(({ journal, clusters }) => journal.write(clusters)));
  }

  async clear(decision: Decision): Promise<void> {
    await Promise.all(this.concerned(decision).map(({ journal }) => journal.clear()));
  }

  /** A run on another part of a stack does not settle what an interrupted teardown still owes. */
  private concerned({ plan, ending }: Decision) {
    const isWhole = !(plan.choices.only ?? plan.choices.phase);
    return [...this.journals].flatMap(([stack, journal]) => {
      const own = ending.filter(({ id }) =>
        plan.clusters.some((cluster) => cluster.id === id && cluster.stack === stack),
      );
      return isWhole || own.length > 0 ? { journal, clusters: own.map(({ memory }) => memory) } : [];
    });
  }
}
