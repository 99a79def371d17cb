// One small case for each rule of the pack. With `wrong`, the resource that bears the rule's name breaks that rule.
import * as aws from "@pulumi/aws";
import * as kubernetes from "@pulumi/kubernetes";
import { Cluster, externallyManaged, owned, protect, softOwned } from "../../../src/marks/index.js";

const CIDR = { cidrBlock: "10.80.0.0/16" };

function cloudCases(wrong, image) {
  const cluster = new Cluster("cases", owned());
  const inCluster = { parent: cluster };
  new aws.ec2.Vpc("ownership-is-stated", CIDR, wrong ? {} : inCluster);
  new aws.ec2.Vpc("ownership-is-stated-twice", CIDR, { ...inCluster, protect: wrong });
  new aws.ec2.Vpc("owned-has-cluster-tag", CIDR, owned(wrong ? {} : inCluster));
  new Cluster(wrong ? "kubernetes" : "second");

  const byHand = { ...CIDR, tags: { "teardown.v1.ownership": "external" } };
  new aws.ec2.Vpc("kept-is-protected", wrong ? byHand : CIDR, wrong ? {} : externallyManaged("the network team"));

  const vpc = new aws.ec2.Vpc("vpc", CIDR, wrong ? inCluster : protect("audited", inCluster));
  new aws.ec2.Subnet("protected-needs-nothing-owned", { ...CIDR, vpcId: vpc.id }, protect("audited", inCluster));

  const disk = { availabilityZone: "us-east-1a", size: 1 };
  new aws.ebs.Volume("data-states-its-fate", disk, wrong ? inCluster : owned(inCluster));
  new aws.ebs.Volume("exempt", disk, inCluster);
  new aws.s3.Bucket("data-states-its-fate-too", {}, wrong ? inCluster : protect("backups", inCluster));

  const group = new aws.ec2.SecurityGroup("bastion-group-has-bastion", {}, inCluster);
  const machine = { ami: image, instanceType: "t3.micro" };
  new aws.ec2.Instance("door", { ...machine, vpcSecurityGroupIds: wrong ? [] : [group.id] }, inCluster);

  // No fault, in either twin: its marks are not known before the first update.
  new aws.ec2.Vpc("unknown", { ...CIDR, tags: vpc.arn.apply((arn) => ({ arn })) }, inCluster);
  return vpc;
}

function kubernetesCases(wrong, kubeconfig) {
  const provider = new kubernetes.Provider("cluster", { kubeconfig });
  const named = (name, more = {}) => ({ metadata: { name, namespace: "shop", ...more } });
  const deployment = (name) =>
    new kubernetes.apps.v1.Deployment(name, { ...named(name), spec: { selector: {}, template: {} } }, { provider });
  const after = (controller) => ({ provider, dependsOn: wrong ? [] : controller });
  const secret = (name, metadata, options = { provider }) =>
    new kubernetes.core.v1.Secret(name, named(name, metadata), options);

  const storage = { provisioner: "ebs.csi.aws.com", ...(!wrong && { reclaimPolicy: "Retain" }) };
  new kubernetes.storage.v1.StorageClass("storage-class-keeps-disks", storage, { provider });

  new kubernetes.core.v1.Service(
    "load-balancer-depends-on-controller",
    { ...named("front"), spec: { type: "LoadBalancer" } },
    after(deployment("aws-load-balancer-controller")),
  );
  new kubernetes.apiextensions.CustomResource(
    "custom-resource-depends-on-operator",
    { apiVersion: "cert-manager.io/v1", kind: "Issuer", ...named("issuer") },
    after(deployment("cert-manager")),
  );

  const owner = new kubernetes.core.v1.ConfigMap("owner", named("owner"), { provider });
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: owner.metadata.uid }];
  secret("owner-is-in-same-namespace", { ownerReferences, namespace: wrong ? "elsewhere" : "shop" });

  const annotations = { "reflector.v1.k8s.emberstack.com/reflection-allowed": "true" };
  if (wrong) secret("copied-secret-has-soft-owner", { annotations, ownerReferences });
  else secret("copied-secret-has-soft-owner", { annotations }, softOwned(owner, { provider }));

  const labels = { "eck.k8s.elastic.co/owner-namespace": "shop", "eck.k8s.elastic.co/owner-name": "search" };
  secret("soft-owner-is-complete", {
    labels: { ...labels, ...(!wrong && { "eck.k8s.elastic.co/owner-kind": "Elasticsearch" }) },
  });
}

export default function program({ wrong, image }) {
  const vpc = cloudCases(wrong, image);
  // As with a new cluster, the provider has no kubeconfig yet, and so previews no outputs.
  kubernetesCases(wrong, vpc.arn);
}
