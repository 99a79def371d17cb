import { Refusal, messageOf } from "../../model/errors.js";
import type { Tags } from "../../model/marks.js";
import type { PulumiStack } from "./stack.js";

/** A backend that cannot hold tags has none. Any other failure leaves them unknown. */
export async function readStackTags({ cli, name }: PulumiStack): Promise<Tags> {
  try {
    return (JSON.parse(await cli.run(["stack", "tag", "ls", "--json", `--stack=${name}`])) as Tags | null) ?? {};
  } catch (error) {
    if (messageOf(error).includes("does not support stack tags")) return {};
    throw new Refusal(`Cannot read the tags of stack ${name}, which guards.neverDestroy asks for: ${messageOf(error)}`);
  }
}
