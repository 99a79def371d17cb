import { setTimeout as sleep } from "node:timers/promises";

export interface Clock {
  now(): number;
  /** Ends early, without an error, when the signal fires. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  sleep: (ms, signal) => sleep(Math.max(0, ms), undefined, { signal }).catch(() => undefined),
};

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;

/** Growing pauses for each thing that is retried, until its time is up. */
export class Retries {
  private readonly tries = new Map<string, { deadline: number; pause: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** When to try again, or undefined once the time is up. The last try falls on the deadline. */
  next(id: string): number | undefined {
    const now = this.clock.now();
    const { deadline, pause } = this.tries.get(id) ?? { deadline: now + this.timeoutMs, pause: FIRST_PAUSE_MS };
    this.tries.set(id, { deadline, pause: Math.min(pause * 1.5, LONGEST_PAUSE_MS) });
    return now < deadline ? Math.min(now + pause, deadline) : undefined;
  }
}
