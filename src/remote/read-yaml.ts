import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import type { Json } from '../kube/json.ts';

/** With every scalar as text, so that the version 1.10 is not 1.1. Nothing, if it is not YAML. */
export function readYaml(bytes: Uint8Array): Json | undefined {
  try {
    return load(new TextDecoder().decode(bytes), { schema: FAILSAFE_SCHEMA, json: true }) as Json;
  } catch {
    return undefined;
  }
}
