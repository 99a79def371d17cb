// Lists one region's machines and candidates for the sweep.
import type { Instance } from "@aws-sdk/client-ec2";
import { isDefined, unique } from "../../model/collections.js";
import type { Inventory, Machine } from "../../model/facts.js";
import type { Survey } from "../../model/ports.js";
import { unlessGone } from "./errors.js";
import { LEFTOVER_KINDS } from "./leftovers/index.js";
import * as list from "./listings.js";
import type { Session } from "./session.js";

const isInstanceId = (id: string) => /^i-[0-9a-f]+$/.test(id);

/** A stopped instance can be started again, so only a terminated one is gone. */
export const isTerminated = ({ State }: Instance): boolean =>
  State?.Name === "terminated" || State?.Name === "shutting-down";

function toMachine(instance: Instance): Machine {
  const tags = list.toTags(instance.Tags);
  const makers = [
    "aws:autoscaling:groupName",
    "aws:cloudformation:stack-id",
    "aws:ec2:fleet-id",
    "aws:ec2spot:fleet-request-id",
  ];
  return {
    cloudId: instance.InstanceId!,
    network: instance.VpcId,
    running: !isTerminated(instance),
    madeBy: [...makers.map((key) => tags[key]), instance.SpotInstanceRequestId].filter(isDefined),
    managedCluster: tags["aws:eks:cluster-name"] ?? tags["eks:cluster-name"] ?? tags["eks:eks-cluster-name"],
  };
}

async function targetGroupsOn(session: Session, networks: readonly string[]) {
  const groups = (await list.targetGroups(session)).filter(({ VpcId }) => networks.includes(VpcId!));
  return Promise.all(
    groups.map(async (group) => {
      const health = await unlessGone(session.elbv2.describeTargetHealth({ TargetGroupArn: group.TargetGroupArn }));
      const targets = health?.TargetHealthDescriptions?.map(({ Target }) => Target?.Id ?? "") ?? [];
      return { ...group, instances: targets.filter(isInstanceId) };
    }),
  );
}

export async function surveyRegion(session: Session, where: Survey): Promise<Inventory> {
  const named = await list.instances(session, "instance-id", where.machines.filter(isInstanceId));
  const networks = unique([...where.networks, ...named.map(({ VpcId }) => VpcId).filter(isDefined)]);
  const [instances, classic, v2, targetGroups] = await Promise.all([
    list.instances(session, "vpc-id", networks),
    list.classicLoadBalancers(session),
    list.loadBalancers(session),
    targetGroupsOn(session, networks),
  ]);
  const { place } = session;
  const byKind = LEFTOVER_KINDS.map(async (kind) => {
    const items = await kind.list({ session, networks, classic, v2, targetGroups });
    // A classic load balancer's id is its name, which is unique only in one account and region.
    return items.map((item) => ({
      ...item,
      id: `${kind.type}:${item.network}:${item.cloudId}`,
      type: kind.type,
      sort: kind.sort,
      place,
    }));
  });
  return { machines: [...named, ...instances].map(toMachine), found: (await Promise.all(byKind)).flat() };
}
