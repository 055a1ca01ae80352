// Runs a CommonJS bundle from dist/ with V8's code cache, which saves most of the time that Saltern takes to start.
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const vm = require('node:vm');

function readIfThere(file) {
  try {
    return fs.readFileSync(file);
  } catch {
    return undefined;
  }
}

/** At exit, so that the cache holds the functions that ran. An installation that cannot be written just stays slower. */
function saveAtExit(script, file) {
  process.once('exit', () => {
    const draft = `${file}.${process.pid}`;
    try {
      fs.writeFileSync(draft, script.createCachedData(), { mode: 0o644, flag: 'wx', flush: true });
      fs.renameSync(draft, file);
    } catch {
      fs.rm(draft, () => undefined);
    }
  });
}

module.exports = function loadBundle(name) {
  const filename = path.join(__dirname, '../dist', `${name}.cjs`);
  const source = readIfThere(filename)?.latin1Slice();
  if (!source) {
    console.error('Saltern is not built. Run: npm ci');
    process.exit(1);
  }
  // V8 checks only the length of the source, so the name holds the hash that the build wrote on the last line.
  const cacheFile = path.join(path.dirname(filename), `${name}.${source.slice(-17, -1)}.${process.versions.v8}.cache`);
  const script = new vm.Script(source, { filename, cachedData: readIfThere(cacheFile) });
  if (script.cachedDataRejected !== false) saveAtExit(script, cacheFile);
  const requireAny = (id) => require(String(id).startsWith('file:') ? fileURLToPath(id) : id);
  script.runInThisContext()(requireAny, pathToFileURL(filename).href);
};
