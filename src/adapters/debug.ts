// What the adapters are doing, for whoever asked. Each operation has its own listener, however deep the call.
import { AsyncLocalStorage } from "node:async_hooks";

interface Audience {
  readonly listener: (message: string) => void;
  readonly masks: ((text: string) => string)[];
}

const audiences = new AsyncLocalStorage<Audience>();

export const withDebug = <Result>(listener: Audience["listener"] | undefined, work: () => Result): Result =>
  listener ? audiences.run({ listener, masks: [] }, work) : work();

/** From now on, this operation's messages pass through the mask. */
export function maskDebug(mask: (text: string) => string): void {
  audiences.getStore()?.masks.push(mask);
}

/** Name the call and its result. Parameters, headers and replies may hold secrets. */
export function debug(message: string): void {
  const audience = audiences.getStore();
  audience?.listener(audience.masks.reduce((text, mask) => mask(text), message));
}
