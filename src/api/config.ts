import * as z from 'zod';
import { applicationSettings } from './application-settings.ts';
import { creationSettings } from './creation-settings.ts';
import { dnsLabel, type Envelope, glob, optionalPart, time, withEnvelope } from './fields.ts';
import { giantSwarmSettings } from './giantswarm-settings.ts';
import { once, type PolicyKind } from './kind.ts';
import { quotaSettings } from './quota-settings.ts';

const waiver = once(() =>
  z.strictObject({
    rule: glob(),
    app: glob().optional(),
    namespace: glob().optional(),
    kind: glob().optional(),
    name: glob().optional(),
    owner: z.string().optional(),
    reason: z.string().optional(),
    expires: time(),
  }),
);

const clusterMatch = once(() =>
  z.strictObject({ projects: z.array(glob()).optional(), apps: z.array(glob()).optional() }),
);

function isRemote(url: string): boolean {
  if (/^[\w.-]+@[\w.-]+:[^\s*?#@]*$/.test(url)) return true;
  return /^(?:(?:https?|oci|git):\/\/|ssh:\/\/(?:[\w.-]+@)?)[^\s*?#@]+$/.test(url) && URL.canParse(url);
}

const remote = once(() =>
  z.string().refine(isRemote, 'must be an https://, oci:// or ssh:// URL, with no glob, query or password'),
);

// Every field is optional and has no default here, because several Configs merge into one.
const configSpec = once(() =>
  z.strictObject({
    mode: z.enum(['enforce', 'advisory']).optional(),
    rules: z.record(glob(), z.enum(['error', 'warning', 'info', 'ignore'])).optional(),
    waivers: z.array(z.lazy(waiver)).optional(),
    require: z.array(glob()).optional(),
    remotes: z.array(z.lazy(remote)).optional(),
    clusters: z.record(dnsLabel(), z.lazy(clusterMatch)).optional(),
    emitPersonas: z.boolean().optional(),
    policyUrl: z.string().optional(),
    creates: optionalPart(creationSettings),
    application: optionalPart(applicationSettings),
    quota: optionalPart(quotaSettings),
    giantswarm: optionalPart(giantSwarmSettings),
  }),
);

export type Waiver = z.output<ReturnType<typeof waiver>>;
export type ConfigSpec = z.output<ReturnType<typeof configSpec>>;

export const CONFIG: PolicyKind<Envelope<ConfigSpec>> = {
  group: 'presync.dev',
  versions: ['v1'],
  kind: 'Config',
  namespaced: false,
  inApp: 'policy',
  schema: once(() => withEnvelope(configSpec())),
};
