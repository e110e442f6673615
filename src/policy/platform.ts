import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { objectAt, scalarText } from '../kube/json.ts';
import { CONFIG_MAP } from '../kube/kinds.ts';
import { isKind, type KubeObject } from '../kube/object.ts';
import { messageOf, PolicyError, systemCodeOf } from '../report/errors.ts';
import { Budget } from '../source/budget.ts';
import { readDocuments } from '../source/file.ts';
import { identify } from '../source/identify.ts';
import { type FileTree, folderTree, memoryTree } from '../source/tree.ts';
import { isBroken, type PolicyFolder, readPolicyFolder } from './layer.ts';

function filesOf(configMap: KubeObject): Map<string, Uint8Array> {
  const decoded = (key: string, encoding: BufferEncoding): [string, Uint8Array][] =>
    Object.entries(objectAt(configMap, key) ?? {}).map(([name, text]) => [
      name,
      Buffer.from(scalarText(text), encoding),
    ]);
  return new Map([...decoded('data', 'utf8'), ...decoded('binaryData', 'base64')]);
}

/** A folder, a ConfigMap's manifest, or one file of policy objects. */
function open(location: string): [tree: FileTree, path: string] {
  if (statSync(location).isDirectory()) return [folderTree(location, location), '.'];
  const tree = folderTree(dirname(location), dirname(location));
  const { documents } = readDocuments(tree, basename(location), new Budget());
  const [only] = documents.length === 1 ? identify(documents).documents : [];
  return only && isKind(only.value, CONFIG_MAP)
    ? [memoryTree(filesOf(only.value), location), '.']
    : [tree, basename(location)];
}

/** Reads it with whatever is wrong in it. Only policy that is not there at all is an exception. */
export function readPlatformPolicy(location: string): PolicyFolder {
  let opened: [FileTree, string];
  try {
    opened = open(location);
  } catch (error) {
    const reason = systemCodeOf(error) === 'ENOENT' ? 'it does not exist' : messageOf(error);
    throw new PolicyError(
      `The platform policy at ${location} cannot be read: ${reason}. Check --policy or PRESYNC_POLICY.`,
    );
  }
  const policy = readPolicyFolder(...opened, { layer: 'platform', governing: true });
  if (policy.objects.length === 0 && !isBroken(policy)) {
    throw new PolicyError(`The platform policy at ${location} is empty. It needs at least a Config.`);
  }
  return policy;
}

export function loadPlatformPolicy(location: string | undefined): PolicyFolder | undefined {
  if (location === undefined) return undefined;
  const policy = readPlatformPolicy(location);
  if (!isBroken(policy)) return policy;
  const errors = policy.findings.filter((finding) => isBroken({ objects: [], findings: [finding] }));
  throw new PolicyError(`The platform policy at ${location} is invalid, which its owners must mend.`, errors);
}
