// A stack with no marks: a network, and a group that has nothing to do with it.
import * as openstack from "@pulumi/openstack";

export default function () {
  const { Network, SecGroup, Subnet } = openstack.networking;
  const network = new Network("network");
  const subnet = new Subnet("subnet", { networkId: network.id, cidr: "10.7.0.0/24" });
  new SecGroup("group");
  return { networkId: network.id, subnetId: subnet.id };
}
