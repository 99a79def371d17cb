// What would take a resource along if it were deleted.
import { groupBy, isDefined } from "../model/collections.js";
import { kindKey } from "../model/kinds/index.js";
import { type Resource, isKubernetesObject, property } from "../model/resource.js";
import { asList, textAt, valueAt } from "../model/values.js";
import type { State } from "./state.js";

export const isNamespace = ({ type }: Resource): boolean => kindKey(type) === "core/Namespace";

/** Inputs can carry a stray namespace on a cluster-wide object; the id does not. */
const namespaceOf = ({ cloudId }: Resource) => (cloudId?.includes("/") ? cloudId.split("/")[0] : undefined);

/** How other objects refer to this one as their container. */
function containerKeys(object: Resource, api: string): string[] {
  const uid = property(object, "metadata", "uid");
  const keys = uid ? [`owner ${uid}`] : [];
  if (isNamespace(object)) keys.push(`namespace ${api} ${object.cloudId}`);
  if (kindKey(object.type) === "apiextensions.k8s.io/CustomResourceDefinition") {
    keys.push(`kind ${api} ${property(object, "spec", "group")}/${property(object, "spec", "names", "kind")}`);
  }
  return keys;
}

function contentKeys(object: Resource, api: string): string[] {
  const owners = [object.inputs, object.outputs].flatMap((props) =>
    asList(valueAt(props, "metadata", "ownerReferences")),
  );
  return [
    `namespace ${api} ${namespaceOf(object) ?? ""}`,
    `kind ${api} ${kindKey(object.type)}`,
    ...owners.map((owner) => `owner ${textAt(owner, "uid")}`),
  ];
}

export function findContainers(state: State): (resource: Resource) => Resource[] {
  const keyed = state.resources
    .filter(isKubernetesObject)
    .flatMap((object) => containerKeys(object, state.apiOf(object)).map((key) => ({ key, object })));
  const containers = groupBy(keyed, ({ key }) => key);
  return (resource) => {
    const keys = isKubernetesObject(resource) ? contentKeys(resource, state.apiOf(resource)) : [];
    const inCluster = keys.flatMap((key) => containers.get(key) ?? []).map(({ object }) => object);
    return [state.get(resource.deletedWith), ...inCluster].filter(isDefined).filter((other) => other !== resource);
  };
}
