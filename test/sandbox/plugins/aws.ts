// Stand-in for pulumi-resource-aws: the real Terraform AWS provider does the work.
import { serveProvider } from "./provider.js";
import { Bridge } from "./terraform/bridge.js";

serveProvider("aws", (settings) => Bridge.start("aws", process.env.SANDBOX_TOOLS, settings));
