// What the test's sites serve from disk: a package for each package manager, a repository, and files to download.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export const longText = Array.from({ length: 400_000 }, (_, line) => `line ${line}\n`).join("");

export function writeContent(folder) {
  const put = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  };
  const shell = (command) => execFileSync("bash", ["-ec", command], { cwd: folder, stdio: "pipe" });
  const bytesOf = (name) => fs.readFileSync(path.join(folder, name));

  put("www/hello", "hello");
  put("www/long.txt", longText);
  shell("brotli --quality=4 www/long.txt; zstd -q www/long.txt; truncate --size=2G www/huge");

  put("wheel/greet.py", "WORD = 'from pip'\n");
  put("wheel/greet-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n");
  put("wheel/greet-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
  put("wheel/greet-1.0.dist-info/RECORD", "");
  put("www/simple/greet/index.html", '<!DOCTYPE html><a href="/greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>');
  shell("cd wheel; /usr/bin/python3 -m zipfile -c ../www/greet-1.0-py3-none-any.whl *");

  put("package/package.json", '{"name": "greet", "version": "1.0.0"}');
  put("package/index.js", "from npm");
  shell("tar czf www/greet-1.0.0.tgz package");
  const dist = { tarball: "https://npm.test/greet-1.0.0.tgz", shasum: createHash("sha1").update(bytesOf("www/greet-1.0.0.tgz")).digest("hex") };
  put("www/greet", JSON.stringify({ name: "greet", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { name: "greet", version: "1.0.0", dist } } }));

  put("go.test/greet@v1.0.0/go.mod", "module go.test/greet\n");
  put("go.test/greet@v1.0.0/word", "from go");
  put("www/go.test/greet/@v/v1.0.0.mod", "module go.test/greet\n");
  put("www/go.test/greet/@v/v1.0.0.info", '{"Version": "v1.0.0"}');
  shell(`/usr/bin/python3 -c 'import sys, zipfile; [z.write(f) for z in [zipfile.ZipFile(sys.argv[1], "w")] for f in sys.argv[2:]]' www/go.test/greet/@v/v1.0.0.zip go.test/*/*`);

  put("deb/DEBIAN/control", "Package: greet\nVersion: 1\nArchitecture: all\nMaintainer: Glovebox\nDescription: a word\n");
  put("deb/usr/share/greet", "from apt");
  shell("mkdir www/debian; dpkg-deb --root-owner-group --build deb www/debian/greet.deb; cd www/debian; dpkg-scanpackages . >Packages");

  put("source/word", "from git");
  shell(`cd source; git init -q -b main; git add .; git -c user.name=Test -c user.email=test@git.test commit -qm Start
         git clone -q --bare . ../git/greet.git; git -C ../git/greet.git config http.receivepack true`);
}
