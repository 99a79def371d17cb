// Suspends Argo CD and Flux, and puts them back. The note on each object is all that a rerun needs.
import { asFailure } from "../../model/errors.js";
import { resumption, suspension } from "../../model/gitops.js";
import { type KubeObject, objectLabel } from "../../model/kube-object.js";
import type { SiteWork } from "../../model/site-work.js";
import type { Run } from "../run.js";
import { persistently } from "./patience.js";

function change(run: Run, site: SiteWork, object: KubeObject, patchFor: typeof suspension): Promise<void> {
  const api = run.apis.get(site.id)!;
  return persistently(run, async () => {
    const current = await api.get(object);
    const patch = current?.uid === object.uid && patchFor(current, site.stackKeys);
    if (patch) await api.patch(current, patch, { unchanged: true });
  });
}

/** One at a time, as a parent would undo the change to its child. */
export async function suspend(run: Run, site: SiteWork): Promise<void> {
  for (const object of site.suspend) {
    const failure = await change(run, site, object, suspension).then(() => undefined, asFailure);
    if (failure)
      run.progress.warn(`Cannot suspend ${objectLabel(object)}, so what it applies may come back: ${failure.message}.`);
    if (failure?.retryable || run.signal.aborted) return;
  }
}

export async function resume(run: Run, site: SiteWork): Promise<void> {
  const results = await Promise.allSettled(site.resume.map((object) => change(run, site, object, resumption)));
  for (const result of results) if (result.status === "rejected") throw result.reason;
}
