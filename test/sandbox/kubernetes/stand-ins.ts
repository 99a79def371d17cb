// Stand-ins for the controllers that a cluster runs as Deployments. There is no kubelet, so this runs them: each for as
// long as its Deployment and its service account exist, and with no more rights than that account has.
import { setTimeout as sleep } from "node:timers/promises";
import * as controllers from "./controllers.js";
import { provisioner } from "./provisioner.js";

/** The label whose value names a Deployment's stand-in. Its container's variables are the settings. */
export const STAND_IN = "example.com/stand-in";

const BEHAVIOURS = { ...controllers, provisioner };
const PAUSE_MS = 400;

/** What the stand-ins of this process have done that leaves no trace in the cluster. */
export const log = [];

export class StandIns {
  private stopped = false;
  private loop;

  constructor(
    private api,
    private aws = undefined,
    private hasMachines = () => true,
  ) {
    this.loop = this.run();
  }

  async stop() {
    this.stopped = true;
    await this.loop;
  }

  private async run() {
    while (!this.stopped) {
      const path = `/apis/apps/v1/deployments?labelSelector=${STAND_IN}`;
      const listed = this.hasMachines() ? await this.api.call("GET", path).catch(() => undefined) : undefined;
      // A controller that fails tries again, as the real ones do.
      await Promise.allSettled((listed?.items ?? []).map((deployment) => this.pass(deployment)));
      await sleep(PAUSE_MS);
    }
  }

  private async pass({ metadata, spec }) {
    const { serviceAccountName: name, containers } = spec.template.spec;
    const { namespace, labels, annotations = {}, deletionTimestamp } = metadata;
    if (deletionTimestamp || spec.replicas === 0) return;
    if (!(await this.api.get({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } }))) return;
    const settings = Object.fromEntries((containers[0].env ?? []).map((variable) => [variable.name, variable.value]));
    const api = this.api.as(`system:serviceaccount:${namespace}:${name}`);
    await BEHAVIOURS[labels[STAND_IN]]({ api, aws: this.aws, log, settings, annotations });
  }
}
