import { elbv2Tags } from "../listings.js";
import type { LeftoverKind } from "./kind.js";
import { marksIn, namesService } from "./marks.js";

export const targetGroup: LeftoverKind = {
  type: "aws:lb/targetGroup:TargetGroup",
  sort: "companion",

  async list({ session, v2, targetGroups }) {
    const tagged = await elbv2Tags(
      session,
      targetGroups.map((each) => each.TargetGroupArn!),
    );
    return targetGroups.flatMap(({ TargetGroupArn, TargetGroupName, VpcId, LoadBalancerArns = [], instances }) => {
      const tags = tagged.get(TargetGroupArn);
      if (!tags) return [];
      // A group goes on naming its load balancer for a while after that is gone.
      const usedBy = LoadBalancerArns.filter((arn) => v2.some((each) => each.LoadBalancerArn === arn));
      const marks = marksIn(tags, namesService(tags));
      return {
        name: TargetGroupName!,
        cloudId: TargetGroupArn!,
        network: VpcId,
        targets: instances,
        usedBy,
        ...marks,
      };
    });
  },

  remove: ({ elbv2 }, { cloudId }) => elbv2.deleteTargetGroup({ TargetGroupArn: cloudId }),
};
