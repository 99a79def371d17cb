// A cluster of one machine, with Helm releases in it.
import network from "./network.js";
import objects from "./objects.js";

export default function program(settings) {
  objects({ ...settings, objects: [] });
  return network({ ...settings, machine: {} });
}
