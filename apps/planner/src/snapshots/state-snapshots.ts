import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { HostError, type Config, type FileServer } from '@saltern/contracts';
import { sha256Of, SnapshotTree, writeManifest, type SnapshotFile } from '@saltern/queue';
import { FileRoots } from '@saltern/render';
import { Recent } from '../recent.js';
import { describeTree, type StoredContent } from './describe-tree.js';
import type { SnapshotFolder } from './snapshot-folder.js';

const STREAM_FROM_BYTES = 1024 * 1024;
const FILES_KEPT = 512;
const LARGEST_KEPT_BYTES = 32 * 1024;

/** A file that changed this lately can change again with the same time stamp. */
const SETTLED_MS = 2000;

/** The planner's keys, token and snapshots, which no host may be served even if a root reaches them. */
const OWN_FOLDERS = ['etc/saltern', 'var/lib/saltern', 'var/cache/saltern', 'var/log/saltern'];

/** Takes and opens snapshots of the state tree. A file is read again only when its `stat` has changed. */
export class StateSnapshots {
  /** Each host's render reads the same few templates. */
  private readonly contents = new Recent<Uint8Array>(FILES_KEPT);
  private known = new Map<string, StoredContent>();

  constructor(
    private readonly config: Config,
    private readonly folder: SnapshotFolder,
  ) {}

  async take(): Promise<string> {
    const { fileRoots: roots, opts, rootDir } = this.config;
    const seen = new Map<string, StoredContent>();
    const manifest = await describeTree({
      roots,
      live: new FileRoots(roots, opts),
      hidden: OWN_FOLDERS.map((folder) => path.join(fs.realpathSync(rootDir), folder)),
      store: async (file) => this.store(await file.localPath(), seen),
    });
    this.known = seen;
    const text = writeManifest(manifest);
    const name = sha256Of(text);
    if (!this.folder.reuse('states', name)) this.folder.write('states', name, text);
    return name;
  }

  open(name: string): FileServer {
    const localPath = ({ sha256 }: StoredContent) => this.folder.pathOf('files', sha256);
    return new SnapshotTree(this.folder.manifest(name), {
      localPath,
      read: (file) => {
        const read = () => this.readWhole(file);
        return file.size <= LARGEST_KEPT_BYTES ? this.contents.get(file.sha256, read) : read();
      },
    });
  }

  /** Copies are not synced. One that a power cut left short must not be rendered, nor kept after it has been mended. */
  private readWhole({ sha256, size, shownAs }: SnapshotFile): Buffer {
    const bytes = fs.readFileSync(this.folder.pathOf('files', sha256));
    if (bytes.length === size) return bytes;
    throw new HostError(`The planner's copy of ${shownAs} is damaged. A new rollout copies it again.`);
  }

  private async store(file: string, seen: Map<string, StoredContent>): Promise<StoredContent> {
    const { dev, ino, size, mtimeMs, ctimeMs } = fs.statSync(file);
    const stamp = [dev, ino, size, mtimeMs, ctimeMs].join();
    const settled = Date.now() - ctimeMs > SETTLED_MS;
    let content = this.known.get(stamp);
    if (!content || !this.folder.reuse('files', content.sha256, content.size)) {
      content = size < STREAM_FROM_BYTES ? this.copyWhole(file) : await this.copyStreaming(file);
    }
    if (settled) seen.set(stamp, content);
    return content;
  }

  private copyWhole(file: string): StoredContent {
    const bytes = fs.readFileSync(file);
    const content = { sha256: sha256Of(bytes), size: bytes.length };
    if (this.folder.reuse('files', content.sha256, content.size)) return content;
    const incoming = this.folder.incoming();
    fs.writeFileSync(incoming, bytes, { mode: 0o600 });
    return this.shelve(incoming, content);
  }

  /** The hash is of the very bytes that were copied, so an edit meanwhile cannot put the two out of step. */
  private async copyStreaming(file: string): Promise<StoredContent> {
    const hash = createHash('sha256');
    const incoming = this.folder.incoming();
    const copy = fs.createWriteStream(incoming, { mode: 0o600 });
    const source = fs.createReadStream(file, { highWaterMark: STREAM_FROM_BYTES });
    await pipeline(
      source.on('data', (bytes) => hash.update(bytes)),
      copy,
    );
    return this.shelve(incoming, { sha256: hash.digest('hex'), size: copy.bytesWritten });
  }

  private shelve(incoming: string, content: StoredContent): StoredContent {
    fs.renameSync(incoming, this.folder.pathOf('files', content.sha256));
    return content;
  }
}
