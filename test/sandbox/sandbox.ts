// One whole sandbox in one folder, for as long as this process lives.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { awsClients } from "./aws/clients.js";
import { AwsProxy } from "./aws/proxy.js";
import { CloudController } from "./cloud-controller.js";
import { createSettings, withSettings } from "./environment.js";
import { startControlPlane } from "./kubernetes/control-plane.js";
import { freePorts, startServer } from "./processes.js";
import { createProject } from "./project.js";
import { installTools } from "./tools.js";

async function startMoto({ dir, tools }) {
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  // Python is named because a script's first line cannot hold a long path.
  const args = [join(tools, "bin/moto_server"), "--host", "127.0.0.1", "--port", String(port)];
  const isReady = async () => (await fetch(`${url}/moto-api/`)).ok;
  const env = { AWS_EC2_METADATA_DISABLED: "true" };
  const stop = await startServer(join(tools, "bin/python"), args, { dir, env, isReady });
  const { Images } = await awsClients(url).ec2.describeImages({ Owners: ["amazon"] });
  return { url, stop, image: Images.find((image) => !image.Platform).ImageId };
}

export async function startSandbox(dir) {
  const tools = await installTools();
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const [moto, cluster] = await Promise.all([startMoto({ dir, tools }), startControlPlane({ dir, tools })]);
  const proxy = await new AwsProxy(moto.url).start();
  const aws = awsClients(proxy.url);
  const controller = new CloudController(cluster.api, aws, proxy);
  const settings = createSettings({ dir, tools, awsEndpoint: proxy.url });
  const env = withSettings(settings);
  const { kubeconfig, api } = cluster;
  const project = await createProject({ dir, env, image: moto.image, kubeconfig });

  async function killApi() {
    await controller.stop();
    await cluster.stop();
  }
  return {
    dir,
    project,
    settings,
    env,
    kubeconfig,
    image: moto.image,
    api,
    aws,
    proxy,
    killController: () => controller.stop(),
    killApi,
    async stop() {
      await killApi();
      proxy.stop();
      await moto.stop();
    },
  };
}
