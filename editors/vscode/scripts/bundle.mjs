// Fills dist/ with the extension's code and a wheel of the server, which "Install" gives to pip.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const { metafile } = buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  metafile: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});

// The licences of the bundled packages ask to be passed on.
const inputs = Object.keys(metafile.inputs);
const packages = new Set(inputs.flatMap((file) => file.match(/.*node_modules\/[^/]+/) ?? []));
const notices = [...packages].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("dist/ThirdPartyNotices.txt", notices.join("\n\n"));

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
const wheel = ["wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "../.."];
execFileSync(python, ["-m", "pip", ...wheel], { stdio: "inherit" });
copyFileSync("../../LICENSE", "LICENSE");
