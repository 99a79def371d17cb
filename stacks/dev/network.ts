import * as aws from "@pulumi/aws";
import type { Cluster } from "../../src/marks/index.js";

export type Network = ReturnType<typeof createNetwork>;

export function createNetwork(cluster: Cluster, subnetArgs: Partial<aws.ec2.SubnetArgs> = {}) {
  const options = { parent: cluster };
  const zones = aws.getAvailabilityZonesOutput({ state: "available" }, options).names;
  const vpc = new aws.ec2.Vpc("vpc", { cidrBlock: "10.0.0.0/16" }, options);
  const gateway = new aws.ec2.InternetGateway("gateway", { vpcId: vpc.id }, options);
  const table = new aws.ec2.RouteTable("public", { vpcId: vpc.id }, options);
  const wayOut = new aws.ec2.Route(
    "internet",
    { routeTableId: table.id, destinationCidrBlock: "0.0.0.0/0", gatewayId: gateway.id },
    options,
  );

  const createSubnet = (index: number) => {
    const subnet = new aws.ec2.Subnet(
      `public-${index}`,
      {
        vpcId: vpc.id,
        cidrBlock: `10.0.${index}.0/24`,
        availabilityZone: zones.apply((names) => names[index % names.length]!),
        tags: cluster.controllerTags,
        ...subnetArgs,
      },
      options,
    );
    new aws.ec2.RouteTableAssociation(`public-${index}`, { routeTableId: table.id, subnetId: subnet.id }, options);
    return subnet;
  };
  return { vpc, wayOut, subnets: [createSubnet(0), createSubnet(1)] as const };
}
