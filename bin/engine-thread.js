// A worker's engine thread. It starts afresh for most runs, so it too runs from the code cache.
require('./load-bundle.js')('worker-engine', { runsStates: require('node:worker_threads').workerData.forRun });
