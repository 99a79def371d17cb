import { PolicyPack, type ResourceValidationArgs } from "@pulumi/policy";
import { CLUSTER_KEY, DEFAULT_CLUSTER_NAME, marksKeep } from "../src/model/marks.js";
import { tagsOf } from "../src/model/resource.js";

const marksOn = ({ type, props }: ResourceValidationArgs) => tagsOf({ type, custom: true, inputs: props, outputs: {} });

new PolicyPack("cluster-teardown", {
  enforcementLevel: "mandatory",
  policies: [
    {
      name: "kept-is-protected",
      description: "What is marked to stay is also safe from a plain `pulumi destroy`.",
      validateResource(resource, report) {
        if (!marksKeep(marksOn(resource)) || resource.opts.protect) return;
        report("It is marked to stay but is not protected. Mark it with protect() or externallyManaged().");
      },
    },
    {
      name: "cluster-has-own-name",
      description: "A cluster's leftovers can be told from its neighbours'.",
      validateResource(resource, report) {
        if (marksOn(resource)[CLUSTER_KEY] !== DEFAULT_CLUSTER_NAME) return;
        report(`Every unnamed cluster is called "${DEFAULT_CLUSTER_NAME}". Give this one a name of its own.`);
      },
    },
  ],
});
