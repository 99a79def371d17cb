// The clients of one provider in one region.
import { EC2 } from "@aws-sdk/client-ec2";
import type { EKS } from "@aws-sdk/client-eks";
import { ElasticLoadBalancing } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { IAM } from "@aws-sdk/client-iam";
import type { Route53 } from "@aws-sdk/client-route-53";
import pLimit from "p-limit";
import type { Place } from "../../model/facts.js";
import type { Props } from "../../model/values.js";
import type { Login } from "./login.js";
import { addressOf, regionOf } from "./settings.js";
import { type Stack, TRANSPORT, actionOf, watching } from "./transport.js";

const MOST_CALLS_AT_ONCE = 8;

export interface Session {
  readonly place: Place;
  readonly login: Login;
  readonly ec2: EC2;
  readonly elb: ElasticLoadBalancing;
  readonly elbv2: ElasticLoadBalancingV2;
  /** These are loaded on first use. */
  readonly iam: () => Promise<IAM>;
  readonly eks: () => Promise<EKS>;
  readonly route53: () => Promise<Route53>;
}

function lazily<Client>(load: () => Promise<Client>): () => Promise<Client> {
  let client: Promise<Client> | undefined;
  return () => (client ??= load());
}

export function openSession(inputs: Props, place: Place, login: Login): Session {
  const region = regionOf(inputs, place);
  const at = (...names: string[]) => ({
    ...addressOf(inputs, region, ...names),
    ...TRANSPORT,
    credentials: login.credentials,
  });

  /** `service` is as IAM spells it. An error gets the `action` that failed. */
  function paced<Client extends { middlewareStack: object }>(service: string, client: Client): Client {
    const [limit, stack] = [pLimit(MOST_CALLS_AT_ONCE), client.middlewareStack as Stack];
    stack.use(watching(service));
    // A call keeps its turn while it pauses, so throttling slows the whole client.
    stack.add(
      (next, context) => (args) =>
        limit(() => login.call(() => next(args))).catch((error: Error) => {
          throw Object.assign(error, { action: actionOf(service, context) });
        }),
      { step: "initialize" },
    );
    return client;
  }

  return {
    place: { provider: place.provider, ...(region && { region }) },
    login,
    ec2: paced("ec2", new EC2(at("ec2"))),
    elb: paced("elasticloadbalancing", new ElasticLoadBalancing(at("elb", "elasticloadbalancing"))),
    elbv2: paced("elasticloadbalancing", new ElasticLoadBalancingV2(at("elbv2", "elasticloadbalancingv2"))),
    iam: lazily(async () => paced("iam", new (await import("@aws-sdk/client-iam")).IAM(at("iam")))),
    eks: lazily(async () => paced("eks", new (await import("@aws-sdk/client-eks")).EKS(at("eks")))),
    route53: lazily(async () =>
      paced("route53", new (await import("@aws-sdk/client-route-53")).Route53(at("route53"))),
    ),
  };
}
