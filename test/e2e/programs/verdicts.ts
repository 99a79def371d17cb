// One resource for each verdict, with none of this package's marks.
import * as aws from "@pulumi/aws";

export default function program({ adopted, readOnly }) {
  const vpc = (name, options = {}) => new aws.ec2.Vpc(name, { cidrBlock: "10.50.0.0/16" }, options);
  const subnet = (name, { id }, options = {}) =>
    new aws.ec2.Subnet(name, { vpcId: id, cidrBlock: "10.50.9.0/24" }, options);

  subnet("plain", vpc("plain"));
  subnet("retained", vpc("under-retained"), { retainOnDelete: true });
  vpc("retained-alone", { retainOnDelete: true });
  subnet("in-imported", vpc("imported", { import: adopted }));
  subnet("in-external", aws.ec2.Vpc.get("external", readOnly));
  new aws.ebs.Volume("disk", { availabilityZone: "us-east-1a", size: 1, tags: { Name: "disk" } });

  const assumeRolePolicy = aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" });
  const policy = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "ec2:Describe*", Resource: "*" }] };
  for (const [name, protect] of [
    ["protected", true],
    ["plain", false],
  ]) {
    const role = new aws.iam.Role(name, { name, assumeRolePolicy }, { protect });
    new aws.iam.RolePolicy(`of-${name}`, { name: "inline", role: role.name, policy });
  }
}
