// Stand-in for the AWS cloud controller and the kubelets. It runs "on" the cluster's machines: with none left,
// it does nothing, and finalizers and load balancers stay where they are.
import { setTimeout as sleep } from "node:timers/promises";
import { filter } from "./aws/clients.js";
import { createServiceLoadBalancer, deleteServiceLoadBalancer, loadBalancerName } from "./aws/service-load-balancer.js";
import { StandIns } from "./kubernetes/stand-ins.js";

const FINALIZER = "service.kubernetes.io/load-balancer-cleanup";
/** An instance that starts with this user data joins the sandbox's cluster. */
export const NODE_BOOTSTRAP = "#!/bin/sh\n# joins the sandbox's cluster\n";

const CLUSTER_TAG = "kubernetes.io/cluster/";
const RETRY_MS = 1000;

export class CloudController {
  private machines = [];
  private machinesChanged = true;
  private stopped = false;
  private working = new Map();
  private loop;
  /** The controllers that run as Deployments on these machines. */
  private standIns;

  constructor(
    private api,
    private aws,
    proxy,
  ) {
    proxy.on("ec2:RunInstances", () => (this.machinesChanged = true));
    proxy.on("ec2:TerminateInstances", ({ list }) => {
      this.machines = this.machines.filter(({ InstanceId }) => !list("InstanceId").includes(InstanceId));
    });
    this.standIns = new StandIns(api, aws, () => this.machines.length > 0);
    this.loop = this.run();
  }

  async stop() {
    this.stopped = true;
    await Promise.all([this.loop, this.standIns.stop()]);
    await Promise.all(this.working.values());
  }

  private async run() {
    while (!this.stopped) {
      await this.pass().catch((error) => console.error(`cloud controller: ${error.message}`));
      await sleep(250);
    }
  }

  private async pass() {
    if (this.machinesChanged) await this.joinMachines();
    if (this.machines.length === 0) return;
    for (const service of await this.api.services()) {
      const { uid } = service.metadata;
      if (this.working.has(uid)) continue;
      const work = this.reconcile(service).catch(() => sleep(RETRY_MS));
      this.working.set(
        uid,
        work.finally(() => this.working.delete(uid)),
      );
    }
  }

  private async joinMachines() {
    this.machinesChanged = false;
    const { Reservations } = await this.aws.ec2.describeInstances(filter("instance-state-name", "pending", "running"));
    const joined = [];
    for (const instance of Reservations.flatMap((reservation) => reservation.Instances)) {
      const { InstanceId, Placement } = instance;
      const { UserData } = await this.aws.ec2.describeInstanceAttribute({ InstanceId, Attribute: "userData" });
      if (Buffer.from(UserData?.Value ?? "", "base64").toString() !== NODE_BOOTSTRAP) continue;
      const spec = { providerID: `aws:///${Placement.AvailabilityZone}/${InstanceId}` };
      const node = await this.api.apply({ apiVersion: "v1", kind: "Node", metadata: { name: InstanceId }, spec });
      await this.api.patch(node, { status: { conditions: [{ type: "Ready", status: "True" }] } }, "/status");
      joined.push(instance);
    }
    this.machines = joined;
  }

  private async reconcile(service) {
    const { uid, namespace, name, finalizers = [], deletionTimestamp } = service.metadata;
    const wanted = service.spec.type === "LoadBalancer" && !service.spec.loadBalancerClass && !deletionTimestamp;
    const setFinalizers = (list) => this.api.patch(service, { metadata: { uid, finalizers: list } });
    if (!wanted && finalizers.includes(FINALIZER)) {
      await deleteServiceLoadBalancer(this.aws, loadBalancerName(uid));
      await setFinalizers(finalizers.filter((each) => each !== FINALIZER));
    } else if (wanted && !finalizers.includes(FINALIZER)) {
      await setFinalizers([...finalizers, FINALIZER]);
    } else if (wanted && !service.status.loadBalancer.ingress) {
      const nodes = this.machines;
      const { hostname } = await createServiceLoadBalancer(this.aws, {
        name: loadBalancerName(uid),
        service: `${namespace}/${name}`,
        // The real controller also reads the cluster's name from its own instance's tags.
        cluster: nodes[0].Tags.find(({ Key }) => Key.startsWith(CLUSTER_TAG)).Key.slice(CLUSTER_TAG.length),
        vpcId: nodes[0].VpcId,
        subnets: [...new Set(nodes.map((node) => node.SubnetId))],
        nodes,
      });
      await this.api.patch(service, { status: { loadBalancer: { ingress: [{ hostname }] } } }, "/status");
    }
  }
}
