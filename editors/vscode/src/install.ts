/** What the user sees when there is no server: the reason, and the command that installs one. */
import { readdirSync } from "node:fs";
import * as vscode from "vscode";
import { configuredServer, installer } from "./environments";

export async function offerInstall(context: vscode.ExtensionContext, why: string): Promise<void> {
  if (configuredServer()) {
    const message = `The setting tf-leak-lint.path names no working server. ${why}`;
    if (await vscode.window.showErrorMessage(message, "Open Settings")) {
      await vscode.commands.executeCommand("workbench.action.openSettings", "tf-leak-lint.path");
    }
    return;
  }
  const settings = vscode.workspace.getConfiguration("tf-leak-lint");
  if (!settings.get<boolean>("offerInstall")) {
    return;
  }
  const { python, command } = await installer();
  const choice = await vscode.window.showWarningMessage(
    `No tf-leak-lint server was found. ${why} Install it for ${python}?`,
    "Install",
    "Copy Command",
    "Don't Ask Again",
  );
  if (choice === "Install") {
    await install(context);
  } else if (choice === "Copy Command") {
    const words = [...command, requirement(context)].map(quoted);
    await vscode.env.clipboard.writeText(words.join(" "));
  } else if (choice) {
    await settings.update("offerInstall", false, !vscode.workspace.workspaceFolders);
  }
}

/** Runs the installer in a terminal, where the user sees the command and whatever it says. */
export async function install(context: vscode.ExtensionContext): Promise<void> {
  const [program, ...options] = (await installer()).command;
  const task = new vscode.Task(
    { type: "process" },
    vscode.TaskScope.Workspace,
    "Install the server",
    "tf-leak-lint",
    new vscode.ProcessExecution(program, [...options, requirement(context)], {
      cwd: context.extensionPath,
    }),
  );
  const ending = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => {
    if (execution.task.name === task.name && execution.task.source === task.source) {
      ending.dispose();
      if (exitCode === 0) {
        void vscode.commands.executeCommand("tf-leak-lint.restart");
      } else {
        void vscode.window.showErrorMessage(
          "The installation failed, and the terminal says why. The server needs Python 3.10 or " +
            "later. It may live in another environment: name it in the setting tf-leak-lint.path.",
        );
      }
    }
  });
  await vscode.tasks.executeTask(task);
}

/** The wheel comes with the extension, so the server is of the same release. */
function requirement(context: vscode.ExtensionContext): string {
  const wheel = readdirSync(context.asAbsolutePath("dist")).find((name) => name.endsWith(".whl"));
  return `${context.asAbsolutePath(`dist/${wheel}`)}[lsp]`;
}

function quoted(word: string): string {
  if (/^[\w./:-]+$/.test(word)) {
    return word;
  }
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
