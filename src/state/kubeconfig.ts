import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { load } from 'js-yaml';
import { type Json, listAt, objectAt, stringAt } from '../kube/json.ts';
import { ClusterError, causeOf } from './cluster-error.ts';
import { Identity } from './identity.ts';

export interface ClusterAccess {
  readonly config: KubeConfig;
  readonly identity?: Identity;
}

const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

function kubeconfigFiles(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? env.USERPROFILE;
  if (!env.KUBECONFIG) return home ? [join(home, '.kube', 'config')].filter((file) => existsSync(file)) : [];
  const files = env.KUBECONFIG.split(delimiter).filter((file) => existsSync(file));
  if (files.length === 0) throw new ClusterError(`KUBECONFIG names ${env.KUBECONFIG}, which does not exist`);
  return files;
}

function loadFile(config: KubeConfig, file: string): KubeConfig {
  try {
    // kubectl too puts up with a broken entry that the current context does not use.
    config.loadFromFile(file, { onInvalidEntry: 'filter' });
    return config;
  } catch (error) {
    throw new ClusterError(`cannot read the kubeconfig ${file}: ${causeOf(error)}`);
  }
}

/** As in kubectl, the first file to define a name wins. The client's own merge refuses a repeated name. */
function mergeInto(config: KubeConfig, parts: readonly KubeConfig[]): void {
  config.loadFromOptions({
    clusters: parts.flatMap((part) => part.clusters),
    // `Identity` runs the plugin.
    users: parts.flatMap((part) => part.users).map((it) => ({ ...it, exec: undefined })),
    contexts: parts.flatMap((part) => part.contexts),
    currentContext: parts.find((part) => part.currentContext)?.currentContext ?? '',
  });
}

function checkCurrentContext(config: KubeConfig, files: readonly string[]): void {
  const where = `the kubeconfig ${files.join(delimiter)}`;
  if (!config.currentContext) {
    throw new ClusterError(`${where} has no current context; choose one with "kubectl config use-context"`);
  }
  const context = config.getContextObject(config.currentContext);
  if (!context || !URL.canParse(config.getCurrentCluster()?.server ?? '')) {
    throw new ClusterError(`${where} gives no server URL for its current context "${config.currentContext}"`);
  }
  // Without a user the client would also leave out the cluster's certificate authority.
  if (!config.getCurrentUser()) config.addUser({ name: context.user });
}

function identityOf(config: KubeConfig, files: readonly string[]): Identity | undefined {
  const [name, cluster] = [config.getCurrentUser()?.name, config.getCurrentCluster()];
  for (const file of files) {
    const users = listAt(load(readFileSync(file, 'utf8')) as Json, 'users');
    const entry = users.find((it) => stringAt(it, 'name') === name);
    if (entry && cluster) return new Identity(objectAt(entry, 'user') ?? {}, dirname(file), cluster);
  }
  return undefined;
}

/**
 * `KUBECONFIG`, else `~/.kube/config`, else the pod's service account. The client's `loadFromDefault` is not used,
 * because with none of these it would talk to whatever listens on localhost:8080.
 */
export async function loadKubeConfig(env: NodeJS.ProcessEnv): Promise<ClusterAccess> {
  const files = kubeconfigFiles(env);
  if (files.length === 0 && !env.KUBERNETES_SERVICE_HOST) {
    throw new ClusterError('no cluster is configured: set KUBECONFIG, or write ~/.kube/config');
  }
  if (files.length === 0 && !existsSync(POD_TOKEN)) {
    throw new ClusterError(`this container has no kubeconfig, and no service account token at ${POD_TOKEN}`);
  }
  const client = await import('@kubernetes/client-node');
  const config = new client.KubeConfig();
  if (files.length === 0) {
    config.loadFromCluster();
    return { config };
  }
  const parts = files.map((file) => loadFile(new client.KubeConfig(), file));
  mergeInto(config, parts);
  checkCurrentContext(config, files);
  const cluster = config.getCurrentCluster();
  if (cluster?.server.startsWith('http:') && !cluster.skipTLSVerify) {
    // As for `kubectl proxy`. The client wants the flag for plain HTTP, over which kubectl sends no credentials.
    config.clusters = [{ ...cluster, skipTLSVerify: true }];
    config.users = [];
    return { config };
  }
  return { config, identity: identityOf(config, files) };
}
