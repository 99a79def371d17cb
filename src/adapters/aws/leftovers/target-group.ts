import { elbv2Tags } from "../listings.js";
import type { LeftoverKind } from "./kind.js";
import { marksIn, namesService } from "./marks.js";

export const targetGroup: LeftoverKind = {
  type: "aws:lb/targetGroup:TargetGroup",

  async list({ session, targetGroups }) {
    const tagged = await elbv2Tags(
      session,
      targetGroups.map((each) => each.TargetGroupArn!),
    );
    return targetGroups.flatMap(
      ({ TargetGroupArn, TargetGroupName, VpcId, LoadBalancerArns: usedBy = [], instances }) => {
        const tags = tagged.get(TargetGroupArn);
        if (!tags) return [];
        const marks = marksIn(tags, namesService(tags));
        return {
          name: TargetGroupName!,
          cloudId: TargetGroupArn!,
          network: VpcId,
          targets: instances,
          usedBy,
          ...marks,
        };
      },
    );
  },

  remove: ({ elbv2 }, { cloudId }) => elbv2.deleteTargetGroup({ TargetGroupArn: cloudId }),
};
