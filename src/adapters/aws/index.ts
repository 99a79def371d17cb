// AWS, as the providers of a state reach it.
import { groupBy, isDefined, unique } from "../../model/collections.js";
import { type Failure, Refusal } from "../../model/errors.js";
import type { CloudObject, Found, Inventory, Place } from "../../model/facts.js";
import type { Holder } from "../../model/holders.js";
import { kindKey } from "../../model/kinds/index.js";
import { cloudOf, placeOf } from "../../model/places.js";
import type { Cloud, Survey } from "../../model/ports.js";
import type { Resource } from "../../model/resource.js";
import { textAt } from "../../model/values.js";
import { label, listOf } from "../../model/words.js";
import { toFailure, unlessGone } from "./errors.js";
import { PROBES } from "./existence.js";
import { canBeHeld, findHolders } from "./holders.js";
import { LEFTOVER_KINDS } from "./leftovers/index.js";
import { type Session, openSession, regionOf } from "./session.js";
import { surveyRegion } from "./survey.js";

const accountOf = ({ outputs }: Resource) =>
  textAt(outputs, "arn")
    ?.split(":")[4]
    ?.match(/^\d{12}$/)?.[0];

export class Aws implements Cloud {
  private readonly sessions = new Map<string, Session>();
  private readonly byId: Map<string, Resource>;

  constructor(private readonly resources: readonly Resource[]) {
    this.byId = new Map(resources.map((resource) => [resource.id, resource]));
  }

  /** In another account everything looks already gone, and the engine would drop it all from the state. */
  async checkIdentity(): Promise<void> {
    const placed = this.resources.filter((resource) => cloudOf(resource) === "aws" && placeOf(resource));
    const checks = [...groupBy(placed, ({ provider }) => provider!)].map(async ([provider, resources]) => {
      const places = resources.map(placeOf).filter(isDefined);
      const asked = `Cannot reach AWS as provider ${this.byId.get(provider)?.name}`;
      let account: string | undefined;
      try {
        const { sts, ec2 } = this.sessionAt(places.find(({ region }) => region) ?? { provider });
        account = sts ? (await sts.getCallerIdentity({})).Account : void (await ec2.describeAvailabilityZones({}));
      } catch (error) {
        const failure = toFailure(error, asked);
        // Without STS, a refusal still shows that AWS answers.
        if (failure.message.includes("UnauthorizedOperation")) return;
        throw new Refusal(`${failure.message}. Check the network, the endpoint and the credentials.`);
      }
      const accounts = unique(
        resources
          .filter(({ external }) => !external)
          .map(accountOf)
          .filter(isDefined),
      );
      if (account && accounts.length > 0 && !accounts.includes(account)) {
        throw new Refusal(
          `The AWS credentials are for account ${account}, but the stack's resources are in ${listOf(accounts)}.`,
        );
      }
    });
    await Promise.all(checks);
  }

  async survey(where: Survey): Promise<Inventory> {
    const sessions = unique(
      where.places.filter(({ provider }) => this.byId.has(provider)).map((place) => this.sessionAt(place)),
    );
    const regions = await Promise.all(
      sessions.map((session) => this.doing("listing load balancers and machines", surveyRegion(session, where))),
    );
    const once = <Item>(items: Item[], keyOf: (item: Item) => string) => [
      ...new Map(items.map((item) => [keyOf(item), item])).values(),
    ];
    return {
      machines: once(
        regions.flatMap(({ machines }) => machines),
        ({ cloudId }) => cloudId,
      ),
      found: once(
        regions.flatMap(({ found }) => found),
        ({ id }) => id,
      ),
    };
  }

  async remove(leftover: Found): Promise<void> {
    const kind = LEFTOVER_KINDS.find(({ type }) => type === leftover.type)!;
    await this.doing(`deleting ${label(leftover)}`, unlessGone(kind.remove(this.sessionAt(leftover.place), leftover)));
  }

  async exists(objects: readonly CloudObject[]): Promise<Map<string, boolean | Failure>> {
    const answers = new Map<string, boolean | Failure>();
    const asking = [...this.bySession(objects)].flatMap(([session, here]) =>
      [...groupBy(here, ({ type }) => kindKey(type))].map(async ([kind, group]) => {
        const probing = PROBES.get(kind)?.(
          session,
          group.map(({ cloudId }) => cloudId),
        );
        const found = await probing?.then(
          (ids) => new Set(ids),
          (error) => toFailure(error, "asking AWS"),
        );
        if (found)
          for (const { id, cloudId } of group) answers.set(id, found instanceof Set ? found.has(cloudId) : found);
      }),
    );
    await Promise.all(asking);
    return answers;
  }

  async holders(objects: readonly CloudObject[]): Promise<Map<string, Holder[]>> {
    const revoking = new Set(
      this.resources.filter(({ inputs }) => inputs.revokeRulesOnDelete === true).map(({ cloudId }) => cloudId),
    );
    const asking = [...this.bySession(objects.filter(canBeHeld))].map(([session, here]) =>
      findHolders(session, here, (cloudId) => revoking.has(cloudId)),
    );
    return new Map((await this.doing("listing what is on the network", Promise.all(asking))).flat());
  }

  private bySession(objects: readonly CloudObject[]): Map<Session, CloudObject[]> {
    return groupBy(objects, ({ place }) => this.sessionAt(place));
  }

  /** Providers that differ only in their version share a session. */
  private sessionAt(place: Place): Session {
    const { version, __internal, ...settings } = this.byId.get(place.provider)?.inputs ?? {};
    const key = JSON.stringify([settings, regionOf(settings, place)]);
    if (!this.sessions.has(key)) this.sessions.set(key, openSession(settings, place));
    return this.sessions.get(key)!;
  }

  private async doing<Result>(what: string, work: Promise<Result>): Promise<Result> {
    return work.catch((error: unknown) => Promise.reject(toFailure(error, what)));
  }
}
