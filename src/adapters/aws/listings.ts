// Whole listings. Each reads every page, and throws rather than give a part.
import * as ec2 from "@aws-sdk/client-ec2";
import * as elb from "@aws-sdk/client-elastic-load-balancing";
import * as elbv2 from "@aws-sdk/client-elastic-load-balancing-v2";
import { chunks } from "../../model/collections.js";
import type { Tags } from "../../model/marks.js";
import { unlessGone } from "./errors.js";
import type { Session } from "./session.js";

const MOST_FILTER_VALUES = 200;
const MOST_TAGGED_PER_CALL = 20;
const EC2_PAGE = 1000;

async function collect<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

/** A listing by one filter, which unlike a list of ids does not fail on an absent one. No values give no items. */
function filtered<Item>(list: (client: ec2.EC2, input: { Filters: ec2.Filter[] }) => Promise<Item[]>) {
  return async (session: Session, Name: string, values: readonly string[]): Promise<Item[]> => {
    const batches = chunks(values, MOST_FILTER_VALUES).map((Values) =>
      list(session.ec2, { Filters: [{ Name, Values }] }),
    );
    return (await Promise.all(batches)).flat();
  };
}

export const instances = filtered((client, input) =>
  collect(ec2.paginateDescribeInstances({ client, pageSize: EC2_PAGE }, input), (page) =>
    page.Reservations?.flatMap((each) => each.Instances ?? []),
  ),
);
export const securityGroups = filtered((client, input) =>
  collect(ec2.paginateDescribeSecurityGroups({ client, pageSize: EC2_PAGE }, input), (page) => page.SecurityGroups),
);
export const interfaces = filtered((client, input) =>
  collect(
    ec2.paginateDescribeNetworkInterfaces({ client, pageSize: EC2_PAGE }, input),
    (page) => page.NetworkInterfaces,
  ),
);
export const vpcs = filtered((client, input) =>
  collect(ec2.paginateDescribeVpcs({ client }, input), (page) => page.Vpcs),
);
export const subnets = filtered((client, input) =>
  collect(ec2.paginateDescribeSubnets({ client }, input), (page) => page.Subnets),
);
export const volumes = filtered((client, input) =>
  collect(ec2.paginateDescribeVolumes({ client }, input), (page) => page.Volumes),
);
export const routeTables = filtered((client, input) =>
  collect(ec2.paginateDescribeRouteTables({ client }, input), (page) => page.RouteTables),
);
export const internetGateways = filtered((client, input) =>
  collect(ec2.paginateDescribeInternetGateways({ client }, input), (page) => page.InternetGateways),
);
export const natGateways = filtered((client, { Filters }) =>
  collect(ec2.paginateDescribeNatGateways({ client }, { Filter: Filters }), (page) => page.NatGateways),
);
export const addresses = filtered(async (client, input) => (await client.describeAddresses(input)).Addresses ?? []);

export const classicLoadBalancers = ({ elb: client }: Session) =>
  collect(elb.paginateDescribeLoadBalancers({ client }, {}), (page) => page.LoadBalancerDescriptions);
export const loadBalancers = ({ elbv2: client }: Session) =>
  collect(elbv2.paginateDescribeLoadBalancers({ client }, {}), (page) => page.LoadBalancers);
export const targetGroups = ({ elbv2: client }: Session) =>
  collect(elbv2.paginateDescribeTargetGroups({ client }, {}), (page) => page.TargetGroups);

type TagList = { Key?: string; Value?: string }[] | undefined;

export const toTags = (list: TagList): Tags =>
  Object.fromEntries((list ?? []).map(({ Key = "", Value = "" }) => [Key, Value]));

/** One member that has vanished fails a whole batch, which is then read singly. What has vanished is left out. */
async function tagsInBatches(
  ids: readonly string[],
  describe: (ids: string[]) => Promise<[string | undefined, TagList][]>,
) {
  const tags = new Map<string | undefined, Tags>();
  for (const batch of chunks(ids, MOST_TAGGED_PER_CALL)) {
    const singly = async () =>
      (await Promise.all(batch.map(async (id) => (await unlessGone(describe([id]))) ?? []))).flat();
    for (const [id, list] of (await unlessGone(describe(batch))) ?? (await singly())) tags.set(id, toTags(list));
  }
  return tags;
}

export const classicTags = (session: Session, names: readonly string[]) =>
  tagsInBatches(names, async (LoadBalancerNames) => {
    const { TagDescriptions = [] } = await session.elb.describeTags({ LoadBalancerNames });
    return TagDescriptions.map((each) => [each.LoadBalancerName, each.Tags]);
  });

export const elbv2Tags = (session: Session, arns: readonly string[]) =>
  tagsInBatches(arns, async (ResourceArns) => {
    const { TagDescriptions = [] } = await session.elbv2.describeTags({ ResourceArns });
    return TagDescriptions.map((each) => [each.ResourceArn, each.Tags]);
  });
