// How every call to AWS is made: a few at a time, again after a pause if throttled, and named if it fails.
import type { EC2, EC2ClientConfig } from "@aws-sdk/client-ec2";
import pLimit from "p-limit";
import { valueAt } from "../../model/values.js";

const MOST_CALLS_AT_ONCE = 8;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5_000;
/** An endpoint that does not answer at all is more likely wrong than busy. */
const MOST_TRIES = { answered: 10, unanswered: 5 };

const afterTries = (tries: number) => ({
  getRetryCount: () => tries,
  getRetryDelay: () => Math.random() * Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS),
});

/** The SDK's own strategy has a budget for the whole client, and gives up at once when steady throttling has spent it. */
const retryStrategy: EC2ClientConfig["retryStrategy"] = {
  acquireInitialRetryToken: () => Promise.resolve(afterTries(0)),
  refreshRetryTokenForRetry(token, { errorType, error }) {
    const tries = token.getRetryCount() + 1;
    const most = valueAt(error, "$metadata", "httpStatusCode") ? MOST_TRIES.answered : MOST_TRIES.unanswered;
    const givesUp = errorType === "CLIENT_ERROR" || tries >= most;
    return givesUp ? Promise.reject(new Error("no further try")) : Promise.resolve(afterTries(tries));
  },
  recordSuccess() {},
};

export const TRANSPORT: Pick<EC2ClientConfig, "retryStrategy" | "requestHandler"> = {
  retryStrategy,
  requestHandler: { connectionTimeout: 5_000, requestTimeout: 30_000, throwOnRequestTimeout: true },
};

/** `service` is as IAM spells it. An error gets the `action` that failed. */
export function paced<Client extends { middlewareStack: object }>(service: string, client: Client): Client {
  const limit = pLimit(MOST_CALLS_AT_ONCE);
  // A call keeps its turn while it pauses, so throttling slows the whole client.
  (client.middlewareStack as EC2["middlewareStack"]).add(
    (next, { commandName = "" }) =>
      (args) =>
        limit(next, args).catch((error: Error) => {
          throw Object.assign(error, { action: `${service}:${commandName.replace(/Command$/, "")}` });
        }),
    { step: "initialize" },
  );
  return client;
}
