// Paging for listings that moto returns whole.
import { XMLBuilder, XMLParser } from "fast-xml-parser";

const ec2 = (list) => ({ list, size: "MaxResults", token: "NextToken", next: "nextToken" });
const elb = (list) => ({ list, size: "PageSize", token: "Marker", next: "NextMarker" });

const LISTINGS = {
  "ec2:DescribeSecurityGroups": ec2("securityGroupInfo"),
  "ec2:DescribeNetworkInterfaces": ec2("networkInterfaceSet"),
  "ec2:DescribeVolumes": ec2("volumeSet"),
  "ec2:DescribeSubnets": ec2("subnetSet"),
  "ec2:DescribeTags": ec2("tagSet"),
  "ec2:DescribeLaunchTemplates": ec2("launchTemplates"),
  "ec2:DescribeSnapshots": ec2("snapshotSet"),
  "elbv2:DescribeLoadBalancers": elb("LoadBalancers"),
  "elb:DescribeLoadBalancers": elb("LoadBalancerDescriptions"),
  "elbv2:DescribeTargetGroups": elb("TargetGroups"),
};
const XML = { preserveOrder: true, ignoreAttributes: false, parseTagValue: false };

/** The list of siblings among which the element `name` stands. */
function siblingsOf(name, nodes) {
  if (nodes.some((node) => name in node)) return nodes;
  const children = nodes.flatMap((node) => Object.values(node).filter(Array.isArray));
  return children.map((child) => siblingsOf(name, child)).find(Boolean);
}

/** For a paged call: the request to send for everything, and how to cut the page from its reply. */
export function startPaging({ action, params }, cap = Infinity) {
  const listing = LISTINGS[action];
  if (!listing) return undefined;
  const size = Math.min(Number(params.get(listing.size) ?? Infinity), cap);
  const from = Number(params.get(listing.token) ?? 0);
  if (size === Infinity && from === 0) return undefined;
  const whole = [...params].filter(([key]) => key !== listing.size && key !== listing.token);
  // Left to itself, moto would cut these short.
  if (/LaunchTemplates|elbv2:DescribeLoadBalancers/.test(action)) whole.push([listing.size, "1000"]);
  return {
    request: new URLSearchParams(whole).toString(),
    cut(xml) {
      const document = new XMLParser(XML).parse(xml);
      const siblings = siblingsOf(listing.list, document);
      const holder = siblings?.find((node) => listing.list in node);
      if (!holder) return xml;
      const items = holder[listing.list];
      holder[listing.list] = items.slice(from, from + size);
      if (from + size < items.length) siblings.push({ [listing.next]: [{ "#text": String(from + size) }] });
      return new XMLBuilder(XML).build(document);
    },
  };
}

/** moto pages DNS records itself, if it is told a size. */
export function capRestPage({ action }, url, cap) {
  if (action !== "route53:ListResourceRecordSets" || !cap || url.includes("maxitems=")) return url;
  return `${url}${url.includes("?") ? "&" : "?"}maxitems=${cap}`;
}
