// Stand-in for pulumi-resource-openstack: the real Terraform OpenStack provider does the work.
import { serveProvider } from "./provider.js";
import { Bridge } from "./terraform/bridge.js";

serveProvider("openstack", (settings) => Bridge.start("openstack", process.env.SANDBOX_OPENSTACK_PROVIDER, settings));
