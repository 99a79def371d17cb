// AWS clients that log in as a provider of the state does: its own settings first, then the environment.
import { EC2 } from "@aws-sdk/client-ec2";
import type { EKS } from "@aws-sdk/client-eks";
import { ElasticLoadBalancing } from "@aws-sdk/client-elastic-load-balancing";
import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { IAM } from "@aws-sdk/client-iam";
import type { Route53 } from "@aws-sdk/client-route-53";
import { STS } from "@aws-sdk/client-sts";
import {
  fromEnv,
  fromNodeProviderChain,
  fromTemporaryCredentials,
  fromTokenFile,
  fromWebToken,
} from "@aws-sdk/credential-providers";
import type { Place } from "../../model/facts.js";
import { type Props, asList, textAt } from "../../model/values.js";
import { TRANSPORT, paced } from "./transport.js";

const SESSION_NAME = "cluster-teardown";

export interface Session {
  readonly place: Place;
  readonly ec2: EC2;
  readonly elb: ElasticLoadBalancing;
  readonly elbv2: ElasticLoadBalancingV2;
  /** These are loaded on first use. */
  readonly iam: () => Promise<IAM>;
  readonly eks: () => Promise<EKS>;
  readonly route53: () => Promise<Route53>;
  /** Absent where the provider was told not to ask STS. */
  readonly sts?: STS;
}

/** A provider's settings hold anything but a string as JSON text. */
function setting(inputs: Props, name: string): unknown {
  const value = inputs[name];
  return typeof value === "string" && /^([[{]|true$|false$)/.test(value) ? JSON.parse(value) : value;
}

const firstText = (value: unknown) => asList(value).find((item) => typeof item === "string");

function endpointOf(inputs: Props, ...names: string[]): string | undefined {
  const overrides = asList(setting(inputs, "endpoints"));
  return names.flatMap((name) => overrides.map((override) => textAt(override, name))).find(Boolean);
}

function credentialsOf(inputs: Props, region: string | undefined) {
  const clientConfig = { region, endpoint: endpointOf(inputs, "sts"), ...TRANSPORT };
  const [accessKeyId, secretAccessKey, profile] = ["accessKey", "secretKey", "profile"].map((name) =>
    textAt(inputs, name),
  );
  const web = asList(setting(inputs, "assumeRoleWithWebIdentity"))[0];

  function base() {
    const [roleArn, webIdentityToken] = [textAt(web, "roleArn"), textAt(web, "webIdentityToken")];
    const role = { roleSessionName: textAt(web, "sessionName") ?? SESSION_NAME, clientConfig };
    if (roleArn && webIdentityToken) return fromWebToken({ ...role, roleArn, webIdentityToken });
    if (roleArn) return fromTokenFile({ ...role, roleArn, webIdentityTokenFile: textAt(web, "webIdentityTokenFile") });
    if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken: textAt(inputs, "token") };
    // For the provider, keys in the environment win over AWS_PROFILE. For this SDK it is the other way round.
    if (!profile && process.env.AWS_ACCESS_KEY_ID && process.env.AWS_SECRET_ACCESS_KEY) return fromEnv();
    const [filepath, configFilepath] = ["sharedCredentialsFiles", "sharedConfigFiles"].map((name) =>
      firstText(setting(inputs, name)),
    );
    return fromNodeProviderChain({ profile, filepath, configFilepath, clientConfig });
  }

  const roles = [...asList(setting(inputs, "assumeRole")), ...asList(setting(inputs, "assumeRoles"))];
  return roles.reduce<ReturnType<typeof base>>((masterCredentials, role) => {
    const RoleArn = textAt(role, "roleArn");
    const params = {
      RoleArn,
      RoleSessionName: textAt(role, "sessionName") ?? SESSION_NAME,
      ExternalId: textAt(role, "externalId"),
    };
    return RoleArn ? fromTemporaryCredentials({ masterCredentials, params, clientConfig }) : masterCredentials;
  }, base());
}

export const regionOf = (inputs: Props, place: Place): string | undefined =>
  place.region ?? textAt(inputs, "region") ?? (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined);

function lazily<Client>(load: () => Promise<Client>): () => Promise<Client> {
  let client: Promise<Client> | undefined;
  return () => (client ??= load());
}

export function openSession(inputs: Props, place: Place): Session {
  const region = regionOf(inputs, place);
  const common = {
    region,
    profile: textAt(inputs, "profile"),
    credentials: credentialsOf(inputs, region),
    ...TRANSPORT,
  };
  const at = (...names: string[]) => ({ ...common, endpoint: endpointOf(inputs, ...names) });
  const skipsSts = ["skipCredentialsValidation", "skipRequestingAccountId"].every(
    (name) => setting(inputs, name) === true,
  );
  return {
    place: { provider: place.provider, ...(region && { region }) },
    ec2: paced("ec2", new EC2(at("ec2"))),
    elb: paced("elasticloadbalancing", new ElasticLoadBalancing(at("elb", "elasticloadbalancing"))),
    elbv2: paced("elasticloadbalancing", new ElasticLoadBalancingV2(at("elbv2", "elasticloadbalancingv2"))),
    iam: lazily(async () => paced("iam", new (await import("@aws-sdk/client-iam")).IAM(at("iam")))),
    eks: lazily(async () => paced("eks", new (await import("@aws-sdk/client-eks")).EKS(at("eks")))),
    route53: lazily(async () =>
      paced("route53", new (await import("@aws-sdk/client-route-53")).Route53(at("route53"))),
    ),
    sts: skipsSts ? undefined : new STS(at("sts")),
  };
}
