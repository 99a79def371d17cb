// Whole listings of EC2. Each reads every page, and throws rather than give a part.
import * as ec2 from "@aws-sdk/client-ec2";
import { chunks } from "../../model/collections.js";
import type { Tags } from "../../model/marks.js";
import type { Session } from "./session.js";

const MOST_FILTER_VALUES = 200;
const EC2_PAGE = 1000;
/** An account may hide what AWS manages for it, such as Auto Mode's nodes. Hidden, those still hold a subnet. */
const HIDDEN_TOO = { IncludeManagedResources: true };

export async function collect<Page, Item>(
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
  collect(ec2.paginateDescribeInstances({ client, pageSize: EC2_PAGE }, { ...input, ...HIDDEN_TOO }), (page) =>
    page.Reservations?.flatMap((each) => each.Instances ?? []),
  ),
);
export const securityGroups = filtered((client, input) =>
  collect(ec2.paginateDescribeSecurityGroups({ client, pageSize: EC2_PAGE }, input), (page) => page.SecurityGroups),
);
export const interfaces = filtered((client, input) =>
  collect(
    ec2.paginateDescribeNetworkInterfaces({ client, pageSize: EC2_PAGE }, { ...input, ...HIDDEN_TOO }),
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
  collect(ec2.paginateDescribeVolumes({ client, pageSize: 500 }, { ...input, ...HIDDEN_TOO }), (page) => page.Volumes),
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
export const snapshots = filtered((client, input) =>
  collect(
    ec2.paginateDescribeSnapshots({ client, pageSize: EC2_PAGE }, { ...input, OwnerIds: ["self"] }),
    (page) => page.Snapshots,
  ),
);
export const launchTemplates = filtered((client, input) =>
  collect(ec2.paginateDescribeLaunchTemplates({ client, pageSize: 200 }, input), (page) => page.LaunchTemplates),
);
export const endpoints = filtered((client, input) =>
  collect(ec2.paginateDescribeVpcEndpoints({ client }, input), (page) => page.VpcEndpoints),
);
export const peerings = filtered((client, input) =>
  collect(ec2.paginateDescribeVpcPeeringConnections({ client }, input), (page) => page.VpcPeeringConnections),
);
export const networkAcls = filtered((client, input) =>
  collect(ec2.paginateDescribeNetworkAcls({ client }, input), (page) => page.NetworkAcls),
);
export const transitAttachments = filtered((client, input) =>
  collect(
    ec2.paginateDescribeTransitGatewayVpcAttachments({ client }, input),
    (page) => page.TransitGatewayVpcAttachments,
  ),
);
export const vpnGateways = filtered(
  async (client, input) => (await client.describeVpnGateways(input)).VpnGateways ?? [],
);
export const addresses = filtered(async (client, input) => (await client.describeAddresses(input)).Addresses ?? []);

/** AWS has no filter for their VPC. */
export const egressOnlyGateways = ({ ec2: client }: Session) =>
  collect(ec2.paginateDescribeEgressOnlyInternetGateways({ client }, {}), (page) => page.EgressOnlyInternetGateways);

/** What has any of the tags, whatever its value. Something that has several comes several times. */
export async function withTags<Item>(
  list: (session: Session, filter: string, values: readonly string[]) => Promise<Item[]>,
  session: Session,
  keys: readonly string[],
): Promise<Item[]> {
  return (await Promise.all(keys.map((key) => list(session, "tag-key", [key])))).flat();
}

export type TagList = { Key?: string; Value?: string }[] | undefined;

export const toTags = (list: TagList): Tags =>
  Object.fromEntries((list ?? []).map(({ Key = "", Value = "" }) => [Key, Value]));
