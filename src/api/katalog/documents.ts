import * as z from 'zod';
import { exactlyOneOf } from '../container.ts';
import { glob } from '../fields.ts';
import type { KatalogRole } from '../katalog.ts';
import { once } from '../kind.ts';
import { guard, mutationRule, validationRule, valueType } from './conditions.ts';
import { PROFILE_CLASSES, profileSchema } from './profiles.ts';
import { ENTRY_SCHEMAS, INERT_LISTS, LIST_NAMES } from './resources.ts';
import { flag, required, text, textMap, unchecked } from './scalars.ts';

/** Declarations that only a running operator can act on. */
export const OPERATOR_WORK = [
  'hooks',
  'constructor',
  'remote',
  'external',
  'providers',
  'git',
  'docker',
  'onDelete',
  'cleanup',
];

export type BlockName = KatalogRole | 'profiles' | 'notes' | 'validation' | 'mutation' | 'reconcile';

const include = text.optional();
const tuning = unchecked('workers', 'resync', 'queue');
const lifecycle = unchecked(
  'finalizers',
  'removeFinalizers',
  'deletionProtection',
  'ignoreStatusPatch',
  'ignoreObservedGeneration',
);
const recovery = unchecked('autoscale', 'rollback', 'rollBackOnError');
const operatorWork = unchecked(...OPERATOR_WORK);
const namespaceLimits = {
  allowedNamespaces: z.array(glob()).optional(),
  restrictedNamespaces: z.array(glob()).optional(),
};
const envelope = { apiVersion: z.string(), kind: z.string(), metadata: z.looseObject({ name: required }) };

const inputValue = z.union([text, z.array(z.unknown()), z.record(z.string(), z.unknown())]);

const imports = z
  .array(
    z
      .strictObject({
        motif: required.optional(),
        // Inrun's name for it.
        module: required.optional(),
        with: z.record(z.string(), inputValue).optional(),
        ...unchecked('version', 'oci', 'auth'),
      })
      .refine(...exactlyOneOf('motif', 'module')),
  )
  .optional();

const registryKatalogs = z.record(z.string(), z.looseObject({ version: text.optional() })).optional();

const katalogImports = z.strictObject({
  files: z.array(z.union([required, z.strictObject({ url: required, ...unchecked('auth') })])).optional(),
  registry: z
    .array(
      z.union([
        required,
        z.strictObject({
          url: text.optional(),
          version: text.optional(),
          katalog: registryKatalogs,
          catalog: registryKatalogs,
          blueprint: registryKatalogs,
          useKomposer: flag,
          useStack: flag,
          ...unchecked('oci', 'auth'),
        }),
      ]),
    )
    .optional(),
  helm: z.array(z.unknown()).optional(),
});

const noteList = z.array(
  z.strictObject({
    name: text.regex(/^[A-Za-z_]\w*$/, 'must be letters, digits and "_"'),
    expression: text,
    description: text.optional(),
    shadow: flag,
  }),
);
const notes = z.union([noteList, z.strictObject({ functions: noteList.optional(), include })]);

const validation = z.strictObject({ rules: z.array(validationRule).optional(), include, ...unchecked('external') });
const mutation = z.strictObject({
  rules: z.array(mutationRule).optional(),
  mutateFirst: flag,
  include,
  ...unchecked('external'),
});
const normalize = z.strictObject({
  spec: z.record(z.string(), text).optional(),
  types: z.record(z.string(), valueType).optional(),
  ...unchecked('audit'),
});
const admissionRules = { validation: validation.optional(), mutation: mutation.optional() };
const admission = z.strictObject({ ...admissionRules, ...unchecked('conversion', 'webhooks') }).optional();

const gate = z.strictObject({ ...guard, ...unchecked('external', 'sentinels', 'eventAware', 'failPolicy') }).optional();
const preReconcile = z.strictObject({ enqueueGate: gate, reconcileGate: gate, ...unchecked('external', 'sentinels') });

const inputs = z.array(
  z.strictObject({
    name: required,
    description: text.optional(),
    required: flag,
    type: text.optional(),
    default: inputValue.optional(),
  }),
);

function listsOf<Name extends string>(names: readonly Name[], item: (name: Name) => z.ZodType): z.ZodRawShape {
  return Object.fromEntries(names.map((name) => [name, z.array(item(name)).optional()]));
}

function crdEntry(hook: z.ZodType, reconcile: z.ZodType): z.ZodType {
  const runtime = z.strictObject({ ...namespaceLimits, ...lifecycle, ...recovery, ...unchecked('cleanup') });
  return z.strictObject({
    apiTypes: z
      .strictObject({
        group: text.optional(),
        version: text.optional(),
        kind: text.optional(),
        ...unchecked('plural', 'location', 'object', 'objectList', 'list', 'alias', 'apiPath'),
      })
      .optional(),
    crdFile: text.optional(),
    enabled: flag,
    namespaced: flag,
    namespace: text.optional(),
    labelSelector: textMap,
    fieldSelector: textMap,
    labels: textMap,
    annotations: textMap,
    dependsOn: z.union([z.array(text), z.record(z.string(), z.unknown())]).optional(),
    imports,
    normalize: normalize.optional(),
    admission,
    ...admissionRules,
    ...namespaceLimits,
    operatorBox: z
      .strictObject({
        onCreate: hook.optional(),
        onReconcile: hook.optional(),
        reconcile: reconcile.optional(),
        reconciler: reconcile.optional(),
        preReconcile: preReconcile.optional(),
        runtime: runtime.optional(),
        default: flag,
        ...guard,
        ...operatorWork,
        ...recovery,
        ...unchecked('status', 'emit', 'observe', 'cross', 'watch', 'events', 'finalizers'),
      })
      .optional(),
    ...tuning,
    ...lifecycle,
    ...unchecked('description', 'mode', 'crFiles', 'setup', 'enrich', 'enrichAll', 'conversion', 'webhooks', 'serve'),
    ...unchecked('endpoints', 'crossAccess', 'forceConflict', 'migrate'),
  });
}

/** All three of Orkestra's layouts at once, since real files mix them. */
function blocks(detailed: boolean): Readonly<Record<BlockName, z.ZodType>> {
  const anyMap = z.record(z.string(), z.unknown());
  const lists = {
    ...listsOf(LIST_NAMES, (name) => (detailed ? ENTRY_SCHEMAS[name] : anyMap)),
    ...unchecked(...INERT_LISTS, 'external', 'git', 'docker', 'name', 'ordered', 'timeout'),
    ...guard,
  };
  const hook = z.strictObject(lists);
  const profiles = z.strictObject({
    ...listsOf(PROFILE_CLASSES, (name) => (detailed ? profileSchema(name) : anyMap)),
    ...unchecked('reconciler'),
    include,
  });
  const reconcile = z.strictObject({
    onCreate: hook.optional(),
    onReconcile: hook.optional(),
    imports,
    normalize: normalize.optional(),
    default: flag,
    include,
    ...tuning,
    ...operatorWork,
    ...unchecked('profile', 'requeue', 'forceConflict', 'status'),
  });
  const shared = {
    ...envelope,
    profiles: profiles.optional(),
    notes: notes.optional(),
    ...unchecked('lifecycle', 'anchors'),
  };
  const spec = z.strictObject({
    imports,
    crds: z.record(z.string(), crdEntry(hook, reconcile)),
    ...unchecked('finalizers'),
  });
  const Katalog = z.strictObject({
    ...shared,
    spec,
    security: z
      .looseObject({ namespaceProtection: z.looseObject({ enabled: flag, ...namespaceLimits }).optional() })
      .optional(),
    ...unchecked('gateway', 'notification', 'providers', 'publish', 'policy', 'crossAccess'),
  });
  const Komposer = Katalog.extend({ imports: katalogImports.optional(), spec: spec.partial().optional() });
  const resources = z.strictObject({ ...lists, onCreate: hook.optional(), onReconcile: hook.optional() });
  const Motif = z.strictObject({
    ...shared,
    inputs: inputs.optional(),
    resources: resources.optional(),
    admission,
    ...unchecked('status'),
  });
  return { Katalog, Motif, Komposer, profiles, notes, validation, mutation, reconcile };
}

/** Leaves entries and profiles unchecked: their fields may be templates, so each is checked on its own. */
export const outlineSchemas = once(() => blocks(false));

export const editorSchemas = once(() => blocks(true));
