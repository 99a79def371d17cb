import { classicTags } from "../listings.js";
import type { LeftoverKind } from "./kind.js";
import { marksIn, namesService } from "./marks.js";

export const classicLoadBalancer: LeftoverKind = {
  type: "aws:elb/loadBalancer:LoadBalancer",
  sort: "balancer",

  async list({ session, classic }) {
    const tagged = await classicTags(
      session,
      classic.map((each) => each.LoadBalancerName!),
    );
    return classic.flatMap(
      ({ LoadBalancerName, VPCId, DNSName, Instances = [], Subnets = [], SecurityGroups = [] }) => {
        const [name, tags] = [LoadBalancerName!, tagged.get(LoadBalancerName)];
        if (!tags) return [];
        const targets = Instances.map((instance) => instance.InstanceId!);
        return {
          name,
          cloudId: name,
          network: VPCId,
          hostname: DNSName,
          targets,
          holds: [...Subnets, ...SecurityGroups],
          ...marksIn(tags, namesService(tags)),
        };
      },
    );
  },

  remove: ({ elb }, { cloudId }) => elb.deleteLoadBalancer({ LoadBalancerName: cloudId }),
};
