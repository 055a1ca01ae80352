import fs from 'node:fs';
import path from 'node:path';

/** The kernel's limit is 107 bytes on Linux and 103 on the BSDs. */
const LONGEST_SOCKET_PATH = 103;

/** A folder whose unix sockets can be reached however long its path is. */
export class SocketFolder {
  private descriptor: number | undefined;

  constructor(readonly folder: string) {}

  /** A path to `name` that is short enough to bind or connect to. It works in this process, until `close`. */
  address(name: string): string {
    const full = path.join(this.folder, name);
    if (Buffer.byteLength(full) <= LONGEST_SOCKET_PATH) return full;
    this.descriptor ??= fs.openSync(this.folder, 'r');
    return `/proc/self/fd/${this.descriptor}/${name}`;
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
