// One OpenStack cloud in one folder, for as long as this process lives.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { startControlPlane } from "../kubernetes/control-plane.js";
import { logIn } from "./api.js";
import { OpenStackController } from "./cloud-controller.js";
import { raiseFlag } from "./flags.js";
import { OpenStackProxy } from "./proxy.js";
import { createTenant, grant } from "./seed.js";
import { chooseUrls, startServices } from "./services.js";

export async function startOpenStack({ dir: parent, tools, cloudsFile }) {
  const dir = join(parent, "openstack");
  const urls = await chooseUrls();
  const proxy = await new OpenStackProxy(urls).start();
  const stopServices = await startServices(dir, { urls, publicUrls: proxy.urls });
  const admin = await logIn(urls, "admin");
  const authUrl = `${proxy.urls.keystone}/v3`;
  const clouds = {};
  const clusters = [];

  function addToCloudsFile(cloud, username, project_name) {
    const domains = { user_domain_name: "Default", project_domain_name: "Default" };
    const auth = { auth_url: authUrl, username, password: username, project_name, ...domains };
    clouds[cloud] = { region_name: "RegionOne", identity_api_version: "3", auth };
    writeFileSync(`${cloudsFile}.new`, stringify({ clouds }));
    renameSync(`${cloudsFile}.new`, cloudsFile);
    return auth;
  }
  addToCloudsFile("admin", "admin", "admin");

  /** A member's clients for a new project. clouds.yaml gains NAME, and NAME-admin for an admin in that project. */
  async function addProject(name) {
    const id = await createTenant(admin, name);
    await grant(admin, id, admin.userId, ["admin"]);
    const member = await logIn(urls, name);
    const traffic = proxy.of(name);
    proxy.attribute(id, name);
    addToCloudsFile(`${name}-admin`, "admin", name);
    return {
      ...member,
      name,
      proxy: traffic,
      auth: addToCloudsFile(name, name, name),
      /** Has Keystone revoke every token that a login through the proxy has got so far. */
      async revokeTokens() {
        for (const token of traffic.tokens.splice(0)) {
          const headers = { "x-auth-token": admin.token, "x-subject-token": token };
          await fetch(`${urls.keystone}/v3/auth/tokens`, { method: "DELETE", headers });
          raiseFlag(dir, "revoked", token);
        }
      },
      async addApplicationCredential() {
        const fields = { name: crypto.randomUUID() };
        const credential = await member.keystone.post(`users/${member.userId}/application_credentials`, fields);
        proxy.attribute(credential.id, name);
        return credential;
      },
    };
  }

  /** A Kubernetes control plane that the project's servers can join. */
  async function addCluster(project, folder) {
    mkdirSync(folder);
    const { kubeconfig, api, stop } = await startControlPlane({ dir: folder, tools });
    const controller = new OpenStackController(api, project, proxy);
    const killController = () => controller.stop();
    const killApi = () => killController().then(stop);
    clusters.push({ kubeconfig, api, nodeBootstrap: controller.bootstrap, killController, killApi });
    return clusters.at(-1);
  }

  return {
    admin,
    authUrl,
    proxy,
    addProject,
    addCluster,
    /** Load balancers of this name stay in PENDING_CREATE or PENDING_DELETE until the result is called. */
    holdLoadBalancer: (name) => raiseFlag(dir, "held", name),
    /** Load balancers of this name end in ERROR, because their amphora does not boot. */
    breakLoadBalancer: (name) => raiseFlag(dir, "broken", name),
    async stop() {
      await stopServices();
      await Promise.all(clusters.map((cluster) => cluster.killApi()));
      proxy.stop();
    },
  };
}
