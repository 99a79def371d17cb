// What would make AWS refuse to delete a subnet, group, gateway or VPC. The provider retries such a refusal for up to
// 20 minutes without a word, so the engine is sent only when nothing is in the way.
import type { NetworkInterface, SecurityGroup } from "@aws-sdk/client-ec2";
import { isDefined, unique } from "../../model/collections.js";
import type { CloudObject } from "../../model/facts.js";
import type { Holder } from "../../model/holders.js";
import { kindKey } from "../../model/kinds/index.js";
import * as list from "./listings.js";
import type { Session } from "./session.js";

const holder = (cloudId: string, description: string): Holder => ({
  cloudId,
  description,
  remedy: `Have the owner of ${cloudId} delete or move it.`,
});

export function interfaceHolder({ NetworkInterfaceId, Description = "", Attachment }: NetworkInterface): Holder {
  const [id, instance] = [NetworkInterfaceId!, Attachment?.InstanceId];
  if (instance) return holder(instance, `instance ${instance}`);
  const balancer = /^ELB (?:(?:app|net|gwy)\/)?([^/]+)/.exec(Description)?.[1];
  if (!balancer) return holder(id, `network interface ${id}${Description && ` (${Description})`}`);
  const remedy = `Have the owner of load balancer ${balancer} delete it. If it is gone, AWS frees its interfaces within minutes.`;
  return { cloudId: balancer, description: `load balancer ${balancer}`, remedy };
}

export const interfacesUsing = (groupId: string, all: readonly NetworkInterface[]): NetworkInterface[] =>
  all.filter(({ Groups }) => Groups?.some(({ GroupId }) => GroupId === groupId));

export const groupsNamedBy = ({ IpPermissions = [], IpPermissionsEgress = [] }: SecurityGroup): string[] =>
  [...IpPermissions, ...IpPermissionsEgress]
    .flatMap((rule) => rule.UserIdGroupPairs ?? [])
    .map((pair) => pair.GroupId!);

const HELD_KINDS = ["ec2/subnet", "ec2/securityGroup", "ec2/internetGateway", "ec2/vpc"];

export const canBeHeld = ({ type }: CloudObject): boolean => HELD_KINDS.includes(kindKey(type));

/** `revokesRules` tells the groups for which the provider itself takes away the rules that name them. */
export async function findHolders(
  session: Session,
  objects: readonly CloudObject[],
  revokesRules: (cloudId: string) => boolean,
): Promise<[string, Holder[]][]> {
  const ids = (kind: string) => objects.filter(({ type }) => kindKey(type) === kind).map(({ cloudId }) => cloudId);
  const [ownSubnets, ownGroups, ownGateways] = await Promise.all([
    list.subnets(session, "subnet-id", ids("ec2/subnet")),
    list.securityGroups(session, "group-id", ids("ec2/securityGroup")),
    list.internetGateways(session, "internet-gateway-id", ids("ec2/internetGateway")),
  ]);
  const placed = [...ownSubnets, ...ownGroups, ...ownGateways.flatMap(({ Attachments = [] }) => Attachments)];
  const networks = unique([...ids("ec2/vpc"), ...placed.map(({ VpcId }) => VpcId).filter(isDefined)]);
  const [interfaces, groups, subnets, gateways, tables] = await Promise.all([
    list.interfaces(session, "vpc-id", networks),
    list.securityGroups(session, "vpc-id", networks),
    list.subnets(session, "vpc-id", ids("ec2/vpc")),
    list.internetGateways(session, "attachment.vpc-id", ids("ec2/vpc")),
    list.routeTables(session, "vpc-id", ids("ec2/vpc")),
  ]);

  const inVpc = (id: string) => (each: { VpcId?: string }) => each.VpcId === id;
  const holdersOf: Record<string, (id: string) => Holder[]> = {
    "ec2/subnet": (id) => interfaces.filter(({ SubnetId }) => SubnetId === id).map(interfaceHolder),
    "ec2/securityGroup": (id) => [
      ...interfacesUsing(id, interfaces).map(interfaceHolder),
      ...groups
        .filter((group) => group.GroupId !== id && !revokesRules(id) && groupsNamedBy(group).includes(id))
        .map(({ GroupId = "" }) => ({
          cloudId: GroupId,
          description: `a rule of security group ${GroupId}`,
          remedy: `Revoke the rule of ${GroupId} that names ${id}.`,
        })),
    ],
    "ec2/internetGateway": (id) => {
      const vpc = ownGateways.find((gateway) => gateway.InternetGatewayId === id)?.Attachments?.[0]?.VpcId;
      return interfaces.filter((each) => each.VpcId === vpc && each.Association?.PublicIp).map(interfaceHolder);
    },
    "ec2/vpc": (id) => [
      ...subnets.filter(inVpc(id)).map(({ SubnetId = "" }) => holder(SubnetId, `subnet ${SubnetId}`)),
      ...groups
        .filter(inVpc(id))
        .filter(({ GroupName }) => GroupName !== "default")
        .map(({ GroupId = "", GroupName }) => holder(GroupId, `security group ${GroupId} (${GroupName})`)),
      ...gateways
        .filter(({ Attachments }) => Attachments?.some(inVpc(id)))
        .map(({ InternetGatewayId = "" }) => holder(InternetGatewayId, `gateway ${InternetGatewayId}`)),
      ...tables
        .filter(inVpc(id))
        .filter(({ Associations }) => !Associations?.some(({ Main }) => Main))
        .map(({ RouteTableId = "" }) => holder(RouteTableId, `route table ${RouteTableId}`)),
    ],
  };
  return objects.map(({ id, type, cloudId }) => [id, holdersOf[kindKey(type)]?.(cloudId) ?? []]);
}
