// Pulumi's resource lifecycle expressed as Terraform provider calls. Knows nothing of Pulumi's gRPC.
import { createHash, randomBytes } from "node:crypto";
import { PartialFailure } from "../provider.js";
import { pulumiName, terraformType } from "./names.js";
import { type Schema, Schemas } from "./schema.js";
import { type Stored, Terraform, describe, errorsOf, findBinary } from "./terraform.js";
import { type Props, pack, propose, same, toPulumi, toTerraform, unpack } from "./values.js";

/** Where SDKv2 providers keep timeouts (in nanoseconds) within a resource's private data. */
const TIMEOUTS_KEY = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";
/** Types whose `name` refers to something else or is unsuitable for a random suffix. */
const NOT_AUTONAMED = new Set(["aws_route53_record"]);
/** Types that Pulumi's SDK can tag and the older Terraform provider cannot. Their tags are only among the inputs. */
const TAGS_STAY_IN_STATE = new Set(["openstack_lb_loadbalancer_v2", "openstack_lb_listener_v2"]);

interface Resource extends Schema {
  name: string;
}

export class Bridge {
  private types = new Map<string, Resource>();
  private constructor(
    private terraform: Terraform,
    private schemas: Schemas,
  ) {}

  static async start(pkg: string, tools: string, settings: Props): Promise<Bridge> {
    const binary = findBinary(pkg, tools);
    const schemas = await Schemas.open(binary, tools);
    const terraform = await Terraform.start(binary);
    const config = pack(toTerraform(settings, schemas.get("provider", "config").type));
    const prepared = await terraform.call("PrepareProviderConfig", { config }); // fills in defaults, some from the environment
    await terraform.call("Configure", {
      terraformVersion: "1.5.7",
      config: unpack(prepared.value) ? prepared.value! : config,
    });
    return new Bridge(terraform, schemas);
  }

  async check(urn: string, olds: Props, news: Props, seed: Uint8Array) {
    const resource = this.resource(urn);
    const inputs = { ...news };
    const name = resource.type.fields.name;
    if (
      name?.input &&
      name.type.kind === "string" &&
      !NOT_AUTONAMED.has(resource.name) &&
      news.name == null &&
      news.namePrefix == null
    ) {
      const suffix = createHash("sha256")
        .update(seed.length ? seed : randomBytes(8))
        .digest("hex")
        .slice(0, 7);
      const wasGenerated = Array.isArray(olds.__defaults) && olds.__defaults.includes("name");
      inputs.name = wasGenerated ? olds.name : `${urn.split("::").slice(3).join("::")}-${suffix}`;
      inputs.__defaults = ["name"];
    }
    const strays: string[] = [];
    const config = pack(toTerraform(inputs, resource.type, strays));
    const reply = await this.terraform.attempt("ValidateResourceTypeConfig", { type: resource.name, config });
    const failures = [
      ...strays
        .filter((property) => property !== "tags" || !TAGS_STAY_IN_STATE.has(resource.name))
        .map((property) => ({
          property,
          reason: `${resource.name} has no such attribute in this provider version`,
        })),
      ...errorsOf(reply).map((d) => ({
        property: this.property(resource, d.path?.steps[0]?.attribute),
        reason: describe(d),
      })),
    ];
    return { inputs, failures };
  }

  async diff(urn: string, olds: Props, news: Props) {
    const resource = this.resource(urn);
    const { prior, reply } = await this.plan(resource, olds, news);
    const planned = unpack(reply.planned)!;
    const changed = Object.keys(resource.type.fields).filter(
      (k) => !same(prior![k], planned[k], resource.type.fields[k].type),
    );
    const replaced = changed.filter(
      (k) => k !== "id" && reply.requiresReplace.some((p) => p.steps[0]?.attribute === k),
    );
    return {
      changed: changed.map((k) => this.property(resource, k)),
      replaced: replaced.map((k) => this.property(resource, k)),
      // A name that the program chose cannot exist twice.
      deleteFirst: replaced.length > 0 && news.name != null && news.name === olds.name && !news.__defaults,
    };
  }

  /** Creates (when `olds` is null) or updates. */
  async apply(urn: string, olds: Props | null, news: Props, preview: boolean): Promise<Props> {
    const resource = this.resource(urn);
    const { prior, config, reply } = await this.plan(resource, olds, news);
    if (preview) return this.outputs(resource, { state: reply.planned, private: reply.private })!;
    const applied = await this.terraform.attempt("ApplyResourceChange", {
      type: resource.name,
      prior: pack(prior),
      planned: reply.planned,
      config: pack(config),
      private: reply.private,
    });
    const outputs = this.outputs(resource, applied);
    const message = errorsOf(applied).map(describe).join("\n");
    if (message && outputs?.id) throw new PartialFailure(message, outputs);
    if (message || !outputs) throw new Error(message || `${resource.name} returned no state`);
    return outputs;
  }

  /** Refreshes, or imports when there is no earlier state. Null means that the resource is gone. */
  async read(
    urn: string,
    id: string,
    olds: Props,
    oldInputs: Props,
  ): Promise<{ outputs: Props; inputs: Props } | null> {
    const resource = this.resource(urn);
    const importing = olds.id === undefined;
    const start = importing
      ? (await this.terraform.call("ImportResourceState", { type: resource.name, id })).imported.find(
          (i) => i.type === resource.name,
        )
      : { state: pack(toTerraform(olds, resource.type)), private: privateOf(olds) };
    if (!start) return null;
    const reply = await this.terraform.call("ReadResource", {
      type: resource.name,
      state: start.state,
      private: start.private,
    });
    const outputs = this.outputs(resource, reply);
    if (!outputs) return null;
    if (!importing) return { outputs, inputs: oldInputs };
    const { id: _id, tagsAll: _tagsAll, ...inputs } = toPulumi(unpack(reply.state), resource.type, true) as Props;
    return { outputs, inputs };
  }

  async delete(urn: string, olds: Props, timeoutSeconds: number): Promise<void> {
    const resource = this.resource(urn);
    const prior = toTerraform(olds, resource.type) as Props;
    const meta = JSON.parse(privateOf(olds).toString() || "{}");
    const timeouts = resource.type.fields.timeouts?.type;
    if (timeoutSeconds && timeouts?.kind === "object" && "delete" in timeouts.fields) {
      prior.timeouts = toTerraform({ delete: `${timeoutSeconds}s` }, timeouts); // Plugin Framework resources look here
      if (meta[TIMEOUTS_KEY]) meta[TIMEOUTS_KEY].delete = timeoutSeconds * 1e9; // SDKv2 resources look here
    }
    await this.terraform.call("ApplyResourceChange", {
      type: resource.name,
      prior: pack(prior),
      planned: pack(null),
      config: pack(null),
      private: Buffer.from(JSON.stringify(meta)),
    });
  }

  async invoke(token: string, args: Props): Promise<Props> {
    const resource = this.lookUp("data", token);
    const strays: string[] = [];
    const config = pack(toTerraform(args, resource.type, strays));
    if (strays.length)
      throw new Error(`${resource.name} has no such attribute in this provider version: ${strays.join(", ")}`);
    return toPulumi(
      unpack((await this.terraform.call("ReadDataSource", { type: resource.name, config })).value),
      resource.type,
    ) as Props;
  }

  private async plan(resource: Resource, olds: Props | null, news: Props) {
    const prior = toTerraform(olds, resource.type) as Props | null;
    const config = toTerraform(news, resource.type);
    const reply = await this.terraform.call("PlanResourceChange", {
      type: resource.name,
      prior: pack(prior),
      proposed: pack(propose(prior, config, resource.type)),
      config: pack(config),
      private: privateOf(olds),
    });
    return { prior, config, reply };
  }

  private outputs(resource: Resource, stored: Stored): Props | null {
    const outputs = toPulumi(unpack(stored.state), resource.type) as Props | null;
    if (!outputs) return null;
    if (outputs.timeouts === null) delete outputs.timeouts;
    outputs.id ??= outputs.arn ?? outputs.name ?? "missing ID"; // some Plugin Framework resources have no id
    const meta = stored.private.toString();
    if (meta && meta !== "null") outputs.__meta = meta;
    return outputs;
  }

  private property(resource: Resource, attribute = ""): string {
    const field = resource.type.fields[attribute];
    return field ? pulumiName(attribute, field, resource.type) : "";
  }

  private resource(urn: string): Resource {
    return this.lookUp("resource", urn.split("::")[2].split("$").pop()!);
  }

  private lookUp(kind: "resource" | "data", token: string): Resource {
    if (!this.types.has(token)) {
      const name = terraformType(token, this.schemas.names(kind));
      if (!name) throw new Error(`no Terraform type found for ${token}; if the provider has one, add it to names.ts`);
      this.types.set(token, { name, ...this.schemas.get(kind, name) });
    }
    return this.types.get(token)!;
  }
}

const privateOf = (outputs: Props | null) => Buffer.from(typeof outputs?.__meta === "string" ? outputs.__meta : "");
