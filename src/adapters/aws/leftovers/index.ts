import { classicLoadBalancer } from "./classic-load-balancer.js";
import type { LeftoverKind } from "./kind.js";
import { loadBalancer } from "./load-balancer.js";
import { securityGroup } from "./security-group.js";
import { targetGroup } from "./target-group.js";

export const LEFTOVER_KINDS: readonly LeftoverKind[] = [classicLoadBalancer, loadBalancer, targetGroup, securityGroup];
