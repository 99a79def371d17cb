import { Failure, type FailureKind, messageOf } from "../../model/errors.js";
import { textAt, valueAt } from "../../model/values.js";

/** The SDK names a modelled error by its shape, and any other by its code. Network errors have only a `code`. */
const codeOf = (error: unknown) => textAt(error, "code") ?? (error instanceof Error ? error.name : "");

const KINDS: [FailureKind, RegExp][] = [
  ["in-use", /^(DependencyViolation|DeleteConflict|IncorrectState)|InUse/],
  [
    "forbidden",
    /^(UnauthorizedOperation|AccessDenied|OperationNotPermitted|AuthFailure|InvalidClientTokenId|ExpiredToken)/,
  ],
  ["transient", /Throttl|^(RequestLimitExceeded|TooManyRequests|RequestTimeout|TimeoutError|E[A-Z_]+$)/],
  // A DNS record has changed since it was listed, and the next listing decides anew.
  ["transient", /^(InvalidChangeBatch|PriorRequestNotComplete)/],
];

const isNotFound = (error: unknown): boolean => /NotFound|^NoSuch(Entity|HostedZone)/.test(codeOf(error));

export function toFailure(error: unknown, doing: string): Failure {
  if (error instanceof Failure) return error;
  const code = codeOf(error);
  const serverFault = Number(valueAt(error, "$metadata", "httpStatusCode")) >= 500;
  const kind = KINDS.find(([, pattern]) => pattern.test(code))?.[0] ?? (serverFault ? "transient" : "fatal");
  const detail = messageOf(error).split("\n")[0] ?? "";
  const message = `${doing}: ${detail.includes(code) ? detail : [code, detail].filter(Boolean).join(", ")}`;
  if (kind !== "forbidden") return new Failure(kind, message);
  if (code.startsWith("OperationNotPermitted"))
    return new Failure(kind, message, "If it is to go, turn off its deletion protection and run again.");
  const action = /^(UnauthorizedOperation|AccessDenied)/.test(code) && textAt(error, "action");
  return new Failure(
    kind,
    action ? `${message} (the credentials need ${action})` : message,
    "Run again with credentials that may do that.",
  );
}

export async function unlessGone<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
}
