// What another team manages, and clusters only use.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { externallyManaged, protect } from "../src/marks/index.js";

const allow = (...Action: string[]): aws.iam.PolicyDocument => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action, Resource: "*" }],
});

export function shared() {
  const adminRanges = new pulumi.Config().getObject<string[]>("adminRanges") ?? ["192.0.2.0/24"];
  const everyCluster = protect("the nodes of every cluster run with it");

  const assumeRolePolicy = aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" });
  const role = new aws.iam.Role("nodes", { assumeRolePolicy }, everyCluster);
  const controller = new aws.iam.Policy(
    "cloud-controller",
    { policy: allow("ec2:Describe*", "ec2:*SecurityGroup*", "ec2:CreateTags", "elasticloadbalancing:*") },
    everyCluster,
  );
  new aws.iam.RolePolicyAttachment("cloud-controller", { role: role.name, policyArn: controller.arn }, everyCluster);
  new aws.iam.RolePolicy(
    "pull-images",
    { role: role.name, policy: allow("ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer") },
    everyCluster,
  );
  const profile = new aws.iam.InstanceProfile("nodes", { role: role.name }, everyCluster);

  // Unmarked: it stays because the group needs it.
  const vpc = new aws.ec2.Vpc("management", { cidrBlock: "10.100.0.0/16" });
  const admins = new aws.ec2.SecurityGroup(
    "admins",
    { vpcId: vpc.id, ingress: [{ protocol: "tcp", fromPort: 22, toPort: 22, cidrBlocks: adminRanges }] },
    externallyManaged("the security team"),
  );

  return { nodeProfile: profile.name, adminGroupId: admins.id };
}
