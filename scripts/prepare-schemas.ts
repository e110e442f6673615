/** Turns the official client's models, which are generated from Kubernetes' OpenAPI document, into one small file per kind. */
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  type FieldType,
  type PreparedIndex,
  type PreparedKind,
  preparedName,
  type StructType,
} from '../src/kube/schema/prepared.ts';

interface Attribute {
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

type Models = Readonly<Record<string, { readonly attributeTypeMap: readonly Attribute[] } | undefined>>;

interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly model: string;
}

/** The models call these strings, but the server also takes numbers. Types are named without their API version. */
const QUANTITIES: Readonly<Record<string, string>> = {
  CSIStorageCapacity: 'capacity maximumVolumeSize',
  CapacityRequestPolicy: 'default validValues',
  CapacityRequestPolicyRange: 'max min step',
  CapacityRequirements: 'requests',
  ContainerStatus: 'allocatedResources',
  Counter: 'value',
  DeviceCapacity: 'value',
  DeviceRequestAllocationResult: 'consumedCapacity',
  EmptyDirVolumeSource: 'sizeLimit',
  HPAScalingRules: 'tolerance',
  LimitRangeItem: 'default defaultRequest max maxLimitRequestRatio min',
  MetricTarget: 'averageValue value',
  MetricValueStatus: 'averageValue value',
  NodeStatus: 'allocatable capacity',
  Overhead: 'podFixed',
  PersistentVolumeClaimStatus: 'allocatedResources capacity',
  PersistentVolumeSpec: 'capacity',
  PodSpec: 'overhead',
  ResourceFieldSelector: 'divisor',
  ResourceQuotaSpec: 'hard',
  ResourceQuotaStatus: 'hard used',
  ResourceRequirements: 'limits requests',
  VolumeResourceRequirements: 'limits requests',
};

const GENERATED = join(dirname(createRequire(import.meta.url).resolve('@kubernetes/client-node')), 'gen');

/** A `create` call on a collection, not on a subresource, with its path and the model of its body. */
const CREATE_CALL =
  /async create\w+\([^{]*\{(?:(?!async )[\s\S])*?localVarPath = '\/apis?\/((?:[^/']+\/)?v\d\w*)\/(?:namespaces\/\{namespace\}\/)?\w+'[\s\S]*?serialize\(body, "(\w+)"/g;

function withoutVersion(model: string): string {
  return model.replace(/^[A-Za-z]*?V\d+(?:(?:alpha|beta)\d+)?/, '');
}

function scalarOf({ baseName, format }: Attribute, type: string, owner: string): FieldType | undefined {
  if (type === 'any' || type === 'boolean') return type;
  if (type === 'IntOrString') return 'int-or-string';
  if (type === 'Date' || type === 'V1MicroTime') return 'time';
  if (type === 'number' && (format === 'int32' || format === 'int64' || format === 'double')) return format;
  if (type !== 'string') return undefined;
  if (format === 'byte') return 'base64';
  return QUANTITIES[owner]?.split(' ').includes(baseName) ? 'quantity' : 'string';
}

function prepareKind(models: Models, root: string): PreparedKind {
  const reached = [root];
  const fieldType = (attribute: Attribute, type: string, owner: string): FieldType => {
    const item = /^Array<(.+)>$/.exec(type)?.[1];
    if (item) return { list: fieldType(attribute, item, owner) };
    const member = /^\{ \[key: string\]: (.+); \}$/.exec(type)?.[1];
    if (member) return { map: fieldType(attribute, member, owner) };
    const scalar = scalarOf(attribute, type, owner);
    if (scalar) return scalar;
    if (!reached.includes(type)) reached.push(type);
    return reached.indexOf(type);
  };

  const structs: StructType[] = [];
  for (const name of reached) {
    const attributes = models[name]?.attributeTypeMap;
    if (!attributes) throw new Error(`@kubernetes/client-node has no model ${name}`);
    const owner = withoutVersion(name);
    const fields = attributes.map((attribute) => [attribute.baseName, fieldType(attribute, attribute.type, owner)]);
    structs.push({ name: owner, fields: Object.fromEntries(fields) });
  }
  return { structs };
}

async function findKinds(): Promise<Kind[]> {
  const folder = join(GENERATED, 'apis');
  const files = (await readdir(folder)).filter((file) => file.endsWith('Api.js')).sort();
  const sources = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return sources
    .flatMap((source) => [...source.matchAll(CREATE_CALL)])
    .map(([, apiVersion = '', model = '']) => ({ apiVersion, kind: withoutVersion(model), model }));
}

export async function prepareSchemas(folder: string): Promise<void> {
  const header = await readFile(join(GENERATED, 'models', 'V1Pod.js'), 'utf8');
  const kubernetes = /OpenAPI spec version: v(\d+\.\d+)/.exec(header)?.[1];
  const found = await findKinds();
  if (!kubernetes || found.length === 0) throw new Error('the layout of @kubernetes/client-node has changed');

  const models: Models = await import(pathToFileURL(join(GENERATED, 'models', 'all.js')).href);
  const write = (name: string, content: PreparedKind | PreparedIndex): Promise<void> =>
    writeFile(join(folder, `${name}.json`), JSON.stringify(content));
  await mkdir(folder, { recursive: true });
  const kinds: Record<string, string[]> = {};
  for (const { apiVersion, kind, model } of found) {
    // The package still carries the calls of some APIs whose models are gone.
    if (!models[model]) continue;
    kinds[apiVersion] = [...(kinds[apiVersion] ?? []), kind];
    await write(preparedName(apiVersion, kind), prepareKind(models, model));
  }
  await write('index', { kubernetes, kinds, metadata: prepareKind(models, 'V1ObjectMeta') });
}
