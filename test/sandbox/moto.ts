// moto, behind the proxy that stands in for what it lacks.
import { join } from "node:path";
import { awsClients } from "./aws/clients.js";
import { AwsProxy } from "./aws/proxy.js";
import { freePorts, startServer } from "./processes.js";

export async function startAws({ dir, tools }) {
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  // Python is named because a script's first line cannot hold a long path.
  const args = [join(tools, "bin/moto_server"), "--host", "127.0.0.1", "--port", String(port)];
  const isReady = async () => (await fetch(`${url}/moto-api/`)).ok;
  const env = { AWS_EC2_METADATA_DISABLED: "true", MOTO_IAM_LOAD_MANAGED_POLICIES: "true" };
  const stopMoto = await startServer(join(tools, "bin/python"), args, { dir, env, isReady });
  const { Images } = await awsClients(url).ec2.describeImages({ Owners: ["amazon"] });
  const proxy = await new AwsProxy(url).start();
  return {
    endpoint: proxy.url,
    proxy,
    clients: awsClients(proxy.url),
    image: Images.find((image) => !image.Platform).ImageId,
    async stop() {
      proxy.stop();
      await stopMoto();
    },
  };
}
