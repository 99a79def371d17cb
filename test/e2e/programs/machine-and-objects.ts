// A cluster of one machine, with objects in it. One whose `marks` say `withMachine` has that as its `deletedWith`.
import network from "./network.js";
import objects from "./objects.js";

export default function program(settings) {
  const outputs = network(settings);
  const [deletedWith] = outputs.nodeId.resources();
  const marked = (object) => (object.marks?.withMachine ? { ...object, marks: { options: { deletedWith } } } : object);
  objects({ ...settings, objects: settings.objects.map(marked) });
  return outputs;
}
