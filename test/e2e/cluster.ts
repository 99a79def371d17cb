// Sets objects up in the sandbox's cluster, and asks about them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { deleteServiceLoadBalancer } from "../sandbox/aws/service-load-balancer.js";
import { controller, customKind, manifest } from "../sandbox/kubernetes/manifests.js";
import { StandIns } from "../sandbox/kubernetes/stand-ins.js";
import { waitFor } from "../sandbox/processes.js";

export const Policy = customKind("policy.open-cluster-management.io/v1", "ConfigurationPolicy");
export const POLICY_FINALIZER = "policy.open-cluster-management.io/delete-related-objects";
export const Application = customKind("argoproj.io/v1alpha1", "Application");
export const Bucket = customKind("s3.aws.example.io/v1", "Bucket", { categories: ["crossplane", "managed"] });

/** Open Cluster Management's controller, in a namespace that it also watches unless another is given. */
export const policyController = (namespace, watched = namespace) =>
  controller(`${namespace}/config-policy-controller`, "operator", {
    ...Policy.settings,
    FINALIZER: POLICY_FINALIZER,
    UNINSTALL: "policy.open-cluster-management.io/uninstalling",
    WATCH_NAMESPACE: watched,
  });

export const selfHealing = (path, manifests) =>
  Application(path, {
    spec: {
      destination: { server: "https://kubernetes.default.svc" },
      syncPolicy: { automated: { selfHeal: true } },
      manifests,
    },
  });

export const nameOf = ({ kind, metadata }) =>
  `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join("/")}`;

/** Runs the stand-in controllers in a cluster that has no machines in the cloud. */
export function runStandIns({ api, aws }) {
  const standIns = new StandIns(api, aws);
  after(() => standIns.stop());
}

export function useCluster({ api, aws, dir, kubeconfig }) {
  const until = (object, what, check) =>
    waitFor(`${nameOf(object)} ${what}`, async () => check(await api.get(object)), 180);
  return {
    until,
    /** In order. Gives the live objects. */
    async create(...objects) {
      const live = [];
      for (const object of objects.flat()) live.push(await api.apply(object));
      return live;
    },
    finalized: (...objects) =>
      Promise.all(objects.map((object) => until(object, "to get a finalizer", (live) => live?.metadata.finalizers))),
    /** The names of those that exist, and are not being deleted. */
    async alive(objects) {
      const live = await Promise.all(objects.map((object) => api.get(object)));
      return live.filter((each) => each && !each.metadata.deletionTimestamp).map(nameOf);
    },
    async volumeOf(claim) {
      const name = await until(claim, "to be bound", (live) => live?.status.phase === "Bound" && live.spec.volumeName);
      return api.get(manifest("v1", "PersistentVolume", name));
    },
    /** Gives the path of a kubeconfig with the token of a service account. */
    async kubeconfigFor(account, file = join(dir, "narrow-kubeconfig")) {
      const [namespace, name] = account.split("/");
      const { status } = await api.call("POST", `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, {
        spec: {},
      });
      writeFileSync(file, kubeconfig.replace(/token: \w+/, `token: ${status.token}`));
      return file;
    },
    /** As its controller would, which tries again while the group is in use. */
    deleteBalancer: (name) =>
      waitFor(`${name} to go`, () =>
        deleteServiceLoadBalancer(aws, name).then(
          () => true,
          () => false,
        ),
      ),
    disks: async () => (await aws.ec2.describeVolumes({})).Volumes.map(({ VolumeId }) => VolumeId),
  };
}
