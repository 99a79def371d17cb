// The stacks of the layered example, which a sandbox gains only when they are asked for.
import { NODE_BOOTSTRAP } from "./cloud-controller.js";

/** From the bottom up. Each reads the outputs of the one before. */
export const LAYERS = ["layered-network", "layered-cluster", "layered-apps"];

export async function addLayers({ addStack, env, image, kubeconfig }) {
  const config = { "aws:region": env.AWS_REGION, "aws:skipMetadataApiCheck": "true" };
  const [network, cluster, apps] = LAYERS;
  await addStack(network, config);
  await addStack(cluster, { ...config, image, nodeBootstrap: NODE_BOOTSTRAP, kubeconfig });
  await addStack(apps, {});
}
