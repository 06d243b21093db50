/** Where Python and the server may be, the likeliest first. */
import { existsSync, readFileSync } from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** The part of the API of Microsoft's Python extension that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(folder?: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

const ENVIRONMENTS = [".venv", "venv", "env", ".conda"];
const isWindows = process.platform === "win32";

/** The programs that may be the server. A path in the settings rules the others out. */
export async function servers(): Promise<string[]> {
  const configured = configuredServer();
  return configured ? [configured] : await programs("tf-leak-lint");
}

export function configuredServer(): string | undefined {
  const setting = vscode.workspace.getConfiguration("tf-leak-lint").get<string>("path");
  return setting ? resolved(setting) : undefined;
}

/** The Python to install the server into, and the command that installs a package there. */
export async function installer(): Promise<{ python: string; command: [string, ...string[]] }> {
  const name = isWindows ? "python" : "python3";
  const python = (await programs(name))[0] ?? name;
  // An environment that uv made has no pip.
  const marker = path.join(python, "..", "..", "pyvenv.cfg");
  const isUvs = existsSync(marker) && /^uv\s*=/m.test(readFileSync(marker, "utf8"));
  const uv = isUvs ? (await programs("uv"))[0] : undefined;
  if (uv) {
    return { python, command: [uv, "pip", "install", "--python", python] };
  }
  return { python, command: [python, "-m", "pip", "install"] };
}

export async function onDidSelectEnvironment(listener: () => void): Promise<vscode.Disposable> {
  const event = (await pythonApi())?.environments.onDidChangeActiveEnvironmentPath;
  return event?.(listener) ?? vscode.Disposable.from();
}

async function programs(name: string): Promise<string[]> {
  const own = workspaceFolders().flatMap((folder) =>
    ENVIRONMENTS.map((environment) => path.join(folder, environment)),
  );
  const folders = [...(await selectedEnvironment()), ...own].flatMap((environment) =>
    // conda on Windows keeps python.exe in the environment's own folder.
    (isWindows ? ["Scripts", ""] : ["bin"]).map((below) => path.join(environment, below)),
  );
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  const file = isWindows ? `${name}.exe` : name;
  const found = [...folders, ...onPath].map((folder) => path.join(folder, file));
  return [...new Set(found)].filter((program) => existsSync(program));
}

/** The folder of the selected environment, if there is one. */
async function selectedEnvironment(): Promise<string[]> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const selected =
    (await pythonApi())?.environments.getActiveEnvironmentPath(folder).path ??
    vscode.workspace.getConfiguration("python", folder).get<string>("defaultInterpreterPath");
  if (!selected || path.basename(selected) === selected) {
    return []; // a bare `python` means the one on the PATH
  }
  // Either the interpreter or its environment may be named.
  const named = resolved(selected);
  const home = /^python[\d.]*(\.exe)?$/i.test(path.basename(named)) ? path.dirname(named) : named;
  return [/^(bin|scripts)$/i.test(path.basename(home)) ? path.dirname(home) : home];
}

async function pythonApi(): Promise<PythonApi | undefined> {
  try {
    const api = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
    return api?.environments ? api : undefined;
  } catch {
    return undefined; // that extension reports its own failure, and the other places remain
  }
}

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

function resolved(setting: string): string {
  const base = workspaceFolders()[0] ?? os.homedir();
  const expanded = setting
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace("${workspaceFolder}", () => base);
  return path.resolve(base, expanded);
}
