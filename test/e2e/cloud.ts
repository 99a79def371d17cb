// Asks the cloud what exists, by another path than the product's.
import { filter } from "../sandbox/aws/clients.js";
import { leadsElsewhere } from "../sandbox/environment.js";

/** One line for each thing, rule and attachment, so that two listings compare as a whole. */
export async function listCloud({ ec2, elb, elbv2, iam, eks, route53 }) {
  const { SecurityGroups } = await ec2.describeSecurityGroups({});
  const { RouteTables } = await ec2.describeRouteTables({});
  const { Reservations } = await ec2.describeInstances(filter("instance-state-name", "pending", "running", "stopped"));
  const lines = [
    ...(await ec2.describeVpcs({})).Vpcs.map((each) => each.VpcId),
    ...(await ec2.describeSubnets({})).Subnets.map((each) => each.SubnetId),
    ...(await ec2.describeInternetGateways({})).InternetGateways.map((each) => each.InternetGatewayId),
    ...(await ec2.describeNetworkInterfaces({})).NetworkInterfaces.map((each) => each.NetworkInterfaceId),
    ...(await ec2.describeAddresses({})).Addresses.map((each) => each.AllocationId),
    ...(await ec2.describeVolumes({})).Volumes.filter((each) => each.Tags?.length).map((each) => each.VolumeId),
    ...(await ec2.describeSnapshots(filter("tag-key", "*"))).Snapshots.map((each) => each.SnapshotId),
    ...(await ec2.describeLaunchTemplates({ MaxResults: 200 })).LaunchTemplates.map(
      (each) => `template ${each.LaunchTemplateName}`,
    ),
    ...(await eks.listClusters({})).clusters.map((name) => `eks ${name}`),
    ...Reservations.flatMap(({ Instances }) => Instances).map((each) => each.InstanceId),
    ...((await elb.describeLoadBalancers({})).LoadBalancerDescriptions?.map((each) => `elb ${each.LoadBalancerName}`) ??
      []),
    ...(await elbv2.describeLoadBalancers({})).LoadBalancers.map((each) => `elbv2 ${each.LoadBalancerName}`),
    ...(await elbv2.describeTargetGroups({})).TargetGroups.map((each) => `targets ${each.TargetGroupName}`),
    ...(await iam.listInstanceProfiles({})).InstanceProfiles.map(
      (each) => `profile ${each.InstanceProfileName} ${each.Roles[0]?.RoleName}`,
    ),
    ...(await iam.listPolicies({ Scope: "Local" })).Policies.map((each) => `policy ${each.PolicyName}`),
  ];
  // moto leaves a deleted VPC's default group and main route table behind.
  const onLiveVpc = ({ VpcId }) => lines.includes(VpcId);
  lines.push(...RouteTables.filter(onLiveVpc).map((each) => each.RouteTableId));
  for (const { GroupId, IpPermissions } of SecurityGroups.filter((each) => each.GroupName !== "default")) {
    const sources = (rule) => [
      ...rule.IpRanges.map((range) => range.CidrIp),
      ...rule.UserIdGroupPairs.map((pair) => pair.GroupId),
    ];
    lines.push(GroupId, ...IpPermissions.flatMap(sources).map((source) => `${GroupId} admits ${source}`));
  }
  for (const { RoleName } of (await iam.listRoles({})).Roles) {
    const attached = (await iam.listAttachedRolePolicies({ RoleName })).AttachedPolicies.map((each) => each.PolicyName);
    const inline = (await iam.listRolePolicies({ RoleName })).PolicyNames;
    lines.push(`role ${RoleName}`, ...[...attached, ...inline].map((policy) => `role ${RoleName} has ${policy}`));
  }
  for (const { Id: HostedZoneId } of (await route53.listHostedZones({})).HostedZones) {
    const { ResourceRecordSets } = await route53.listResourceRecordSets({ HostedZoneId });
    lines.push(...ResourceRecordSets.map(({ Name, Type }) => `dns ${Name} ${Type}`));
  }
  return lines.sort();
}

/** The calls so far that could have changed something. */
export const writesTo = (proxy) => proxy.calls.filter(({ action }) => !/:(Describe|Get|List)/.test(action)).length;

const iamAction = ({ action }) => action.replace(/^elb(v2)?:/, "elasticloadbalancing:");
/** Fixtures use the sandbox's own key, and the engine's calls are the provider's business. */
const isProducts = ({ key, byEngine, service }) => key === PRODUCT_KEY && !byEngine && service !== "sts";
export const PRODUCT_KEY = "product";

/** The IAM actions of the product's own calls among these, sorted. */
export const actionsIn = (calls) => [...new Set(calls.filter(isProducts).map(iamAction))].sort();

/** A fault that denies the product all else. */
export const allowOnly = (actions) => ({
  when: (_params, call) => isProducts(call) && !actions.includes(iamAction(call)),
  code: "AccessDenied",
  status: 403,
});

/** Faults that fail every third call of the product and the engine. */
export function failEveryThird() {
  const replies = [
    ["Throttling", 400],
    ["RequestLimitExceeded", 503],
    ["InternalError", 500],
  ];
  let calls = 0;
  // The proxy asks each in turn, so the first sees every call.
  return replies.map(([code, status], index) => ({
    code,
    status,
    when: (_params, { key }) => key === PRODUCT_KEY && (index === 0 ? ++calls : calls) % 9 === index * 3,
  }));
}

/** Points the library in this process, and the command line, at the sandbox with the product's own key. */
export function useProductKey({ env }) {
  env.AWS_ACCESS_KEY_ID = PRODUCT_KEY;
  for (const name of Object.keys(process.env).filter(leadsElsewhere)) delete process.env[name];
  Object.assign(process.env, env, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true" });
}
