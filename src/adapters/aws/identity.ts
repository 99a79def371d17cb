import { isDefined, unique } from "../../model/collections.js";
import { Refusal } from "../../model/errors.js";
import type { Resource } from "../../model/resource.js";
import { textAt } from "../../model/values.js";
import { listOf } from "../../model/words.js";
import { toFailure } from "./errors.js";
import { accountOf } from "./in-state.js";
import type { Session } from "./session.js";

const CHECK_ACCESS = "Check the network, the endpoint and the credentials.";
const RENEW_KEYS =
  "The state holds this provider's keys, and the engine would use them too. " +
  "Give the provider fresh ones for the same account, or none, with `pulumi up`, and run again.";

/** In another account everything looks already gone, and the engine would drop it all from the state. */
export async function checkAccount(
  { sts, ec2 }: Session,
  provider: Resource | undefined,
  resources: readonly Resource[],
): Promise<void> {
  let account: string | undefined;
  try {
    account = sts ? (await sts.getCallerIdentity({})).Account : void (await ec2.describeAvailabilityZones({}));
  } catch (error) {
    const { message, kind } = toFailure(error, `Cannot reach AWS as provider ${provider?.name}`);
    // Without STS, a refusal still shows that AWS answers.
    if (message.includes("UnauthorizedOperation")) return;
    const hasStaleKeys = kind === "forbidden" && textAt(provider?.inputs, "accessKey");
    throw new Refusal(`${message}. ${hasStaleKeys ? RENEW_KEYS : CHECK_ACCESS}`);
  }
  const own = resources.filter(({ external }) => !external);
  const accounts = unique(own.map(accountOf).filter(isDefined));
  if (account && accounts.length > 0 && !accounts.includes(account)) {
    throw new Refusal(
      `The AWS credentials are for account ${account}, but the stack's resources are in ${listOf(accounts)}.`,
    );
  }
}
