import type { Command } from 'commander';
import { katalogDefinitions, validateKatalogs } from '../../expand/katalog/index.ts';
import { isError } from '../../expand/katalog/registry.ts';
import type { Json } from '../../kube/json.ts';
import { type GroupKind, kindKey } from '../../kube/object.ts';
import { loadPlatformPolicy } from '../../policy/platform.ts';
import type { Policy } from '../../policy/policy.ts';
import { PolicyResolver } from '../../policy/resolve.ts';
import { PolicyError, UsageError } from '../../report/errors.ts';
import { listed, quoteValue } from '../../report/wording.ts';
import { folderNameOf, placeInRoot } from '../../source/root.ts';
import { folderTree } from '../../source/tree.ts';
import { customKindSchema } from '../editor-schema/custom-kind.ts';
import { EDITABLE_KINDS, editorSchemaOf } from '../editor-schema/index.ts';
import { action, EXIT, type ExitCode } from '../exit.ts';
import type { PlatformOptions } from '../options.ts';
import { platformFrom, requirePaths } from '../run-input.ts';
import { STDOUT, write } from '../terminal.ts';

/** The platform's and the repository's, as an app at `path` would get them. */
function policyAt(path: string, options: PlatformOptions): Policy {
  requirePaths([path]);
  const { root, paths } = placeInRoot([path]);
  const { policy, cluster } = platformFrom(options);
  const app = { tree: folderTree(root), paths, name: folderNameOf(root, paths), namespace: 'default', cluster };
  return new PolicyResolver(loadPlatformPolicy(policy)).resolve({ ...app, manifests: [] }).policy;
}

function schemaOf(kind: string, path: string, options: PlatformOptions): Json {
  const isMeant = (type: GroupKind): boolean =>
    [type.kind, kindKey(type)].some((name) => name.toLowerCase() === kind.toLowerCase());
  const own = EDITABLE_KINDS.find(isMeant);
  if (own) return editorSchemaOf(own);
  const policy = policyAt(path, options);
  const custom = katalogDefinitions(policy).filter(({ type }) => !type.builtIn);
  const definition = custom.find(({ type }) => isMeant(type));
  if (definition) return customKindSchema(definition);
  const faults = validateKatalogs(policy).filter(isError);
  if (faults.length > 0) throw new PolicyError(`No valid Katalog expands ${quoteValue(kind)}.`, faults);
  const kinds = new Set([...EDITABLE_KINDS, ...custom.map(({ type }) => type)].map((type) => type.kind));
  throw new UsageError(
    `There is no schema for ${quoteValue(kind)}. The kinds are ${listed([...kinds])}. For a kind of a Katalog outside .presync/, pass --policy.`,
  );
}

function printSchema(kind: string, path: string, options: PlatformOptions): ExitCode {
  write(STDOUT, `${JSON.stringify(schemaOf(kind, path, options), null, 2)}\n`);
  return EXIT.passed;
}

export function defineSchema(command: Command): void {
  const kinds = new Set(EDITABLE_KINDS.map(({ kind }) => kind));
  command
    .argument('<kind>', `one that a Katalog expands, or one of ${[...kinds].join(', ')}`)
    .argument('[path]', 'a folder whose .presync/ has that Katalog', '.')
    .option('--policy <path>', 'platform policy, or a file, with that Katalog (default: PRESYNC_POLICY)')
    .action(action(printSchema));
}
