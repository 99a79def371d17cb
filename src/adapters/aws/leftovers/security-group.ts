// The groups that controllers make for load balancers, with the rules in other groups that name them.
import type { IpPermission, SecurityGroup } from "@aws-sdk/client-ec2";
import { heldBy } from "../../../model/holders.js";
import { unlessGone } from "../errors.js";
import { groupsNamedBy, interfaceHolder, interfacesUsing } from "../holders.js";
import { interfaces, securityGroups, toTags } from "../listings.js";
import type { LeftoverKind } from "./kind.js";
import { marksIn } from "./marks.js";

const madeByCloudController = ({ GroupName = "", Description = "" }: SecurityGroup) =>
  GroupName.startsWith("k8s-") && /^(Security group for Kubernetes ELB |\[k8s\] )/.test(Description);

/** AWS merges sources into one permission, and only the part that names the group may go. */
const rulesNaming = (GroupId: string, permissions: IpPermission[] = []): IpPermission[] =>
  permissions
    .filter((permission) => permission.UserIdGroupPairs?.some((pair) => pair.GroupId === GroupId))
    .map(({ IpProtocol, FromPort, ToPort }) => ({ IpProtocol, FromPort, ToPort, UserIdGroupPairs: [{ GroupId }] }));

export const securityGroup: LeftoverKind = {
  type: "aws:ec2/securityGroup:SecurityGroup",
  sort: "companion",

  async list({ session, networks, classic, v2 }) {
    const groups = await securityGroups(session, "vpc-id", networks);
    return groups.flatMap((group) => {
      const [cloudId, tags] = [group.GroupId!, toTags(group.Tags)];
      // Each of these two goes with what it was made for: the VPC, or the EKS cluster.
      if (group.GroupName === "default" || "aws:eks:cluster-name" in tags) return [];
      const usedBy = [
        ...classic.filter((each) => each.SecurityGroups?.includes(cloudId)).map((each) => each.LoadBalancerName!),
        ...v2.filter((each) => each.SecurityGroups?.includes(cloudId)).map((each) => each.LoadBalancerArn!),
      ];
      return {
        name: group.GroupName!,
        cloudId,
        network: group.VpcId,
        targets: [],
        holds: groupsNamedBy(group),
        usedBy,
        ...marksIn(tags, madeByCloudController(group)),
      };
    });
  },

  async remove(session, { cloudId, network }) {
    const vpc = network ? [network] : [];
    const [attached, groups] = await Promise.all([
      interfaces(session, "vpc-id", vpc),
      securityGroups(session, "vpc-id", vpc),
    ]);
    // While anything uses the group, the rules that admit it still carry someone's traffic.
    const users = interfacesUsing(cloudId, attached);
    if (users.length > 0) throw heldBy(users.map(interfaceHolder));
    for (const { GroupId, IpPermissions, IpPermissionsEgress } of groups.filter((group) => group.GroupId !== cloudId)) {
      const [inbound, outbound] = [rulesNaming(cloudId, IpPermissions), rulesNaming(cloudId, IpPermissionsEgress)];
      if (inbound.length > 0)
        await unlessGone(session.ec2.revokeSecurityGroupIngress({ GroupId, IpPermissions: inbound }));
      if (outbound.length > 0)
        await unlessGone(session.ec2.revokeSecurityGroupEgress({ GroupId, IpPermissions: outbound }));
    }
    return session.ec2.deleteSecurityGroup({ GroupId: cloudId });
  },
};
