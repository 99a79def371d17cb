// Deletes a cluster's LoadBalancer Services, and waits until their controller has let them go.
import type { EndingCluster, Workload } from "../model/decision.js";
import { type Failure, asFailure } from "../model/errors.js";
import { count, duration, listOf, serviceName } from "../model/words.js";
import type { Run } from "./run.js";

/** With no Service gone for this long, the controller counts as dead. */
const STALL_MS = 120_000;
const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 3_000;

/** Gives false if Services remain, which then end with the cluster. */
export async function drain(run: Run, cluster: EndingCluster): Promise<boolean> {
  const { progress, clock, signal, timeoutMs, decision } = run;
  const api = run.apis.get(cluster.id)!;
  const waiting = new Set(cluster.workloads);
  const asked = new Set<Workload>();
  // The engine still has to drop a Service that the stack declares, and reports it then.
  const isUndeclared = ({ id }: Workload) => !decision.resources.has(id);
  for (const { id } of cluster.workloads.filter(isUndeclared)) progress.start(id);

  const deadline = clock.now() + timeoutMs;
  const patience = Math.min(STALL_MS, timeoutMs);
  let lastProgress = clock.now();
  let failure: Failure | undefined;
  for (let pause = FIRST_POLL_MS; !signal.aborted; pause = Math.min(pause * 1.2, SLOWEST_POLL_MS)) {
    failure = undefined;
    const note = (error: unknown) => void (failure = asFailure(error));
    const toAsk = [...waiting].filter((workload) => !asked.has(workload));
    await Promise.all(
      toAsk.map((workload) => api.deleteService(workload.service).then(() => asked.add(workload), note)),
    );
    const live = await api.loadBalancerServices().then((services) => new Set(services.map(({ uid }) => uid)), note);
    for (const workload of [...waiting].filter(({ service }) => live && !live.has(service.uid))) {
      waiting.delete(workload);
      lastProgress = clock.now();
      if (isUndeclared(workload)) progress.finish(workload.id);
    }
    if (waiting.size === 0) return true;
    if (clock.now() >= Math.min(deadline, lastProgress + patience)) break;
    await clock.sleep(pause, signal);
  }
  if (signal.aborted) return false;

  const names = listOf([...waiting].map(({ service }) => serviceName(service)));
  const cause = failure?.message ?? `no controller let go within ${duration(patience)}`;
  progress.warn(
    `Cluster ${cluster.memory.name} still has ${count(waiting.size, "Service")} (${names}): ${cause}. Its objects now end with it.`,
  );
  for (const { id } of [...waiting].filter(isUndeclared)) progress.strand(id);
  return false;
}
