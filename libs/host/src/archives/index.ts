export { guessFormat, placeOf, type ArchiveEntry, type ArchiveFormat } from './entry.js';
export * from './extract.js';
export * from './programs.js';
export { listArchive, type Archive } from './read.js';
export * from './unpack.js';
