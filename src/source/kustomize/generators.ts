import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { ROOT_COPY } from '../sandbox.ts';
import type { BuildFiles } from './inputs.ts';
import { NEXT_LINE } from './losses.ts';
import { isHostsOwn } from './options.ts';
import type { Site } from './references.ts';
import { encryptedEnvFile } from './refusals.ts';

const SOPS_ENV_FILE = /^sops_mac=ENC\[/m;

/** Adds one of the `files` or `envs` of a ConfigMap's or a Secret's generator. */
export function addGeneratorFile(site: Site, path: string, inputs: BuildFiles): void {
  const content = inputs.addData(path);
  const isSecret = /^secret/i.test(String(site.path[0])) || site.document.value.kind === 'SecretGenerator';
  if (isSecret || site.role === 'env-file') inputs.secretFiles.set(path, site.role);
  if (!isSecret && content.includes('\u0085') && isUtf8(content)) {
    const line = content.toString('utf8', 0, content.indexOf('\u0085')).split('\n').length;
    inputs.reportLoss(NEXT_LINE, { file: inputs.mounts.display(path), line });
  }
  if (site.role !== 'env-file' || !SOPS_ENV_FILE.test(content.toString())) return;
  // Flux decrypts such a file before its own build. After ours it would apply the ciphertext as the values.
  if (!isHostsOwn(inputs.options)) inputs.report(site.document, site.path, encryptedEnvFile(site.text));
  else if (isSecret && inputs.options?.as === 'flux')
    inputs.copies.set(posix.join(ROOT_COPY, path), content.toString().replace(/^sops_.*$/gm, ''));
}
