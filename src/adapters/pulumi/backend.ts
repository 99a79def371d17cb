// The stacks of one backend, in whichever project they are.
import { parse as parsePath, resolve } from "node:path";
import { Refusal, messageOf } from "../../model/errors.js";
import { projectIn } from "../../model/stack-names.js";
import { projectAround } from "../config/file.js";
import { PulumiCli } from "./cli.js";
import { type Project, declaredBy } from "./project.js";

export interface ListedStack {
  readonly name: string;
  /** Absent while an update runs, and for a stack that was never deployed. */
  readonly lastUpdate?: string;
  readonly resourceCount?: number;
}

const cannot = (what: string) => (error: unknown) => Promise.reject(new Refusal(`Cannot ${what}: ${messageOf(error)}`));

export class Backend {
  private locating?: Promise<string>;
  private readonly listings = new Map<boolean, Promise<ListedStack[]>>();

  private constructor(
    private readonly cli: PulumiCli,
    readonly own: Project,
    readonly declared: readonly Project[],
  ) {}

  static async open(own: Project): Promise<Backend> {
    const [declared, cli] = await Promise.all([declaredBy(own), PulumiCli.open(own.dir)]);
    return new Backend(cli, own, declared);
  }

  url(): Promise<string> {
    return (this.locating ??= this.cli.backendUrl());
  }

  /** Undefined if the stack's project is neither the caller's nor declared. */
  projectOf(stack: string): Project | undefined {
    const name = projectIn(stack) ?? this.own.name;
    return (
      [this.own, ...this.declared].find((project) => project.name === name) ?? (this.own.name ? undefined : this.own)
    );
  }

  cliFor(stack: string): Promise<PulumiCli> {
    return this.cliIn(this.projectOf(stack));
  }

  /** The caller's project's stacks as `pulumi stack ls` names them, or every stack by its fully qualified name. */
  list(all: boolean): Promise<ListedStack[]> {
    const listing = async () => {
      const cli = await this.cliIn(all ? undefined : this.own);
      return JSON.parse(await cli.run(["stack", "ls", "--json", ...(all ? ["--all"] : [])])) as ListedStack[];
    };
    if (!this.listings.has(all)) this.listings.set(all, listing().catch(cannot("list the stacks")));
    return this.listings.get(all)!;
  }

  /** In one project's folder, the CLI refuses another project's stacks. In no project's, it takes any. */
  private async cliIn(project: Project | undefined): Promise<PulumiCli> {
    if (project === this.own) return this.cli;
    const { dir } = this.own;
    const url = (await this.url().catch(cannot("reach the backend"))).replace(
      /^file:\/\/(?![/~])([^?]*)/,
      (_, path: string) => `file://${resolve(projectAround(dir) ?? dir, path)}`,
    );
    const passphraseFile = process.env.PULUMI_CONFIG_PASSPHRASE_FILE;
    return this.cli.in(project?.dir ?? parsePath(dir).root, {
      PULUMI_BACKEND_URL: url,
      ...(passphraseFile && { PULUMI_CONFIG_PASSPHRASE_FILE: resolve(dir, passphraseFile) }),
    });
  }
}
