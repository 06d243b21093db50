/** Finds a server that works, and keeps one client connected to it. */
import { execFile } from "node:child_process";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { servers, workspaceFolders } from "./environments";

const PROBE_MILLISECONDS = 60_000;
const DOCUMENTS = [
  { language: "python", scheme: "file" },
  { language: "python", scheme: "untitled" },
  { language: "python", notebook: "*" },
];

export class Server {
  private client: LanguageClient | undefined;
  private last: Promise<void> = Promise.resolve();

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly onMissing: (why: string) => void,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.disconnect();
      await this.connect();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.disconnect());
  }

  /** Two restarts at once would leave two servers running. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    this.last = this.last.then(step).catch((error: unknown) => this.log.error(String(error)));
    return this.last;
  }

  private async connect(): Promise<void> {
    const failures = [];
    for (const command of await servers()) {
      const failure = await failureOf(command);
      if (failure === undefined) {
        this.log.info(`Starting ${command}`);
        this.client = new LanguageClient(
          "tf-leak-lint",
          { command, args: ["lsp"], options: { cwd: workspaceFolders()[0] } },
          { documentSelector: DOCUMENTS, outputChannel: this.log },
        );
        return this.client.start();
      }
      failures.push(`${command} failed: ${failure}.`);
    }
    const why = failures[0] ?? "It is neither in the Python environment nor on the PATH.";
    this.log.warn(["No server was found.", ...failures].join("\n"));
    this.onMissing(why);
  }

  private async disconnect(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.isRunning()) {
      await client.dispose();
    }
  }
}

/** Why the server cannot start, such as a missing `lsp` extra. A sound one ends with its input. */
function failureOf(command: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(command, ["lsp"], { timeout: PROBE_MILLISECONDS }, (error, _, said) => {
      resolve(error ? said.trim().split("\n").at(-1) || error.message : undefined);
    });
    child.stdin?.end();
  });
}
