import fs from 'node:fs';
import { HostError, type Config, type FileServer } from '@saltern/contracts';
import { limits, nameLimit } from '@saltern/diagnostics';
import { parseManifest, sha256Of, SnapshotTree, writeManifest, type Sealer, type SnapshotFile } from '@saltern/queue';
import { FileRoots } from '@saltern/render';
import { describeTree } from './describe-tree.js';
import type { SnapshotFolder } from './snapshot-folder.js';

interface Bundle {
  readonly manifest: string;
  /** Base64, by SHA-256. */
  readonly contents: Record<string, string>;
}

const placeOf = (name: string) => `pillar tree ${name}`;

/** Takes and opens snapshots of the pillar tree. Each is one sealed file, so neither content nor hash is in clear. */
export class PillarSnapshots {
  constructor(
    private readonly config: Config,
    private readonly folder: SnapshotFolder,
    private readonly sealer: Sealer,
  ) {}

  async take(): Promise<string> {
    const roots = this.config.pillarRoots;
    const contents: Bundle['contents'] = {};
    const described = await describeTree({
      roots,
      live: new FileRoots(roots),
      hidden: [],
      async store(file) {
        if (file.size > limits.source_bytes) return { sha256: '', size: file.size };
        const bytes = await file.read();
        const sha256 = sha256Of(bytes);
        contents[sha256] = Buffer.from(bytes).toString('base64');
        return { sha256, size: bytes.length };
      },
    });
    const manifest = writeManifest(described);
    const name = this.sealer.mark(manifest);
    if (!this.folder.reuse('pillars', name)) {
      this.folder.write('pillars', name, this.sealer.seal(JSON.stringify({ manifest, contents }), placeOf(name)));
    }
    return name;
  }

  open(name: string): FileServer {
    const sealed = fs.readFileSync(this.folder.pathOf('pillars', name));
    const { manifest, contents } = JSON.parse(this.sealer.unseal(sealed, placeOf(name))) as Bundle;
    const decoded = new Map(Object.entries(contents).map(([sha256, text]) => [sha256, Buffer.from(text, 'base64')]));
    return new SnapshotTree(parseManifest(manifest), {
      read({ sha256, shownAs }: SnapshotFile) {
        const content = decoded.get(sha256);
        if (content === undefined) throw new HostError(`${shownAs} is too large (${nameLimit('source_bytes')})`);
        return content;
      },
      localPath({ shownAs }: SnapshotFile) {
        throw new HostError(`${shownAs} has no path in a rollout, because the planner keeps pillar files sealed`);
      },
    });
  }
}
