// Where a state's entries live in their cloud.
import { isDefined } from "./collections.js";
import type { CloudObject, Place } from "./facts.js";
import { roleOf } from "./kinds/index.js";
import { type Resource, isBookkeeping, property } from "./resource.js";

export const isAws = (resource: Resource): boolean => !isBookkeeping(resource) && resource.type.startsWith("aws:");

export function placeOf(resource: Resource): Place | undefined {
  if (!isAws(resource) || !resource.provider) return undefined;
  // Before provider version 7, `region` could be another region that the resource merely refers to.
  const region = property(resource, "arn")?.split(":")[3] || property(resource, "region");
  return { provider: resource.provider, ...(region && { region }) };
}

export function uniquePlaces(places: readonly (Place | undefined)[]): Place[] {
  return [...new Map(places.filter(isDefined).map((place) => [`${place.provider} ${place.region}`, place])).values()];
}

export function cloudObjectOf(resource: Resource): CloudObject | undefined {
  const { id, type, name, cloudId } = resource;
  const place = placeOf(resource);
  return place && cloudId ? { id, type, name, cloudId, place } : undefined;
}

/** The private network that the entry is, or sits on. */
export function networkOf(resource: Resource): string | undefined {
  if (roleOf(resource) === "network") return resource.cloudId;
  return property(resource, "vpcId") ?? property(resource, "vpcConfig", "vpcId");
}
