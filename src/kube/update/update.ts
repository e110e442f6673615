import { formatPath, type Json, type Path, valueAt } from '../json.ts';
import { isStored, type KubeObject } from '../object.ts';
import { decodeBuiltIn } from '../schema/decoded.ts';
import { showValueAt } from '../schema/problem.ts';
import { type Difference, differences } from './difference.ts';
import { appliedFieldsOf } from './ownership.ts';

/** One reason why the API server would refuse an update. */
export interface RefusedChange {
  /** The field that may not change so. */
  readonly field: Path;
  /** Where in it the change is. */
  readonly path: Path;
  /** Whole sentences. */
  readonly message: string;
  /** A way out that continues "Undo the change, or". */
  readonly remedy?: string;
  /** Why it may be taken after all. */
  readonly doubt?: string;
}

/** What is known apart from the two objects. */
export interface UpdateFacts {
  /** Of the old object, a field at the top may have been left out. */
  readonly isReduced: boolean;
  /** The new object leaves alone whatever it lacks. */
  readonly isPartial: boolean;
  /** The cluster runs a later Kubernetes than we know. */
  readonly isNewer: boolean;
  /** Whether the StorageClass of this name lets a claim grow, if that is known. */
  readonly allowsExpansion: (name: string) => boolean | undefined;
}

export interface Fixed {
  /** What becomes of a value that only the old object has, when nothing says who set it. Default: `removed`. */
  readonly leftOut?: 'removed' | 'unsure' | 'kept';
  readonly except?: (difference: Difference) => boolean;
  readonly doubt?: string;
}

export type UpdateCheck = (update: Update) => readonly RefusedChange[];

/** People keep credentials in these. */
const FREE_TEXT = /^(?:data|binaryData|env|command|args|httpHeaders|annotations|parameters|volumeAttributes|options)$/;
/** An old object that lacks one of these is not whole, and says nothing about it. */
const REQUIRED =
  /^(?:\w+Set|Deployment) spec\.selector$| (?:roleRef|spec\.(?:template|accessModes|containers|scope|names\.kind))$/;
export const UNSURE = 'The cluster may have added that itself, and would then keep it.';

function describe({ path, oldPath, was, is }: Difference): string {
  const shown = (value: Json, form: string): string =>
    typeof value === 'object' || path.some((step) => FREE_TEXT.test(String(step)))
      ? ''
      : form.replace('%', () => showValueAt(path, value));
  if (is === undefined) return `${formatPath(oldPath)}${shown(was ?? null, ', which was %,')} is removed`;
  if (was === undefined) return `${formatPath(path)} is added${shown(is, ' as %')}`;
  return `${formatPath(path)} changes${shown(was, ' from %')}${shown(is, ' to %')}`;
}

/** An object of a built-in kind, and the manifest that is to be applied over it. */
export class Update {
  /** These two have the server's defaults. */
  readonly before: Json;
  readonly after: Json;
  readonly kind: string;
  /** The old object was read from a cluster. Otherwise it is a manifest, which lacks what the cluster fills in. */
  readonly isStored: boolean;
  readonly facts: UpdateFacts;
  readonly #old: KubeObject;
  readonly #written: KubeObject;
  readonly #wasApplied: (path: Path) => boolean | undefined;

  constructor(old: KubeObject, written: KubeObject, facts: UpdateFacts) {
    // The version that it was applied under may have been removed since.
    this.before = decodeBuiltIn({ ...old, apiVersion: written.apiVersion }) ?? old;
    this.after = decodeBuiltIn(written) ?? written;
    this.kind = written.kind;
    this.isStored = isStored(old);
    this.facts = facts;
    this.#old = old;
    this.#written = written;
    this.#wasApplied = appliedFieldsOf(old);
  }

  #isRemoved({ oldPath }: Difference, { leftOut = 'removed' }: Fixed): boolean | undefined {
    if (this.facts.isPartial) return false;
    if (leftOut === 'removed') return true;
    return this.#wasApplied(oldPath) ?? (leftOut === 'kept' ? false : undefined);
  }

  /** The first change within a field, such as `spec.selector`, that must stay as it is. */
  fixed(name: string, options: Fixed = {}): RefusedChange[] {
    const field = name.split('.');
    if (this.facts.isReduced && valueAt(this.#old, ...field.slice(0, 1)) === undefined) return [];
    const refusal = (difference: Difference, doubt = options.doubt): RefusedChange => {
      const subject = difference.path.length > field.length ? name : 'it';
      const message = `${describe(difference)}, but ${subject} cannot change once the ${this.kind} exists.`;
      return { field, path: difference.path, message, doubt };
    };
    const [was, is] = [this.before, this.after].map((object) => valueAt(object, ...field));
    if (was === undefined && REQUIRED.test(`${this.kind} ${name}`)) return [];
    let unsure: RefusedChange | undefined;
    for (const difference of differences({ path: field, oldPath: field, was, is })) {
      if (options.except?.(difference)) continue;
      const isMade = valueAt(this.#written, ...difference.path) != null || this.#isRemoved(difference, options);
      if (isMade) return [refusal(difference)];
      if (isMade === undefined) unsure ??= refusal(difference, UNSURE);
    }
    return unsure ? [unsure] : [];
  }
}

/** These fields must stay as they are. */
export function fixed(names: string, options?: Fixed): UpdateCheck {
  return (update) => names.split(' ').flatMap((name) => update.fixed(name, options));
}

export function refusedAt(name: string, change: Omit<RefusedChange, 'field' | 'path'>): RefusedChange[] {
  return [{ field: name.split('.'), path: name.split('.'), ...change }];
}
