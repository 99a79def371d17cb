import { groupBy } from "../../model/collections.js";
import { inStacks } from "../../model/config.js";
import { kindKey } from "../../model/kinds/index.js";
import { type Resource, isKubernetesObject, property } from "../../model/resource.js";
import { textsIn } from "../../model/values.js";
import type { Check } from "./rule.js";
import { bundleOf, namesOf, unlessWaitingFor, workloadsIn } from "./controllers.js";
import type { Scene } from "./scene.js";

const DEFINITION = "apiextensions.k8s.io/CustomResourceDefinition";

/** Groups whose names do not give their operator away. */
const OPERATORS: [group: RegExp, names: RegExp][] = [
  [/^elbv2\.k8s\.aws$/, /load-?balancer-controller/],
  [/\.k8s\.elastic\.co$/, /(eck|elastic)-operator/],
  [/^monitoring\.coreos\.com$/, /prometheus-(operator|stack)/],
  [/^argoproj\.io$/, /argo/],
  [/\.fluxcd\.io$/, /flux|(source|kustomize|helm)-controller/],
];

/** Kubernetes's own groups have no dot or end in k8s.io. `helm.sh` is Pulumi's name for a release. */
const isCustomGroup = (group: string) => group.includes(".") && !/\.k8s\.io$|^helm\.sh$/.test(group);

/** The surest sign that finds any workload decides. */
function operatorsOf(kind: string, workloads: readonly Resource[], scene: Scene): Resource[] {
  const group = kind.split("/")[0]!;
  const definition = scene.managed.find(
    (each) =>
      kindKey(each.type) === DEFINITION &&
      `${property(each, "spec", "group")}/${property(each, "spec", "names", "kind")}` === kind,
  );
  if (!definition && !isCustomGroup(group)) return [];
  const declared = (scene.facts.operators ?? []).filter(({ waitFor }) => waitFor.includes(kind));
  // `cert-manager` in acme.cert-manager.io, and `karpenter` in karpenter.k8s.aws.
  const project =
    group
      .split(".")
      .slice(0, -1)
      .findLast((part) => !/^(x-)?k8s$/.test(part)) ?? group;
  const known = OPERATORS.find(([pattern]) => pattern.test(group))?.[1];
  const bundle = definition && bundleOf(definition, scene);
  const signs: ((workload: Resource) => boolean | undefined)[] = [
    (each) => declared.some(({ deployment, stack }) => each.cloudId === deployment && inStacks(stack)(each)),
    (each) => textsIn(each.outputs.resourceNames).some((name) => name.endsWith(`.${group}`)),
    (each) => bundle && bundle === bundleOf(each, scene),
    (each) => (known ? known.test(namesOf(each)) : `-${namesOf(each).replace(/\W/g, "-")}-`.includes(`-${project}-`)),
    (each) =>
      definition && /operator|controller-manager/.test(namesOf(each)) && !/cloud-controller/.test(namesOf(each)),
  ];
  return signs.map((sign) => workloads.filter(sign)).find((found) => found.length > 0) ?? [];
}

export const customResourceDependsOnOperator: Check = {
  name: "custom-resource-depends-on-operator",
  description: "A custom resource is deleted while its operator can still clean up and lift its finalizer.",
  find(scene) {
    const workloads = workloadsIn(scene);
    const harm = "and then nothing cleans up after it or lifts its finalizers";
    return [...groupBy(scene.managed.filter(isKubernetesObject), ({ type }) => kindKey(type))].flatMap(
      ([kind, objects]) => {
        const operators = operatorsOf(kind, workloads, scene);
        return objects.flatMap((object) => unlessWaitingFor(operators, object, harm, scene));
      },
    );
  },
};
