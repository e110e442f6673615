import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import type { Cluster } from '@kubernetes/client-node';
import { type JsonObject, listAt, objectAt, stringAt } from '../kube/json.ts';
import { ClusterError, causeOf } from './cluster-error.ts';
import { type Credential, isInteractive, runCredentialPlugin } from './credential-plugin.ts';

/** What kubectl reads from a kubeconfig's user, and the client library does not: `tokenFile`, `exec` and `as-*`. */
export class Identity {
  readonly #user: JsonObject;
  readonly #folder: string;
  readonly #cluster: Cluster;
  #credential: Promise<Credential> | undefined;

  /** Relative paths start at `folder`, the kubeconfig's. */
  constructor(user: JsonObject, folder: string, cluster: Cluster) {
    this.#user = user;
    this.#folder = folder;
    this.#cluster = cluster;
  }

  async #fromPlugin(signal?: AbortSignal): Promise<Credential | undefined> {
    const exec = objectAt(this.#user, 'exec');
    if (!exec) return undefined;
    const held = this.#credential;
    const known = await held?.catch(() => undefined);
    if (known && known.expires > Date.now()) return known;
    const written = stringAt(exec, 'command') ?? '';
    const command = /[/\\]/.test(written) ? resolve(this.#folder, written) : written;
    // Requests that wait together share one run.
    if (this.#credential === held) this.#credential = runCredentialPlugin({ ...exec, command }, this.#cluster, signal);
    return this.#credential;
  }

  /** Read for each request, because it rotates. As in kubectl, `token` serves if it cannot be read. */
  async #fromFile(): Promise<string | undefined> {
    const file = stringAt(this.#user, 'tokenFile');
    try {
      return file ? (await readFile(resolve(this.#folder, file), 'utf8')).trim() : undefined;
    } catch (error) {
      if (this.#user.token) return undefined;
      throw new ClusterError(`cannot read the kubeconfig's tokenFile: ${causeOf(error)}`);
    }
  }

  /** Lets a person answer the plugin's prompt before any request's time starts to run. */
  async logIn(): Promise<void> {
    const exec = objectAt(this.#user, 'exec');
    if (exec && isInteractive(exec)) await this.#fromPlugin();
  }

  /** The server has refused the plugin's answer. */
  forget(): void {
    this.#credential = undefined;
  }

  async applyTo(options: RequestOptions): Promise<void> {
    const credential = this.#user.token ? undefined : await this.#fromPlugin(options.signal);
    const token = (await this.#fromFile()) ?? credential?.token;
    const extras = Object.entries(objectAt(this.#user, 'as-user-extra') ?? {}).map(([key, values]) => [
      `Impersonate-Extra-${encodeURIComponent(key)}`,
      listAt(values).map(String),
    ]);
    const [groups, uid] = [listAt(this.#user, 'as-groups').map(String), stringAt(this.#user, 'as-uid')];
    options.headers = {
      ...options.headers,
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(groups.length > 0 && { 'Impersonate-Group': groups }),
      ...(uid && { 'Impersonate-Uid': uid }),
      ...Object.fromEntries(extras),
    };
    if (credential?.certificate) Object.assign(options, { cert: credential.certificate, key: credential.key });
  }
}
