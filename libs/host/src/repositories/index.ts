export { formatLine, overlaps, parseLine, sameSettings, type AptEntry } from './apt-entry.js';
export { keyringContent, receiveKeys, trustedKeyPath, writeKeyring } from './apt-keys.js';
export { MAIN_LIST, readAptSources, SourcesFile } from './apt-sources.js';
export { newRepoSection, readRepoSections, type RepoSection } from './repo-files.js';
export { writeRepositoryFile } from './write.js';
