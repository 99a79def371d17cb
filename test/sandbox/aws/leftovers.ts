// What AWS's controllers make, with their names and tags. `on` is `{ vpcId, subnets }`.
import { REGION } from "../environment.js";
import { toTags } from "./clients.js";

export const ownedBy = (cluster) => ({ [`kubernetes.io/cluster/${cluster}`]: "owned" });
export const tagged = (ResourceType, tags) =>
  Object.keys(tags).length > 0 ? { TagSpecifications: [{ ResourceType, Tags: toTags(tags) }] } : {};

export const TAGS = {
  cloudProvider: (cluster) => ({ ...ownedBy(cluster), "kubernetes.io/service-name": "web/app" }),
  balancerController: (cluster) => ({ "elbv2.k8s.aws/cluster": cluster, "ingress.k8s.aws/stack": "web/app" }),
  autoMode: (cluster) => ({ "eks:eks-cluster-name": cluster }),
  cni: (cluster) => ({ "cluster.k8s.amazonaws.com/name": cluster }),
  karpenter: (cluster) => ({
    ...ownedBy(cluster),
    "karpenter.sh/nodepool": "default",
    "karpenter.k8s.aws/ec2nodeclass": "default",
  }),
  ebsDriver: (cluster) => ({ ...ownedBy(cluster), "ebs.csi.aws.com/cluster": "true", CSIVolumeName: `pvc-${cluster}` }),
};

export async function addGroup({ ec2 }, on, GroupName, tags = {}) {
  const Description = "[k8s] Managed SecurityGroup for LoadBalancer";
  return (await ec2.createSecurityGroup({ GroupName, Description, VpcId: on.vpcId, ...tagged("security-group", tags) }))
    .GroupId;
}

export async function addClassic({ elb }, on, LoadBalancerName, tags, group) {
  const Listeners = [{ Protocol: "TCP", LoadBalancerPort: 80, InstancePort: 80 }];
  const placed = { Subnets: on.subnets, SecurityGroups: [group], Scheme: "internal" };
  return (await elb.createLoadBalancer({ LoadBalancerName, Listeners, ...placed, Tags: toTags(tags) })).DNSName;
}

/** With a listener and a target group of the same name. A target is an instance's id or an address. */
export async function addBalancer(
  { elbv2 },
  on,
  Name,
  tags,
  { Type = "network", groups = [], targets = [], guarded = false } = {},
) {
  const Tags = Object.keys(tags).length > 0 ? toTags(tags) : undefined;
  const port = { Protocol: Type === "network" ? "TCP" : "HTTP", Port: 80 };
  const TargetType = targets[0]?.includes(".") ? "ip" : "instance";
  const { TargetGroupArn } = (await elbv2.createTargetGroup({ Name, VpcId: on.vpcId, ...port, TargetType, Tags }))
    .TargetGroups[0];
  const { LoadBalancers } = await elbv2.createLoadBalancer({
    Name,
    Type,
    Subnets: on.subnets,
    SecurityGroups: groups,
    Tags,
  });
  const { LoadBalancerArn, DNSName } = LoadBalancers[0];
  await elbv2.createListener({ LoadBalancerArn, ...port, DefaultActions: [{ Type: "forward", TargetGroupArn }] });
  if (targets.length > 0) await elbv2.registerTargets({ TargetGroupArn, Targets: targets.map((Id) => ({ Id })) });
  const Attributes = [{ Key: "deletion_protection.enabled", Value: "true" }];
  if (guarded) await elbv2.modifyLoadBalancerAttributes({ LoadBalancerArn, Attributes });
  return { arn: LoadBalancerArn, hostname: DNSName };
}

export const admitGroup = ({ ec2 }, GroupId, source) =>
  ec2.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: "-1", UserIdGroupPairs: [{ GroupId: source }] }],
  });

export const admitRange = ({ ec2 }, GroupId, CidrIp, Description) =>
  ec2.authorizeSecurityGroupIngress({
    GroupId,
    IpPermissions: [{ IpProtocol: "tcp", FromPort: 30080, ToPort: 30080, IpRanges: [{ CidrIp, Description }] }],
  });

export async function addInterface({ ec2 }, on, Description, tags = {}, Groups = undefined) {
  const input = { SubnetId: on.subnets[0], Description, Groups, ...tagged("network-interface", tags) };
  return (await ec2.createNetworkInterface(input)).NetworkInterface.NetworkInterfaceId;
}

export async function addInstance({ ec2 }, on, ImageId, tags = {}, more = {}) {
  const input = { ImageId, MinCount: 1, MaxCount: 1, SubnetId: on.subnets[0], ...tagged("instance", tags), ...more };
  return (await ec2.runInstances(input)).Instances[0];
}

export const addTemplate = ({ ec2 }, LaunchTemplateName, tags) =>
  ec2.createLaunchTemplate({
    LaunchTemplateName,
    LaunchTemplateData: { InstanceType: "t3.micro" },
    ...tagged("launch-template", tags),
  });

export async function addProfile({ iam }, InstanceProfileName, tags, { region = REGION, RoleName = undefined } = {}) {
  await iam.createInstanceProfile({
    InstanceProfileName,
    Tags: toTags({ ...tags, "topology.kubernetes.io/region": region }),
  });
  if (RoleName) await iam.addRoleToInstanceProfile({ InstanceProfileName, RoleName });
}

export async function addVolume({ ec2 }, Size, tags) {
  return (await ec2.createVolume({ AvailabilityZone: `${REGION}a`, Size, ...tagged("volume", tags) })).VolumeId;
}

export async function addSnapshot({ ec2 }, VolumeId, tags) {
  return (await ec2.createSnapshot({ VolumeId, ...tagged("snapshot", tags) })).SnapshotId;
}

export const registryText = (owner) =>
  `"heritage=external-dns,external-dns/owner=${owner},external-dns/resource=service/web/app"`;

/** Each record is `[name, type, value]`. An A record whose value is a host name is an alias. */
export function addRecords({ route53 }, HostedZoneId, records) {
  const Changes = records.map(([Name, Type, Value]) => {
    const alias = { AliasTarget: { HostedZoneId: "Z35SXDOTRQ7X7K", DNSName: Value, EvaluateTargetHealth: true } };
    const content = Type === "A" && /[a-z]/.test(Value) ? alias : { TTL: 300, ResourceRecords: [{ Value }] };
    return { Action: "UPSERT", ResourceRecordSet: { Name, Type, ...content } };
  });
  return route53.changeResourceRecordSets({ HostedZoneId, ChangeBatch: { Changes } });
}
