// One of each thing that a dead cluster leaves on AWS, and the look-alikes that must survive it.
import * as make from "../sandbox/aws/leftovers.js";
import { TAGS, ownedBy, registryText } from "../sandbox/aws/leftovers.js";

const NODE_ROLE = "karpenter-nodes";

/** Gives the id of a zone, and makes the role that instance profiles hold. */
export async function addAccountWide({ route53, iam }) {
  await iam.createRole({ RoleName: NODE_ROLE, AssumeRolePolicyDocument: "{}" });
  return (await route53.createHostedZone({ Name: "example.com.", CallerReference: "test" })).HostedZone.Id;
}

const claimed = (name, type, value, owner) => [
  [`${name}.example.com.`, type, value],
  [`${type.toLowerCase()}-${name}.example.com.`, "TXT", registryText(owner)],
];

/** Its external-dns has the owner id `NAME-dns`. `keptGroup` is a group that stays, and gets the controllers' rules. */
export async function addLeftovers(aws, cluster, on, { zone, keptGroup, many = 1 }) {
  const shared = await make.addGroup(aws, on, `k8s-traffic-${cluster}`, TAGS.balancerController(cluster));
  const own = await make.addGroup(aws, on, `k8s-web-${cluster}`, TAGS.cloudProvider(cluster));
  await make.admitGroup(aws, keptGroup, shared);
  await aws.ec2.authorizeSecurityGroupEgress({
    GroupId: keptGroup,
    IpPermissions: [{ IpProtocol: "-1", UserIdGroupPairs: [{ GroupId: own }] }],
  });
  await Promise.all([make.admitGroup(aws, own, shared), make.admitGroup(aws, shared, own)]);
  for (let index = 0; index < many; index++)
    await make.addClassic(aws, on, `${cluster}-classic-${index}`, TAGS.cloudProvider(cluster), own);
  const nlb = await make.addBalancer(aws, on, `${cluster}-nlb`, TAGS.cloudProvider(cluster));
  const alb = await make.addBalancer(aws, on, `${cluster}-alb`, TAGS.balancerController(cluster), {
    Type: "application",
    groups: [shared],
  });
  await make.addBalancer(aws, on, `${cluster}-auto`, TAGS.autoMode(cluster));
  const range = `10.${[...cluster].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 256}`;
  await make.admitRange(aws, keptGroup, `${range}.1.0/24`, `kubernetes.io/rule/nlb/client=${cluster}-nlb`);
  await make.admitRange(aws, keptGroup, `${range}.2.0/24`, `kubernetes.io/rule/nlb/health=${cluster}-nlb`);
  await make.addInterface(aws, on, "aws-K8S-i-0123456789abcdef0", TAGS.cni(cluster), [shared]);
  await make.addTemplate(aws, `karpenter.k8s.aws/${cluster}`, TAGS.karpenter(cluster));
  await make.addProfile(aws, `${cluster}_123`, TAGS.karpenter(cluster), { RoleName: NODE_ROLE });
  await make.addRecords(aws, zone, [
    ...claimed(`${cluster}-shop`, "A", alb.hostname, `${cluster}-dns`),
    [`${cluster}-shop.example.com.`, "TXT", registryText(`${cluster}-dns`)],
    ...claimed(`${cluster}-api`, "CNAME", nlb.hostname, `${cluster}-dns`),
  ]);
}

export async function addDisks(aws, cluster) {
  const volume = await make.addVolume(aws, 7, TAGS.ebsDriver(cluster));
  return [
    volume,
    await make.addSnapshot(aws, volume, { ...ownedBy(cluster), CSIVolumeSnapshotName: `snapshot-${cluster}` }),
  ];
}

/** What is on no network, and only resembles the cluster's. */
export async function addLookAlikes(aws, cluster, zone) {
  const shared = { ...TAGS.karpenter(cluster), [`kubernetes.io/cluster/${cluster}`]: "shared" };
  await make.addTemplate(aws, `karpenter.k8s.aws/${cluster}-untagged`, {});
  await make.addTemplate(aws, `karpenter.k8s.aws/${cluster}-shared`, shared);
  await make.addTemplate(aws, `${cluster}-from-a-stack`, ownedBy(cluster));
  await make.addProfile(aws, `${cluster}_untagged`, {});
  await make.addProfile(aws, `${cluster}_shared`, shared);
  await make.addProfile(aws, `${cluster}_elsewhere`, TAGS.karpenter(cluster), { region: "eu-west-1" });
  await make.addProfile(aws, `${cluster}_eu_123`, TAGS.karpenter(`${cluster}_eu`));
  const etcd = await make.addVolume(aws, 1, ownedBy(cluster));
  await make.addVolume(aws, 1, { ...TAGS.ebsDriver(cluster), [`kubernetes.io/cluster/${cluster}`]: "shared" });
  await make.addSnapshot(aws, etcd, { ...TAGS.ebsDriver(cluster), "aws:backup:source-resource": etcd });
  await make.addRecords(aws, zone, [
    [`${cluster}-by-hand.example.com.`, "A", "192.0.2.1"],
    ...claimed(`${cluster}-other`, "A", "192.0.2.2", `${cluster}-dns-2`),
    ...claimed(`${cluster}-disputed`, "A", "192.0.2.3", `${cluster}-dns`),
    [`${cluster}-disputed.example.com.`, "TXT", registryText("someone")],
  ]);
}

/** What is on the cluster's network, and only resembles the cluster's. */
export async function addNeighbours(aws, cluster, on, { zone, keptGroup, image }) {
  const shared = { ...TAGS.cloudProvider(cluster), [`kubernetes.io/cluster/${cluster}`]: "shared" };
  await make.addClassic(aws, on, `${cluster}-shared`, shared, keptGroup);
  await make.addGroup(aws, on, `k8s-${cluster}-shared`, shared);
  await make.addInterface(aws, on, "aws-K8S-i-0123456789abcdef1", { ...TAGS.cni(cluster), ...shared });
  await make.addBalancer(aws, on, `k8s-${cluster}-untagged`, {});
  await make.addGroup(aws, on, `k8s-elb-${cluster}-untagged`);
  await make.addInterface(aws, on, "aws-K8S-i-0123456789abcdef2");
  await make.addInterface(aws, on, "not the CNI's", TAGS.cni(cluster));

  // All that a protected load balancer needs stays with it.
  const groups = [await make.addGroup(aws, on, `k8s-${cluster}-guarded`, TAGS.balancerController(cluster))];
  const { hostname } = await make.addBalancer(aws, on, `${cluster}-guarded`, TAGS.balancerController(cluster), {
    groups,
    guarded: true,
  });
  await make.admitGroup(aws, keptGroup, groups[0]);
  await make.admitRange(aws, keptGroup, "192.0.2.0/26", `kubernetes.io/rule/nlb/client=${cluster}-guarded`);
  await make.admitRange(aws, keptGroup, "192.0.2.64/26", "kubernetes.io/rule/nlb/mtu");
  await make.admitRange(aws, keptGroup, "192.0.2.128/26", "kubernetes.io/rule/nlb/client=of-an-unknown-cluster");
  await make.addRecords(aws, zone, claimed(`${cluster}-guarded`, "A", `dualstack.${hostname}`, `${cluster}-dns`));

  // A stranger's instance uses one of the cluster's groups.
  const SecurityGroupIds = [await make.addGroup(aws, on, `k8s-${cluster}-borrowed`, TAGS.balancerController(cluster))];
  return make.addInstance(aws, on, image, TAGS.karpenter(`${cluster}-2`), { SecurityGroupIds });
}
