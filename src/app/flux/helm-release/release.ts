import { createHash } from 'node:crypto';
import type { HelmReleaseSpec } from '../../../api/helm-release.ts';
import { nameOf } from '../../../kube/object.ts';
import type { GapCause } from '../../../report/fleet-report.ts';
import type { Manifest } from '../../../source/document.ts';
import type { BuildContext } from '../../../source/tool.ts';
import type { FluxReference, Surroundings } from '../surroundings.ts';

export interface Release {
  /** With the namespace that it will have. */
  readonly manifest: Manifest;
  readonly namespace: string;
  readonly spec: HelmReleaseSpec;
  readonly context: BuildContext;
  /** Looks in the apps of the run, and then in the surroundings. */
  readonly find: (reference: FluxReference) => Promise<Manifest | undefined>;
  readonly surroundings?: Surroundings;
}

/** Why a release's objects cannot be told. */
export interface Obstacle {
  readonly cause: GapCause;
  /** Whole sentences. */
  readonly reason: string;
}

const LONGEST_NAME = 53;

export function releaseNameOf({ manifest, spec }: Release): string {
  const name = spec.releaseName || [spec.targetNamespace, nameOf(manifest.value)].filter(Boolean).join('-');
  if (name.length <= LONGEST_NAME) return name;
  return `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}
