import { asFailure } from "../../model/errors.js";
import type { Run } from "../run.js";
import { Retries } from "../time.js";

/** With no sign of life for this long, a controller or an API counts as dead. */
const STALL_MS = 120_000;

export const patienceOf = ({ timeoutMs }: Pick<Run, "timeoutMs">): number => Math.min(STALL_MS, timeoutMs);

/** Tries again for as long as the failure may pass. */
export async function persistently<Result>(
  run: Pick<Run, "clock" | "signal" | "timeoutMs">,
  act: () => Promise<Result>,
): Promise<Result> {
  const { clock, signal } = run;
  const retries = new Retries(clock, patienceOf(run));
  for (;;) {
    try {
      return await act();
    } catch (error) {
      const retryAt = asFailure(error).retryable && !signal.aborted ? retries.next("") : undefined;
      if (retryAt === undefined) throw error;
      await clock.sleep(retryAt - clock.now(), signal);
    }
  }
}
