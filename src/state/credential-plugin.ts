import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Cluster } from '@kubernetes/client-node';
import { onExit } from 'signal-exit';
import { isObject, type JsonObject, listAt, objectAt, stringAt } from '../kube/json.ts';
import { systemCodeOf } from '../report/errors.ts';
import { ClusterError } from './cluster-error.ts';

// The client library runs such a plugin too, but without KUBERNETES_EXEC_INFO or the terminal, and anew for each
// request unless its answer expires.

const LONGEST_COMPLAINT = 2000;

export interface Credential {
  readonly token?: string;
  readonly certificate?: string;
  readonly key?: string;
  /** In milliseconds since the epoch. */
  readonly expires: number;
}

function infoFor(exec: JsonObject, cluster: Cluster, interactive: boolean): string {
  const described = {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': cluster.caData,
    'proxy-url': cluster.proxyUrl,
  };
  const spec = { cluster: exec.provideClusterInfo === true ? described : undefined, interactive };
  return JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec });
}

function credentialIn(answer: string): Credential | undefined {
  try {
    const parsed: unknown = JSON.parse(answer);
    const field = (name: string): string | undefined =>
      isObject(parsed) ? stringAt(parsed, 'status', name) : undefined;
    const [token, certificate] = [field('token'), field('clientCertificateData')];
    const expires = Date.parse(field('expirationTimestamp') ?? '') || Infinity;
    return token || certificate ? { token, certificate, key: field('clientKeyData'), expires } : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the plugin may ask its user for something, and so take as long as they do. */
export function isInteractive(exec: JsonObject): boolean {
  return exec.interactiveMode !== 'Never' && isatty(0);
}

/** Runs a kubeconfig's `exec` as kubectl does. What it says, such as where to log in, goes to stderr at once. */
export async function runCredentialPlugin(
  exec: JsonObject,
  cluster: Cluster,
  signal?: AbortSignal,
): Promise<Credential> {
  const [command = '', interactive] = [stringAt(exec, 'command'), isInteractive(exec)];
  const failure = (why: string): ClusterError =>
    new ClusterError(`the kubeconfig's credential plugin ${command} ${why}`);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal');
  const own = listAt(exec, 'env').map((entry) => [stringAt(entry, 'name'), objectAt(entry)?.value ?? '']);
  const env = { ...process.env, ...Object.fromEntries(own), KUBERNETES_EXEC_INFO: infoFor(exec, cluster, interactive) };
  const args = listAt(exec, 'args').map(String);
  const child = spawn(command, args, { env, signal, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'] });
  const forget = onExit(() => void child.kill());
  let complaint = '';
  child.stderr.on('data', (chunk: Buffer) => {
    complaint = (complaint + chunk).slice(-LONGEST_COMPLAINT);
    process.stderr.write(chunk);
  });
  const [answer, [status]] = await Promise.all([text(child.stdout), once(child, 'close')])
    .catch((error: unknown) => {
      if (systemCodeOf(error) !== 'ENOENT') throw error;
      throw failure(`is not installed. ${stringAt(exec, 'installHint') ?? ''}`.trim());
    })
    .finally(forget);
  if (status !== 0) throw failure(`failed: ${complaint.trim().split('\n').at(-1) || `exit code ${status}`}`);
  const credential = credentialIn(answer);
  if (!credential) throw failure('printed no ExecCredential with a token or a certificate');
  return credential;
}
