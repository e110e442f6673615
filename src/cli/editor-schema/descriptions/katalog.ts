import type { KatalogRole } from '../../../api/katalog.ts';
import type { Descriptions, Manual } from '../annotate.ts';
import { GUARD, LIST_DEFAULTS, LISTS, PROFILES } from './katalog-lists.ts';

const motif: Descriptions = {
  motif: 'A relative path, or the name or registry reference of a committed Motif. Nothing is downloaded.',
  with: "A value or a template for each of the Motif's inputs.",
};

const hooks: Descriptions = {
  onCreate: ['The objects to generate. Any value may be a Go template.', { ...LISTS, ...GUARD }],
  onReconcile: ['As onCreate, and wins for an object that is in both.', { ...LISTS, ...GUARD }],
};

const rules: Descriptions = {
  mutation: [
    'Changes the resource before it is validated.',
    {
      rules: [
        'They run in order.',
        {
          field: 'A dotted path.',
          default: 'The value, if the field is unset or "".',
          override: 'The value, whatever the field holds.',
          valueType: 'string, int, float or bool. Without it the value is text.',
        },
      ],
    },
  ],
  validation: [
    'What a resource must satisfy.',
    {
      rules: [
        'Each is a field and a test.',
        { message: 'Shown when it fails.', action: 'deny gives an error, and warn a warning.' },
      ],
    },
  ],
};

const library: Descriptions = {
  profiles: ['Named sets of fields, which come before the built-in ones.', PROFILES],
  notes: 'Named templates, which other templates call without arguments.',
};

const entry: Descriptions = {
  apiTypes: 'The group, version and kind to expand.',
  crdFile: "A CRD's path, relative to this file. It overrides apiTypes, and gives resources defaults and a schema.",
  enabled: 'With false, such resources pass through unchanged.',
  namespaced: 'With false, the resource is cluster-scoped.',
  namespace: 'Takes only the resources in this namespace.',
  labelSelector: 'Takes only the resources with these labels.',
  fieldSelector: 'Takes only the resources with these values at these paths.',
  allowedNamespaces: 'Names or globs. The resource and its objects may be nowhere else.',
  restrictedNamespaces: 'Names or globs where the resource and its objects may not be.',
  imports: ['Motifs, which add objects and rules.', motif],
  normalize: 'Sets fields of spec from templates, before any rule.',
  ...rules,
  operatorBox: [
    'What a resource expands to.',
    { ...hooks, reconcile: ['Where newer Katalogs keep their hooks and imports.', hooks] },
  ],
};

const katalog: Manual = {
  fields: {
    ...library,
    spec: [
      'The kinds that this expands.',
      {
        imports: ['Motifs whose profiles and notes every entry can use.', motif],
        crds: ['An entry for each kind.', entry],
      },
    ],
  },
  defaults: { spec: { crds: { enabled: true, namespaced: true, operatorBox: { onCreate: LIST_DEFAULTS } } } },
};

const imports: Descriptions[string] = [
  'The Katalogs to gather. A setting under spec.crds replaces that of the imported entry.',
  {
    files: 'Paths, relative to this file.',
    registry: 'References, each of which stands for the committed Katalog of its name.',
  },
];

const inputs: Descriptions[string] = [
  'What an import can set. Templates read them as .inputs.NAME.',
  {
    required: 'Whether an import must give it.',
    default: 'Used when the import leaves it out, or binds it to an unset field.',
    type: 'integer, number or bool. Otherwise it is text, or the list or map that it is bound to.',
  },
];

export const KATALOG_MANUALS: Readonly<Record<KatalogRole, Manual>> = {
  Katalog: katalog,
  Komposer: { ...katalog, fields: { ...katalog.fields, imports } },
  Motif: {
    fields: {
      ...library,
      inputs,
      resources: ['The objects to generate for the entry that imports this.', { ...LISTS, ...hooks }],
      admission: ['Rules for the resource.', rules],
    },
    defaults: { resources: LIST_DEFAULTS },
  },
};
