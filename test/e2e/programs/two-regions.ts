// A network with the usual parts, a subnet in a borrowed one, and a third network in another region.
import * as aws from "@pulumi/aws";

export default function program({ borrowed, otherRegion }) {
  const vpcId = new aws.ec2.Vpc("vpc", { cidrBlock: "10.60.0.0/16" }).id;
  const [used, spare] = ["used", "spare"].map(
    (name, index) => new aws.ec2.Subnet(name, { vpcId, cidrBlock: `10.60.${index}.0/24` }).id,
  );
  const group = new aws.ec2.SecurityGroup("nodes", { vpcId });
  const gateway = new aws.ec2.InternetGateway("gateway", { vpcId });
  const address = new aws.ec2.Eip("nat", { domain: "vpc" });
  new aws.ec2.NatGateway("nat", { subnetId: spare, allocationId: address.id }, { dependsOn: gateway });
  const main = new aws.ec2.RouteTable("main", { vpcId });
  new aws.ec2.MainRouteTableAssociation("main", { vpcId, routeTableId: main.id });

  const guest = new aws.ec2.Subnet("guest", { vpcId: borrowed, cidrBlock: "10.50.1.0/24" }).id;
  const provider = new aws.Provider("other", { region: otherRegion, skipMetadataApiCheck: true });
  const far = new aws.ec2.Vpc("far", { cidrBlock: "10.61.0.0/16" }, { provider });
  return { vpcId, used, guest, groupId: group.id, farId: far.id };
}
