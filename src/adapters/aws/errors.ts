import { Failure, type FailureKind, messageOf } from "../../model/errors.js";
import { textAt, valueAt } from "../../model/values.js";

/** The SDK names a modelled error by its shape, and any other by its code. Network errors have only a `code`. */
const codeOf = (error: unknown) => textAt(error, "code") ?? (error instanceof Error ? error.name : "");

const KINDS: [FailureKind, RegExp][] = [
  ["in-use", /^(DependencyViolation|DeleteConflict)|InUse/],
  [
    "forbidden",
    /^(UnauthorizedOperation|AccessDenied|OperationNotPermitted|AuthFailure|InvalidClientTokenId|ExpiredToken)/,
  ],
  ["transient", /Throttl|^(RequestLimitExceeded|TooManyRequests|RequestTimeout|TimeoutError|E[A-Z_]+$)/],
];

const isNotFound = (error: unknown): boolean => /NotFound|^NoSuchEntity/.test(codeOf(error));

export function toFailure(error: unknown, doing: string): Failure {
  if (error instanceof Failure) return error;
  const code = codeOf(error);
  const serverFault = Number(valueAt(error, "$metadata", "httpStatusCode")) >= 500;
  const kind = KINDS.find(([, pattern]) => pattern.test(code))?.[0] ?? (serverFault ? "transient" : "fatal");
  const detail = messageOf(error).split("\n")[0] ?? "";
  const message = `${doing}: ${detail.includes(code) ? detail : [code, detail].filter(Boolean).join(", ")}`;
  return new Failure(kind, message, kind === "forbidden" ? "Run again with credentials that may do that." : undefined);
}

export async function unlessGone<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
}
