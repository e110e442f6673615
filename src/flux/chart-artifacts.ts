import { mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { removeFolder } from '../service/process.ts';
import type { RemoteFiles } from '../source/remote.ts';
import { type FileTree, folderTree, memoryTree } from '../source/tree.ts';
import { type Download, download } from './download.ts';
import { unpack } from './unpack.ts';

/** The artifacts that one job's charts are in. They are kept for no other job, which may be another tenant's. */
export class ChartArtifacts {
  readonly #trees = new Map<string, Promise<FileTree>>();
  #scratch?: Promise<string>;

  /** An artifact that is itself a chart. */
  async packaged(artifact: Download, name: string): Promise<RemoteFiles> {
    const path = `${posix.basename(name)}.tgz`;
    const tree = await this.#fetch(artifact, path, async (file) => memoryTree(new Map([[path, await readFile(file)]])));
    return { tree, path };
  }

  unpacked(artifact: Download, label: string): Promise<FileTree> {
    return this.#fetch(artifact, label, async (file) => {
      await unpack(file, `${file}.d`);
      return folderTree(`${file}.d`, label);
    });
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.#trees.values());
    await this.#scratch?.then(removeFolder, () => {});
  }

  #fetch(artifact: Download, label: string, open: (file: string) => Promise<FileTree>): Promise<FileTree> {
    const key = JSON.stringify([artifact.url, artifact.digest, label]);
    const fetch = async (number: number): Promise<FileTree> => {
      this.#scratch ??= mkdtemp(join(tmpdir(), 'presync-charts-'));
      const file = join(await this.#scratch, String(number));
      // The pool ends this process at its time-out.
      await download(artifact, file, new AbortController().signal);
      return open(file);
    };
    const tree = this.#trees.get(key) ?? fetch(this.#trees.size);
    this.#trees.set(key, tree);
    return tree;
  }
}
