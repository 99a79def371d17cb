// npm run sandbox -- COMMAND
import { NOT_RUNNING, findSandbox, startInBackground, tell } from "./background.js";
import { leadsElsewhere, shellQuote } from "./environment.js";
import { SandboxError, main } from "./processes.js";
import { installNodes, installTools } from "./tools.js";

const USAGE = `Usage: npm run sandbox -- COMMAND

  start            install the tools if need be, and start the sandbox in the background
  stop             stop it, and discard its cloud, cluster and stacks
  status           say whether it runs
  env              print shell commands that point pulumi, aws and kubectl at it
  kill-controller  stop the cloud controller, to try a teardown without it
  kill-api         stop the Kubernetes API server too
  install          only install the tools, other versions of Node.js, and OpenStack where it can run`;

async function running() {
  const sandbox = await findSandbox();
  if (!sandbox) throw new SandboxError(NOT_RUNNING);
  return sandbox;
}

async function order(command, done) {
  if (!(await tell(await running(), command))) throw new SandboxError(`The sandbox did not carry out "${command}".`);
  console.log(done);
}

const announce = ({ settings }) =>
  console.log(`The sandbox is running. Its AWS endpoint is ${settings.AWS_ENDPOINT_URL}`);

const COMMANDS = {
  start: async () => announce((await findSandbox()) ?? (await startInBackground())),
  stop: async () =>
    (await findSandbox()) ? order("stop", "The sandbox is stopped.") : console.log("The sandbox is not running."),
  status: async () => announce(await running()),
  async env() {
    const { PATH, ...settings } = (await running()).settings;
    for (const name of Object.keys(process.env).filter(leadsElsewhere)) console.log(`unset ${shellQuote(name)}`);
    for (const [name, value] of Object.entries(settings)) console.log(`export ${name}=${shellQuote(value)}`);
    console.log(`export PATH=${shellQuote(PATH)}:"$PATH"`);
  },
  "kill-controller": () => order("kill-controller", "The cloud controller is dead."),
  "kill-api": () => order("kill-api", "The Kubernetes API server is dead."),
  async install() {
    const { whyNoOpenStack } = await import("./openstack/packages.js");
    const { installOpenStack } = await import("./openstack/services.js");
    await Promise.all([installTools(), whyNoOpenStack() ? undefined : installOpenStack()]);
    await installNodes();
  },
};

await main(() => {
  const [command, ...rest] = process.argv.slice(2);
  if (command === "--help") return console.log(USAGE);
  if (!Object.hasOwn(COMMANDS, command) || rest.length > 0) throw new SandboxError(USAGE);
  return COMMANDS[command]();
});
