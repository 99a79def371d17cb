// Network and application load balancers.
import { unlessGone } from "../errors.js";
import { elbv2Tags } from "../listings.js";
import type { Session } from "../session.js";
import type { LeftoverKind } from "./kind.js";
import { marksIn, namesService } from "./marks.js";

async function protection({ elbv2 }: Session, LoadBalancerArn: string): Promise<string | undefined> {
  const reply = await unlessGone(elbv2.describeLoadBalancerAttributes({ LoadBalancerArn }));
  const enabled = reply?.Attributes?.some(
    ({ Key, Value }) => Key === "deletion_protection.enabled" && Value === "true",
  );
  return enabled ? "it has deletion protection" : undefined;
}

export const loadBalancer: LeftoverKind = {
  type: "aws:lb/loadBalancer:LoadBalancer",
  sort: "balancer",

  async list({ session, networks, v2, targetGroups }) {
    const tagged = await elbv2Tags(
      session,
      v2.map((each) => each.LoadBalancerArn!),
    );
    const present = v2.filter((each) => tagged.has(each.LoadBalancerArn));
    return Promise.all(
      present.map(
        async ({ LoadBalancerArn, LoadBalancerName, VpcId, DNSName, AvailabilityZones = [], SecurityGroups = [] }) => {
          const [cloudId, tags] = [LoadBalancerArn!, tagged.get(LoadBalancerArn)!];
          const { objection, ...marks } = marksIn(tags, namesService(tags));
          const groups = targetGroups.filter((group) => group.LoadBalancerArns?.includes(cloudId));
          return {
            name: LoadBalancerName!,
            cloudId,
            network: VpcId,
            hostname: DNSName,
            targets: groups.flatMap(({ instances }) => instances),
            holds: [...AvailabilityZones.map(({ SubnetId }) => SubnetId!), ...SecurityGroups],
            ...marks,
            objection: objection ?? (networks.includes(VpcId!) ? await protection(session, cloudId) : undefined),
          };
        },
      ),
    );
  },

  remove: ({ elbv2 }, { cloudId }) => elbv2.deleteLoadBalancer({ LoadBalancerArn: cloudId }),
};
