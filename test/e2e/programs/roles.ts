// Roles and profiles that are all named like the cluster's own. `roles` gives each one's tags and resource options.
import * as aws from "@pulumi/aws";

export default function program({ roles, cluster }) {
  const assumeRolePolicy = aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" });
  const policy = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "ec2:Describe*", Resource: "*" }] };
  for (const [prefix, { tags, ...options }] of Object.entries(roles)) {
    const name = `${prefix}.${cluster}`;
    const role = new aws.iam.Role(prefix, { name, assumeRolePolicy, tags }, options);
    const managed = new aws.iam.Policy(`${prefix}-policy`, { name, policy });
    new aws.iam.RolePolicyAttachment(`${prefix}-attachment`, { role: role.name, policyArn: managed.arn });
    new aws.iam.RolePolicy(`${prefix}-inline`, { name: "inline", role: role.name, policy });
    new aws.iam.InstanceProfile(`${prefix}-profile`, { name, role: role.name, tags }, options);
  }
  new aws.ec2.Vpc("vpc", { cidrBlock: "10.70.0.0/16" });
}
