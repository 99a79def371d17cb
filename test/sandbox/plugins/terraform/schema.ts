// One type tree for Terraform attributes and blocks, cached on disk with one file per resource type.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { type Block, type RawSchema, Terraform } from "./terraform.js";

export type Type =
  { kind: "string" | "number" | "bool" | "dynamic" } | { kind: "list" | "set" | "map"; of: Type } | ObjectType;
export interface ObjectType {
  kind: "object";
  fields: Record<string, Field>;
}
export interface Field {
  type: Type;
  input: boolean;
  computed?: boolean;
  /** A nested block: when absent it is empty, not null. */
  block?: boolean;
  /** MaxItems = 1: Pulumi shows the element, not the list. */
  single?: boolean;
}
export interface Schema {
  version: number;
  type: ObjectType;
}

type CtyJson =
  "string" | "number" | "bool" | "dynamic" | ["list" | "set" | "map", CtyJson] | ["object", Record<string, CtyJson>];

function fromCty(t: CtyJson): Type {
  if (typeof t === "string") return { kind: t };
  if (t[0] !== "object") return { kind: t[0], of: fromCty(t[1]) };
  return {
    kind: "object",
    fields: Object.fromEntries(Object.entries(t[1]).map(([k, v]) => [k, { type: fromCty(v), input: true }])),
  };
}

function fromBlock(block: Block): ObjectType {
  const fields: Record<string, Field> = {};
  for (const a of block.attributes) {
    fields[a.name] = {
      type: fromCty(JSON.parse(a.type.toString())),
      input: a.required || a.optional,
      computed: a.computed || undefined,
    };
  }
  for (const n of block.nested) {
    const kind = ({ 2: "list", 3: "set", 4: "map" } as const)[n.nesting];
    const of = fromBlock(n.block);
    fields[n.name] = {
      type: kind ? { kind, of } : of,
      input: true,
      block: true,
      single: n.maxItems === 1 || undefined,
    };
  }
  return { kind: "object", fields };
}

/** Lists that Pulumi shows as their one element, though the provider's schema does not limit them. */
const SINGLE = new Set(["certificate_authority"]);
const asPulumiShows = (key: string, field: Field) =>
  SINGLE.has(key) && field.type?.kind === "list" ? { ...field, single: true } : field;

export class Schemas {
  private loaded = new Map<string, Schema>();
  private constructor(private dir: string) {}

  /** Fills the cache on first use, with a throwaway provider process: GetSchema inflates the one that serves it. */
  static async open(binary: string, tools: string): Promise<Schemas> {
    const root = join(tools, "schemas");
    const dir = join(root, `${basename(binary)}-${statSync(binary).size}`);
    if (existsSync(dir)) return new Schemas(dir);
    const terraform = await Terraform.start(binary);
    const all = await terraform.call("GetSchema", {}).finally(terraform.stop);
    mkdirSync(root, { recursive: true });
    const staging = mkdtempSync(`${dir}.`);
    const write = (kind: string, schemas: Record<string, RawSchema>) => {
      mkdirSync(join(staging, kind));
      for (const [name, s] of Object.entries(schemas)) {
        writeFileSync(
          join(staging, kind, name),
          JSON.stringify({ version: s.version, type: fromBlock(s.block) } satisfies Schema),
        );
      }
    };
    write("provider", { config: all.provider });
    write("resource", all.resources);
    write("data", all.dataSources);
    try {
      renameSync(staging, dir);
    } catch (error) {
      rmSync(staging, { recursive: true });
      if (!existsSync(dir)) throw error; // otherwise another plugin process got there first
    }
    return new Schemas(dir);
  }

  names(kind: "resource" | "data"): string[] {
    return readdirSync(join(this.dir, kind));
  }

  get(kind: "provider" | "resource" | "data", name: string): Schema {
    const file = join(this.dir, kind, name);
    if (!this.loaded.has(file)) this.loaded.set(file, JSON.parse(readFileSync(file, "utf8"), asPulumiShows));
    return this.loaded.get(file)!;
  }
}
