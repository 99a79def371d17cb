// The policy rules. The pack gives them a preview, and `check` gives them a state.
import { compareText } from "../../model/collections.js";
import { inStacks } from "../../model/config.js";
import { subjectOf } from "../../model/plan.js";
import type { CheckResult, Exemption, Finding, Level, RuleSettings } from "../../model/policy.js";
import { Selector } from "../../model/selector.js";
import { bastionGroupHasBastion } from "./bastion-group-has-bastion.js";
import type { Check, Fault } from "./rule.js";
import { clusterHasOwnName } from "./cluster-has-own-name.js";
import { customResourceDependsOnOperator } from "./custom-resource-depends-on-operator.js";
import { dataStatesItsFate } from "./data-states-its-fate.js";
import { importIsStated } from "./import-is-stated.js";
import { keptIsProtected } from "./kept-is-protected.js";
import { loadBalancerDependsOnController } from "./load-balancer-depends-on-controller.js";
import { ownedHasClusterTag } from "./owned-has-cluster-tag.js";
import { ownerIsInSameNamespace } from "./owner-is-in-same-namespace.js";
import { ownershipIsStated, stackHasMarks } from "./ownership.js";
import { protectedNeedsNothingOwned } from "./protected-needs-nothing-owned.js";
import type { Scene } from "./scene.js";
import { copiedSecretHasSoftOwner, softOwnerIsComplete } from "./soft-owners.js";
import { storageClassKeepsDisks } from "./storage-class-keeps-disks.js";

export type { Check } from "./rule.js";
export { type Scene, sceneOf } from "./scene.js";

export const CHECKS: readonly Check[] = [
  ownershipIsStated,
  stackHasMarks,
  keptIsProtected,
  importIsStated,
  protectedNeedsNothingOwned,
  dataStatesItsFate,
  storageClassKeepsDisks,
  clusterHasOwnName,
  ownedHasClusterTag,
  loadBalancerDependsOnController,
  customResourceDependsOnOperator,
  copiedSecretHasSoftOwner,
  softOwnerIsComplete,
  ownerIsInSameNamespace,
  bastionGroupHasBastion,
];

export const levelOf = (check: Check, settings?: RuleSettings): Level => settings?.level ?? check.level ?? "mandatory";

/** Each with the exemption that covers it, if one does. */
export function faultsOf(
  check: Check,
  scene: Scene,
  exempt: readonly Exemption[] = [],
): (Fault & { exemption?: Exemption })[] {
  const { state } = scene;
  const covered = exempt.map(({ select, stack }) => {
    const selector = new Selector(select);
    return state.families(state.resources.filter(inStacks(stack)).filter((each) => selector.matches(each)));
  });
  return check
    .find(scene)
    .sort((a, b) => compareText(a.resource.id, b.resource.id))
    .map((fault) => ({ ...fault, exemption: exempt.find((_, index) => covered[index]!.has(fault.resource)) }));
}

export function runChecks(scene: Scene, policies: Readonly<Record<string, RuleSettings>>): CheckResult {
  const all = CHECKS.flatMap((check) => {
    const level = levelOf(check, policies[check.name]);
    if (level === "disabled") return [];
    return faultsOf(check, scene, policies[check.name]?.exempt).map(({ resource, exemption, ...fault }) => {
      const { urn, stack } = resource;
      const finding: Finding = { rule: check.name, level, ...subjectOf(resource), urn, stack, ...fault };
      return { finding, exemption };
    });
  });
  const findings = all.filter(({ exemption }) => !exemption).map(({ finding }) => finding);
  return {
    formatVersion: 1,
    stacks: scene.facts.stacks,
    passed: findings.every(({ level }) => level !== "mandatory"),
    findings,
    exempted: all.flatMap(({ finding, exemption }) => (exemption ? { ...finding, reason: exemption.reason } : [])),
    warnings: [...scene.facts.warnings, ...scene.marks.warnings],
  };
}
