// How AWS controllers mark what they create.
import { isDefined, unique } from "../../../model/collections.js";
import type { Found } from "../../../model/facts.js";
import { MARK_PREFIX, type Tags, clustersInTags } from "../../../model/marks.js";

/** Each holds a cluster's name: the Load Balancer Controller's two, and EKS Auto Mode's. */
const CONTROLLER_TAGS = ["elbv2.k8s.aws/cluster", "ingress.k8s.aws/cluster", "eks:eks-cluster-name"];

const CLOUDFORMATION_TAG = "aws:cloudformation:stack-id";

export const namesService = (tags: Tags): boolean => "kubernetes.io/service-name" in tags;

function objectionIn(tags: Tags): string | undefined {
  const [sharer] = clustersInTags(tags).sharers;
  if (sharer !== undefined) return `it is tagged as shared with cluster ${sharer}`;
  if (Object.keys(tags).some((key) => key.startsWith(MARK_PREFIX)))
    return "it has an ownership mark, so a stack manages it";
  if ("aws:eks:cluster-name" in tags) return "EKS manages it";
  return CLOUDFORMATION_TAG in tags ? "CloudFormation manages it" : undefined;
}

/**
 * Stacks and people also put `kubernetes.io/cluster/NAME` on what they make, so that tag is a controller's mark only
 * beside a second sign of the cloud controller.
 */
export function marksIn(tags: Tags, madeByCloudController: boolean): Pick<Found, "owners" | "objection" | "madeBy"> {
  const named = CONTROLLER_TAGS.map((key) => tags[key]).filter(isDefined);
  const owners = unique([...named, ...clustersInTags(tags).owners, tags.KubernetesCluster].filter(isDefined));
  const unproven = owners.length > 0 && named.length === 0 && !madeByCloudController;
  return {
    owners,
    ...(tags[CLOUDFORMATION_TAG] && { madeBy: [tags[CLOUDFORMATION_TAG]] }),
    objection: objectionIn(tags) ?? (unproven ? "it has the cluster's tag, but no controller made it" : undefined),
  };
}
