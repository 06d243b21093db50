/** VS Code activates this only in a trusted workspace: see `capabilities` in package.json. */
import * as vscode from "vscode";
import { onDidSelectEnvironment } from "./environments";
import { install, offerInstall } from "./install";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("tf-leak-lint", { log: true });
  server = new Server(log, (why) => void offerInstall(context, why));
  const restart = () => server?.restart();
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("tf-leak-lint.fixAll", fixAll),
    vscode.commands.registerCommand("tf-leak-lint.install", () => install(context)),
    vscode.commands.registerCommand("tf-leak-lint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      const settings = ["tf-leak-lint.path", "python.defaultInterpreterPath"];
      if (settings.some((name) => change.affectsConfiguration(name))) {
        void restart();
      }
    }),
    await onDidSelectEnvironment(() => void restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

async function fixAll(): Promise<void> {
  const cells = vscode.window.activeNotebookEditor?.notebook.getCells();
  const cell = cells?.find(({ document }) => document.languageId === "python");
  const document = cell?.document ?? vscode.window.activeTextEditor?.document;
  const actions =
    document &&
    (await vscode.commands.executeCommand<vscode.CodeAction[]>(
      "vscode.executeCodeActionProvider",
      document.uri,
      new vscode.Range(0, 0, 0, 0),
      `${cell ? "notebook." : ""}source.fixAll.tf-leak-lint`,
    ));
  const edit = actions?.[0]?.edit;
  if (edit) {
    await vscode.workspace.applyEdit(edit);
  } else {
    void vscode.window.showInformationMessage(
      "tf-leak-lint has nothing to fix here. Fixes that change results, and those in other " +
        "files, are offered one by one as quick fixes.",
    );
  }
}
